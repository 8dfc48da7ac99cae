package dev.keyturn.token.inventory;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.holder.Holder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A token with what Keyturn knows about it.
 *
 * @param datacenter of a local token in another than the one at the cluster's address; otherwise null
 * @param maxAge its own, or else the cluster's
 */
public record ListedToken(
        AclToken token,
        TokenNote note,
        Set<TokenMark> marks,
        @Nullable String datacenter,
        @Nullable Duration maxAge) {
    public boolean isOlderThan(Duration age, Instant now) {
        return created().filter(time -> !time.plus(age).isAfter(now)).isPresent();
    }

    public boolean isOverdue(Instant now) {
        return maxAge != null && isOlderThan(maxAge, now) && !isBeyondRotation();
    }

    /** Returns whether Keyturn can make no successor for it, or there is nothing to succeed. */
    public boolean isBeyondRotation() {
        return is(TokenMark.ANONYMOUS) || is(TokenMark.RETIRED) || is(TokenMark.LOGIN) || is(TokenMark.LEGACY);
    }

    /** Returns the part of the cluster in which it counts. */
    public ConsulCluster scope(ConsulCluster cluster) {
        return cluster.scopeOf(token, datacenter);
    }

    public String accessor() {
        return token.accessor();
    }

    /** Reads it again, with its secret. A legacy token has no accessor until the leader has upgraded it, and so comes with none. */
    public TokenWithSecret whole(ConsulCluster cluster) {
        return accessor().isEmpty()
                ? new TokenWithSecret(token, Secret.of(""))
                : scope(cluster).acl().listed(accessor());
    }

    /** Returns when its secret came into being. */
    public Optional<Instant> created() {
        return Optional.ofNullable(note.born()).or(token::created);
    }

    public List<Holder> holders() {
        return is(TokenMark.OWN)
                ? Stream.concat(note.holders().stream(), Stream.of(Holder.KEYTURN))
                        .toList()
                : note.holders();
    }

    public boolean is(TokenMark mark) {
        return marks.contains(mark);
    }

    /** Returns all that a search looks through, in lower case. */
    public String searchText() {
        return Stream.of(
                        Stream.of(accessor(), token.description(), note.owner(), requireNonNullElse(datacenter, "")),
                        token.grants().stream().map(Grant::label),
                        holders().stream().map(Holder::toString),
                        marks.stream().map(TokenMark::word))
                .flatMap(Function.identity())
                .collect(joining("\n"))
                .toLowerCase(Locale.ROOT);
    }

    /** Returns a test of {@link #searchText} for every word of the query. */
    public static Predicate<String> search(String query) {
        List<String> words = List.of(query.strip().toLowerCase(Locale.ROOT).split("\\s+", -1));
        return text -> words.stream().allMatch(text::contains);
    }
}
