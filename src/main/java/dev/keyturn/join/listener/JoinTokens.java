package dev.keyturn.join.listener;

import static java.util.Objects.requireNonNull;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.PlainText;
import dev.keyturn.join.setup.JoinTarget;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinRecords;
import dev.keyturn.join.token.JoinRequest;
import dev.keyturn.join.token.JoinTerms;
import dev.keyturn.join.token.JoinToken;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.CertificateSigner;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Transaction;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/** Makes and revokes join tokens, and follows their nodes into the cluster. */
public final class JoinTokens {
    /** A token that was never used stays listed this long after its end. */
    private static final Duration KEPT = Duration.ofDays(30);

    private final Preferences preferences;
    private final Function<String, JoinTarget> destinations;
    private final Clock clock;

    public JoinTokens(Preferences preferences, Function<String, JoinTarget> destinations, Clock clock) {
        this.preferences = preferences;
        this.destinations = destinations;
        this.clock = clock;
    }

    /** The token itself, which cannot be had again, with its record. */
    public record Made(JoinToken token, JoinRecord record) {}

    public JoinRecords records() {
        return preferences.get(JoinRecords.SECTION);
    }

    /** Returns the listener's key and certificate, which are made once. */
    public CertifiedKey listener() {
        if (records().listener() == null) {
            CertifiedKey fresh = CertificateSigner.selfSigned("Keyturn listener", clock.instant());
            preferences.update(draft -> draft.change(
                    JoinRecords.SECTION,
                    records -> records.listener() == null ? new JoinRecords(fresh, records.all()) : records));
        }
        return requireNonNull(records().listener());
    }

    public String pin() {
        return listener().keyDigest();
    }

    public List<String> sharedNames(String cluster) {
        try (JoinTarget destination = destinations.apply(cluster)) {
            return destination.sharedNames();
        }
    }

    public Made create(String cluster, JoinRequest request, Cancellation cancellation) {
        JoinTerms terms;
        try (JoinTarget destination = destinations.apply(cluster)) {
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
        preferences.update(draft -> {
            cancellation.check();
            draft.change(
                    JoinRecords.SECTION,
                    records -> records.without(old -> old.use() == null
                                    && old.expires().plus(KEPT).isBefore(now))
                            .with(record));
            log(
                    draft,
                    now,
                    record,
                    "join-token-created",
                    "Made the join token %s for " + String.join(", ", request.hosts()) + ", until "
                            + PlainText.time(record.expires()));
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
        JoinRecord record = draft.get(JoinRecords.SECTION).choose(id);
        if (record.revoked() == null) {
            draft.change(JoinRecords.SECTION, records -> records.with(record.revokedAt(now)));
            log(
                    draft,
                    now,
                    record,
                    "join-token-revoked",
                    "Revoked the " + record.state(now).word() + " join token %s of " + record.title());
        }
    }

    /** Asks the cluster about a node that has its files, and records its arrival. Throws if the cluster cannot be asked. */
    public JoinRecord follow(JoinRecord record) {
        if (record.stage() != JoinRecord.Stage.ISSUED) {
            return record;
        }
        try (JoinTarget destination = destinations.apply(record.cluster())) {
            destination
                    .member(record)
                    .ifPresent(node -> preferences.update(draft -> draft.get(JoinRecords.SECTION)
                            .find(record.id())
                            .filter(present -> present.arrival() == null)
                            .ifPresent(present -> {
                                draft.change(
                                        JoinRecords.SECTION,
                                        records -> records.with(
                                                present.with(new JoinRecord.Arrival(clock.instant(), node))));
                                log(
                                        draft,
                                        clock.instant(),
                                        present,
                                        "node-joined",
                                        "Saw the node of join token %s in the cluster, as " + node);
                            })));
        }
        return records().find(record.id()).orElse(record);
    }

    /** The token's ID takes the place of {@code %s}. */
    static void log(Transaction draft, Instant time, JoinRecord record, String action, String message) {
        Activity.add(
                draft,
                new Activity.Entry(time, record.cluster(), action, message.replaceFirst("%s", record.id()), null));
    }
}
