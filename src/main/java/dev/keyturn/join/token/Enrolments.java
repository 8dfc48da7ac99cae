package dev.keyturn.join.token;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps what has become of joined nodes' keys since, by join token. */
public final class Enrolments {
    public static final Table<Enrolment> TABLE = new Table<>("enrolments", Enrolment.class);

    private Enrolments() {}

    /**
     * Holds what a node may renew.
     *
     * @param keys by ID; more than one only while the console replaces the key
     * @param leaves the fingerprints of the certificates that it had from its join or from the console
     * @param renewed when it last renewed by itself
     * @param rested when its renewals so far no longer count against the limit on renewals
     */
    public record Enrolment(
            List<String> keys,
            List<String> leaves,
            CertificateProfile profile,
            @Nullable Instant renewed,
            Instant rested) {
        public Enrolment {
            // A record from an earlier release has none.
            rested = requireNonNullElse(rested, Instant.EPOCH);
        }

        public Enrolment renewedAt(Instant time, Instant restedAt) {
            return new Enrolment(keys, leaves, profile, time, restedAt);
        }

        private Enrolment offered(Cert leaf) {
            return new Enrolment(plus(keys, leaf.key().id()), plus(leaves, leaf.sha256()), profile, renewed, rested);
        }

        private Enrolment settledOn(Cert leaf) {
            CertificateProfile next = leaves.contains(leaf.sha256())
                    ? CertificateProfile.like(leaf, List.of()).withExactSubject(profile.exactSubject())
                    : profile;
            return new Enrolment(List.of(leaf.key().id()), leaves, next, renewed, rested);
        }

        private static List<String> plus(List<String> all, String one) {
            return Stream.concat(all.stream(), Stream.of(one)).distinct().toList();
        }
    }

    /** Returns empty for a token that gave no certificate. */
    public static Optional<Enrolment> of(Sections sections, JoinRecord token) {
        return sections.find(TABLE, token.id())
                .or(() -> token.certificate()
                        .map(leaf -> new Enrolment(
                                List.of(leaf.key().id()),
                                List.of(leaf.sha256()),
                                token.terms().profile(),
                                null,
                                Instant.EPOCH)));
    }

    /** Returns the lifetime that the join token gives, if the certificate's node renews by itself. */
    public static Optional<Duration> lifetimeFor(Sections sections, Cert leaf) {
        return holding(sections, leaf)
                .filter(token -> of(sections, token).map(Enrolment::renewed).isPresent())
                .flatMap(token -> Stream.ofNullable(token.request().certLifetime()))
                .findFirst();
    }

    /** The console is about to put the one certificate in the other's place. The right to renew goes with it. */
    public static void follow(Transaction draft, Cert before, Cert after) {
        change(draft, before, present -> present.offered(after));
    }

    /** The node is known to have this certificate, so no other key renews for it. */
    public static void settle(Transaction draft, Cert leaf) {
        change(draft, leaf, present -> present.settledOn(leaf));
    }

    /** Returns the join tokens, revoked or not, that have this certificate's key on record. */
    public static Stream<JoinRecord> holding(Sections sections, Cert leaf) {

        return JoinRecords.read(sections).all().stream()
                .filter(token -> token.use() != null
                        && sections.find(TABLE, token.id())
                                .map(Enrolment::keys)
                                .orElse(List.of(token.use().keyId()))
                                .contains(leaf.key().id()));
    }

    public static void save(Transaction draft, JoinRecord token, Enrolment enrolment) {
        draft.put(TABLE, token.id(), enrolment);
    }

    private static void change(Transaction draft, Cert leaf, UnaryOperator<Enrolment> change) {
        for (JoinRecord token : holding(draft, leaf).toList()) {
            of(draft, token).map(change).ifPresent(next -> save(draft, token, next));
        }
    }
}
