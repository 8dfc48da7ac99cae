package dev.keyturn.join.token;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Worded;
import dev.keyturn.net.message.RejectionException;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A join token as the preferences keep it, without its secret.
 *
 * @param arrival when the node was first seen in the cluster
 */
public record JoinRecord(
        String id,
        String cluster,
        String secretHash,
        JoinRequest request,
        JoinTerms terms,
        Instant created,
        Instant expires,
        @Nullable Use use,
        @Nullable Arrival arrival,
        @Nullable Instant revoked) {
    /** A token still answers the same key this long after its use, even if it would have expired sooner. */
    private static final Duration RETRY_PERIOD = Duration.ofMinutes(30);

    /** Tells whether the token can be used. */
    public enum State implements Worded {
        OPEN,
        USED,
        EXPIRED,
        REVOKED
    }

    /** Tells how far the node has come. */
    public enum Stage implements Worded {
        WAITING,
        ISSUED,
        JOINED
    }

    /**
     * The one use. It is on disk before anything is created on the cluster.
     *
     * @param chainPem empty for auto_encrypt
     * @param accessor of the agent token; null for CockroachDB
     * @param complete everything that the node is given exists
     */
    public record Use(
            Instant time,
            String from,
            String keyId,
            String chainPem,
            @Nullable String accessor,
            boolean complete) {
        /** This stands in place of an address, for a request that was carried here. */
        public static final String BY_FILE = "a file";

        public Use completed() {
            return new Use(time, from, keyId, chainPem, accessor, true);
        }
    }

    /** The cluster's own name for the node. */
    public record Arrival(Instant time, String node) {}

    public State state(Instant now) {
        return revoked != null
                ? State.REVOKED
                : use != null ? State.USED : now.isBefore(expires) ? State.OPEN : State.EXPIRED;
    }

    public Stage stage() {
        return arrival != null ? Stage.JOINED : use != null && use.complete ? Stage.ISSUED : Stage.WAITING;
    }

    /** Returns what people would call the node. */
    public String title() {
        return terms.node().isEmpty() ? request.hosts().get(0) : terms.node();
    }

    /** Says where its certificate went. */
    public String place() {
        return title() + ", by the join token " + id;
    }

    public Optional<Cert> certificate() {
        return Optional.ofNullable(use)
                .flatMap(each -> Certificates.split(each.chainPem).stream().findFirst());
    }

    /** Returns whether a node may still call about it: for its use, or because a reply was lost. */
    public boolean isAwaited(Instant now) {
        return revoked == null
                && arrival == null
                && (now.isBefore(expires) || (use != null && now.isBefore(use.time.plus(RETRY_PERIOD))));
    }

    /** Returns what revoking it does not take back, or empty if it was never used. */
    public String whatStays() {
        Optional<String> leaf = certificate()
                .map(each -> "its certificate stays valid until " + PlainText.time(each.notAfter())
                        + " unless the cluster moves to a new CA, and one that it has renewed until its own end");
        Optional<String> token = Optional.ofNullable(use)
                .map(Use::accessor)
                .map(accessor -> "its agent token " + accessor + " works until it is deleted");
        return Stream.concat(leaf.stream(), token.stream()).collect(joining("; "));
    }

    /** Throws unless it is open or may be retried. With a key, a retry must be by that key. */
    public void requireUsable(Instant now, @Nullable String keyId) {
        if (revoked != null) {
            throw RejectionException.refused(
                    ErrorCode.JOIN_TOKEN_REVOKED,
                    "the join token was revoked at " + PlainText.time(revoked),
                    "ask for a new one");
        }
        if (use != null && (!isAwaited(now) || (keyId != null && !keyId.equals(use.keyId)))) {
            throw RejectionException.refused(
                    ErrorCode.JOIN_TOKEN_USED,
                    "the join token was already used, at " + PlainText.time(use.time) + " from " + use.from,
                    "ask for a new one; if that was not you, tell the administrator");
        }
        if (!isAwaited(now)) {
            throw RejectionException.refused(
                    ErrorCode.JOIN_TOKEN_EXPIRED,
                    "the join token expired at " + PlainText.time(expires),
                    "ask for a new one");
        }
    }

    public JoinRecord with(Use next) {
        return new JoinRecord(id, cluster, secretHash, request, terms, created, expires, next, arrival, revoked);
    }

    public JoinRecord with(Arrival next) {
        return new JoinRecord(id, cluster, secretHash, request, terms, created, expires, use, next, revoked);
    }

    public JoinRecord revokedAt(Instant time) {
        return new JoinRecord(id, cluster, secretHash, request, terms, created, expires, use, arrival, time);
    }
}
