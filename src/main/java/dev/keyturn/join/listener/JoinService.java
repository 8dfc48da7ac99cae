package dev.keyturn.join.listener;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.authority.SignedCertificates;
import dev.keyturn.cluster.route.StolenNodes;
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
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** Spends a join token on one key, whichever thread or process is asked. Until it does, it writes nothing. */
public record JoinService(JoinTokens tokens) {
    private static final Duration PATIENCE = Duration.ofSeconds(6);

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
        Preferences preferences = tokens.preferences();
        usable(preferences, id, request);
        try (FileLease turn = FileLease.acquire(preferences.folder().lockFile("join-" + id.charAt(0)), PATIENCE)
                .orElseThrow(() -> RejectionException.busy(
                        ErrorCode.LISTENER_BUSY, "the listener is busy with another request", "try again"))) {
            JoinRecord token = usable(preferences, id, request);
            try (JoinTarget destination = tokens.targets().apply(token.cluster())) {
                TrustedCas trust = tokens.courses()
                        .apply(token.cluster())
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
        JoinRecord token = JoinRecords.read(sections).choose(id);
        token.requireUsable(tokens.clock().instant(), request.keyId());
        return token;
    }

    private JoinRecord.Use spend(
            JoinRecord token, JoinTarget destination, TrustedCas trust, CertificateRequest request, String from) {
        destination.requireRoomFor(token);
        JoinTerms.Kind kind = token.terms().kind();
        List<Cert> chain = kind.hasCertificate()
                ? tokens.sign(token, trust, request, token.terms().profile())
                : List.of();
        boolean consul = kind != JoinTerms.Kind.COCKROACH;
        JoinRecord.Use use = new JoinRecord.Use(
                tokens.clock().instant(),
                from,
                request.keyId(),
                Certificates.join(chain),
                consul ? UUID.randomUUID().toString() : null,
                !consul);
        String message = "The join token %s of " + token.title() + " was used from " + from
                + (chain.isEmpty()
                        ? ""
                        : ", for the certificate " + chain.get(0).sha256());
        tokens.preferences().update(draft -> {
            JoinRecord spent = usable(draft, token.id(), request).with(use);
            StolenNodes.release(draft, token.cluster(), token.terms().node());
            JoinTokens.save(draft, use.time(), spent, "join-token-used", message);
            if (!chain.isEmpty()) {
                SignedCertificates.add(draft, chain, token.place());
            }
        });
        return use;
    }

    private static void complete(Transaction draft, JoinRecord token, JoinRecord.Use use) {
        String accessor = use.accessor();
        if (!use.complete() && accessor != null) {
            JoinRecords.save(draft, token.with(use.completed()));
            List<Holder> agent = List.of(Holder.agent(token.terms().node(), AgentSlot.AGENT));
            TokenNotes.change(draft, token.cluster(), accessor, note -> note.withHolders(agent));
        }
    }

    private JoinBundle kit(JoinRecord token, JoinRecord.Use use, TrustedCas trust, JoinTarget.Extras extras) {
        JoinTerms.Kind kind = token.terms().kind();
        Map<String, Secret> files = new TreeMap<>(extras.files());
        files.put(kind.caFile, Secret.of(trust.bundlePem()));
        if (kind.hasCertificate()) {
            files.put(kind.certificateFile, Secret.of(use.chainPem()));
        }

        JoinProperties note =
                new JoinProperties(kind, token.id(), token.request().address(), tokens.pin());
        files.put(NodeFolder.JOIN_NOTE, Secret.of(note.text()));
        return new JoinBundle(files, kind.keyFile, extras.start());
    }
}
