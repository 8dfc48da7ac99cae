package dev.keyturn.token.inventory;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.token.holder.Holder;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Keyturn remembers about a token and Consul does not.
 *
 * @param born when it was first created, if Keyturn has since re-created it
 * @param initialManagement whether the servers' configuration names it; null where Keyturn has to judge
 * @param owner who answers for it; empty if nobody is named
 * @param maxAge after which it is overdue for a rotation; null for the cluster's
 */
public record TokenNote(
        List<Holder> holders,
        @Nullable Instant born,
        @Nullable Boolean initialManagement,
        @Nullable Duration maxAge,
        String owner) {
    public static final TokenNote NONE = new TokenNote(List.of(), null, null, null, "");

    /** A stored note may have no owner. */
    public TokenNote {
        owner = requireNonNullElse(owner, "");
    }

    public TokenNote withOwner(String next) {
        return new TokenNote(holders, born, initialManagement, maxAge, next);
    }

    /** Returns it with some holders added, and others taken out. */
    public TokenNote changing(Collection<Holder> added, Collection<Holder> removed) {
        return withHolders(Stream.concat(holders.stream().filter(holder -> !removed.contains(holder)), added.stream())
                .toList());
    }

    public TokenNote withMaxAge(@Nullable Duration limit) {
        return new TokenNote(holders, born, initialManagement, limit, owner);
    }

    public TokenNote withHolders(List<Holder> next) {
        return new TokenNote(
                next.stream()
                        .filter(holder -> !holder.equals(Holder.KEYTURN))
                        .distinct()
                        .toList(),
                born,
                initialManagement,
                maxAge,
                owner);
    }

    /** Keeps the earliest. */
    public TokenNote bornAt(Instant created) {
        return born == null ? new TokenNote(holders, created, initialManagement, maxAge, owner) : this;
    }

    public TokenNote withInitialManagement(boolean configured) {
        return new TokenNote(holders, born, configured, maxAge, owner);
    }

    /** Re-creating a token restarts its CreateTime but not its expiry, which would shorten each successor's life. */
    public Optional<Duration> lifetimeOf(AclToken token) {
        return born == null ? token.lifetime() : token.lifetimeSince(born);
    }
}
