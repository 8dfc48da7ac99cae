package dev.keyturn.join.listener;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.LeafIssuer;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.join.node.JoinBundle;
import dev.keyturn.join.node.JoinProperties;
import dev.keyturn.join.node.NodeFolder;
import dev.keyturn.join.setup.JoinTarget;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinRecords;
import dev.keyturn.join.token.JoinTerms;
import dev.keyturn.join.token.TrustedCas;
import dev.keyturn.net.message.RejectionException;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Transaction;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenNotes;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;

/** Spends a join token on one key, whichever thread or process is asked. Until it does, it writes nothing. */
public final class JoinService {
    private static final Duration PATIENCE = Duration.ofSeconds(6);

    private final Preferences preferences;
    private final Function<String, JoinTarget> destinations;
    private final Function<String, RenewalService.Course> courses;
    private final Clock clock;

    public JoinService(
            Preferences preferences,
            Function<String, JoinTarget> destinations,
            Function<String, RenewalService.Course> courses,
            Clock clock) {
        this.courses = courses;
        this.preferences = preferences;
        this.destinations = destinations;
        this.clock = clock;
    }

    /**
     * Returns the node's files. Asked again with the same key, it gives the same certificate and agent token.
     *
     * @param folder the node's own path for them
     */
    public JoinBundle admit(String id, CertificateRequest request, String folder, String from) {
        if (!folder.matches("(/|[A-Za-z]:[/\\\\])\\P{Cc}{0,4000}")) {
            throw new BadInputException(
                    "'" + PlainText.shorten(folder, 200) + "' is not an absolute path",
                    "give the folder as the node has it");
        }
        usable(preferences, id, request);
        try (FileLease turn = FileLease.acquire(preferences.folder().lockFile("join-" + id.charAt(0)), PATIENCE)
                .orElseThrow(() -> new RejectionException(
                        RejectionException.BUSY,
                        ErrorCode.LISTENER_BUSY,
                        "the listener is busy with another request",
                        "try again"))) {
            JoinRecord token = usable(preferences, id, request);
            try (JoinTarget destination = destinations.apply(token.cluster())) {
                TrustedCas trust = courses.apply(token.cluster())
                        .over(destination.trust().orElse(token.terms().trust()));
                JoinRecord.Use use =
                        token.use() == null ? spend(token, destination, trust, request, from) : token.use();
                JoinTarget.Extras extras = destination.equip(token, use, folder.replaceFirst("(?<=.)/+$", ""));
                preferences.update(draft -> complete(draft, usable(draft, id, request), use));
                return kit(token, use, trust, extras);
            }
        }
    }

    private JoinRecord usable(Sections sections, String id, CertificateRequest request) {
        JoinRecord token = sections.get(JoinRecords.SECTION).choose(id);
        token.requireUsable(clock.instant(), request.keyId());
        return token;
    }

    private JoinRecord.Use spend(
            JoinRecord token, JoinTarget destination, TrustedCas trust, CertificateRequest request, String from) {
        destination.requireRoomFor(token);
        JoinTerms.Kind kind = token.terms().kind();
        List<Cert> chain = kind.hasCertificate() ? sign(token, trust, request) : List.of();
        boolean consul = kind != JoinTerms.Kind.COCKROACH;
        JoinRecord.Use use = new JoinRecord.Use(
                clock.instant(),
                from,
                request.keyId(),
                Certificates.join(chain),
                consul ? UUID.randomUUID().toString() : null,
                !consul);
        preferences.update(draft -> {
            JoinRecord present = usable(draft, token.id(), request);
            draft.change(JoinRecords.SECTION, records -> records.with(present.with(use)));
            JoinTokens.log(
                    draft,
                    use.time(),
                    token,
                    "join-token-used",
                    "The join token %s of " + token.title() + " was used from " + from
                            + chain.stream()
                                    .findFirst()
                                    .map(leaf -> ", for the certificate " + leaf.sha256())
                                    .orElse(""));
        });
        return use;
    }

    private List<Cert> sign(JoinRecord token, TrustedCas trust, CertificateRequest request) {
        Authority authority = trust.signer(preferences.get(Authorities.SECTION), token.cluster(), clock.instant(), "");
        return courses.apply(token.cluster())
                .bridged(
                        new LeafIssuer(authority, clock)
                                .sign(
                                        request,
                                        token.terms().profile(),
                                        token.request().certLifetime()),
                        authority);
    }

    private static void complete(Transaction draft, JoinRecord token, JoinRecord.Use use) {
        String accessor = use.accessor();
        if (!use.complete() && accessor != null) {
            draft.change(JoinRecords.SECTION, records -> records.with(token.with(use.completed())));
            draft.change(
                    TokenNotes.SECTION,
                    notes -> notes.change(
                            token.cluster(),
                            accessor,
                            note -> note.withHolders(
                                    List.of(Holder.agent(token.terms().node(), AgentSlot.AGENT)))));
        }
    }

    private JoinBundle kit(JoinRecord token, JoinRecord.Use use, TrustedCas trust, JoinTarget.Extras extras) {
        JoinTerms.Kind kind = token.terms().kind();
        Map<String, Secret> files = new TreeMap<>(extras.files());
        files.put(kind.caFile, Secret.of(trust.bundlePem()));
        if (kind.hasCertificate()) {
            files.put(kind.certificateFile, Secret.of(use.chainPem()));
        }
        String pin =
                requireNonNull(preferences.get(JoinRecords.SECTION).listener()).keyDigest();
        files.put(
                NodeFolder.JOIN_NOTE,
                Secret.of(new JoinProperties(kind, token.id(), token.request().address(), pin).text()));
        return new JoinBundle(files, kind.keyFile, extras.start());
    }
}
