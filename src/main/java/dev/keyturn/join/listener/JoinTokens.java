package dev.keyturn.join.listener;

import static java.util.Objects.requireNonNull;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.LeafIssuer;
import dev.keyturn.join.setup.JoinTarget;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinRecords;
import dev.keyturn.join.token.JoinRequest;
import dev.keyturn.join.token.JoinTerms;
import dev.keyturn.join.token.JoinToken;
import dev.keyturn.join.token.TrustedCas;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.issue.CertificateSigner;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Transaction;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Makes and revokes join tokens, and follows their nodes into the cluster.
 *
 * @param targets opens a cluster by its name
 * @param courses gives what Keyturn itself knows of a cluster's CAs
 */
public record JoinTokens(
        Preferences preferences,
        Function<String, JoinTarget> targets,
        Function<String, RenewalService.Course> courses,
        Clock clock) {
    /** A token that was never used stays listed this long after its end. */
    private static final Duration KEPT = Duration.ofDays(30);

    /** The token itself, which cannot be had again, with its record. */
    public record Made(JoinToken token, JoinRecord record) {}

    public JoinRecords records() {
        return JoinRecords.read(preferences);
    }

    /** Returns the listener's key and certificate, which are made once. */
    public CertifiedKey listener() {
        if (records().listener() == null) {
            CertifiedKey fresh = CertificateSigner.selfSigned("Keyturn listener", clock.instant());
            preferences.update(draft -> JoinRecords.offerListener(draft, fresh));
        }
        return requireNonNull(records().listener());
    }

    public String pin() {
        return listener().keyDigest();
    }

    public List<String> sharedNames(String cluster) {
        try (JoinTarget destination = targets.apply(cluster)) {
            return destination.sharedNames();
        }
    }

    public Made create(String cluster, JoinRequest request, Cancellation cancellation) {
        JoinTerms terms;
        try (JoinTarget destination = targets.apply(cluster)) {
            terms = destination.examine(request);
        }
        String node = terms.node();
        for (JoinRecord other : records().all()) {
            if (!node.isEmpty()
                    && other.cluster().equals(cluster)
                    && other.terms().node().equalsIgnoreCase(node)
                    && other.isAwaited(clock.instant())) {
                terms = terms.warning("The join token " + other.id() + " is for " + node
                        + " too, and only one agent can have that name.");
            }
        }
        JoinToken token = JoinToken.fresh(pin(), request.address());
        Instant now = clock.instant();
        JoinRecord record = new JoinRecord(
                token.id(),
                cluster,
                token.secretHash(),
                request,
                terms,
                now,
                now.plus(request.ttl()),
                null,
                null,
                null);
        String message = "Made the join token %s for " + (request.server() ? "a Consul server at " : "")
                + String.join(", ", request.hosts()) + ", until " + PlainText.time(record.expires());
        preferences.update(draft -> {
            cancellation.check();
            JoinRecords.remove(
                    draft, old -> old.use() == null && old.expires().plus(KEPT).isBefore(now));
            save(draft, now, record, "join-token-created", message);
        });
        return new Made(token, record);
    }

    /** Revokes the token. Revoking it again changes nothing. */
    public JoinRecord revoke(String id) {
        preferences.update(draft -> revoke(draft, id, clock.instant()));
        return records().choose(id);
    }

    /** Revokes the token as part of another change. */
    public static void revoke(Transaction draft, String id, Instant now) {
        JoinRecord record = JoinRecords.read(draft).choose(id);
        if (record.revoked() == null) {
            String message = "Revoked the " + record.state(now).word() + " join token %s of " + record.title();
            save(draft, now, record.revokedAt(now), "join-token-revoked", message);
        }
    }

    /** Asks the cluster about a node that has its files, and records its arrival. Throws if the cluster cannot be asked. */
    public JoinRecord follow(JoinRecord record) {
        if (record.stage() != JoinRecord.Stage.ISSUED) {
            return record;
        }
        try (JoinTarget destination = targets.apply(record.cluster())) {
            destination.member(record).ifPresent(node -> preferences.update(draft -> arrive(draft, record.id(), node)));
        }
        return records().find(record.id()).orElse(record);
    }

    private void arrive(Transaction draft, String id, String node) {
        JoinRecord token = JoinRecords.read(draft).find(id).orElse(null);
        if (token != null && token.arrival() == null) {
            Instant now = clock.instant();
            String message = "Saw the node of join token %s in the cluster, as " + node;
            save(draft, now, token.with(new JoinRecord.Arrival(now, node)), "node-joined", message);
        }
    }

    /** Signs a node's key with a CA that its cluster trusts. In a rollover, the chain ends with the cross-signed CA. */
    List<Cert> sign(JoinRecord token, TrustedCas trust, CertificateRequest request, CertificateProfile profile) {
        Authority authority = trust.signer(preferences.get(Authorities.SECTION), token.cluster(), clock.instant(), "");
        List<Cert> chain = new LeafIssuer(authority, clock)
                .sign(request, profile, token.request().certLifetime());
        List<Cert> bridge = courses.apply(token.cluster()).bridge();
        return Stream.concat(chain.stream(), bridge.stream().filter(authority.top()::isTwinOf))
                .toList();
    }

    /** Stores the token as it is now, and logs why. Its ID takes the place of {@code %s} in the message. */
    static void save(Transaction draft, Instant time, JoinRecord record, String action, String message) {
        JoinRecords.save(draft, record);
        Activity.add(
                draft,
                new Activity.Entry(time, record.cluster(), action, message.replaceFirst("%s", record.id()), null));
    }
}
