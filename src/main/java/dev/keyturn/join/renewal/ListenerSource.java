package dev.keyturn.join.renewal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.host.Workstation;
import dev.keyturn.join.listener.RenewalService;
import dev.keyturn.join.node.JoinProperties;
import dev.keyturn.join.node.NodeFolder;
import dev.keyturn.join.token.JoinRoutes;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.message.Message;
import dev.keyturn.net.message.MessageClient;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.pki.file.CaBundleEditor;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.x509.Cert;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Has Keyturn's listener sign the key of a joined node again. The key stays, so the certificate changes in one rename. */
public record ListenerSource(
        OutputFolder folder, JoinProperties note, Endpoint address, Duration timeout, Clock clock, Workstation machine)
        implements CertificateSource {
    /**
     * This file has the fingerprints of the last certificates that were installed here, one to a line. Any other may be the
     * operator's.
     */
    private static final String INSTALLED = NodeFolder.NOTES + "/renewed";

    private static final int REMEMBERED = 8;
    private static final Duration GLANCE = Duration.ofSeconds(10);

    /** The address is null for the one that the node joined through. */
    public static ListenerSource of(
            OutputFolder folder, @Nullable Endpoint address, Duration timeout, Clock clock, Workstation machine) {
        JoinProperties note = JoinProperties.read(folder);
        if (!note.kind().hasCertificate()) {
            throw new KeyturnException(
                    ErrorCode.NO_FILE_CERTIFICATE,
                    "the agent of " + folder + " has its certificate from Consul, by auto_encrypt",
                    "Consul renews it, so there is nothing to run here");
        }
        return new ListenerSource(folder, note, requireNonNullElse(address, note.listener()), timeout, clock, machine);
    }

    @Override
    public String name() {
        return "node";
    }

    @Override
    public Optional<Cert> current() {
        try {
            return read(note.kind().certificateFile).certificates().stream().findFirst();
        } catch (BadInputException e) {
            return Optional.empty();
        }
    }

    @Override
    public Optional<Instant> due() {
        return current().map(RenewalSchedule::due);
    }

    @Override
    public Optional<Update> fetch(boolean force, Cancellation cancellation) {
        if (!force && due().filter(clock.instant()::isBefore).isPresent()) {
            return Optional.empty();
        }
        String file = note.kind().certificateFile;
        Optional<Cert> present =
                folder.has(file) ? Optional.of(read(file).requireCertificates().get(0)) : Optional.empty();
        KeyPair keys = keys();
        if (present.isPresent() && !isFor(present.get(), keys)) {
            throw new KeyturnException(
                    ErrorCode.OPERATOR_PROVIDED,
                    folder.file(file) + " is not for the key beside it, and is never replaced automatically",
                    "move it away to have it renewed again");
        }
        RenewalService.Reissue reply = ask(present, keys, cancellation);
        Path caFile = folder.file(note.kind().caFile);
        byte[] before = folder.read(note.kind().caFile)
                .orElseGet(() -> Certificates.join(reply.bundle()).getBytes(UTF_8));
        byte[] bundle = CaBundleEditor.edit(
                before, caFile.toString(), reply.bundle(), ca -> reply.retired().contains(ca.sha256()));
        Cert leaf = check(
                reply.chain(),
                keys,
                CertificateFile.read(bundle, caFile.toString()).certificates());
        return Optional.of(new Update(leaf, () -> {
            if (!current().equals(present) || !keys().getPublic().equals(keys.getPublic())) {
                throw new KeyturnException(
                        ErrorCode.FILE_CHANGED, "somebody else has changed " + folder.file(file) + " just now", "");
            }
            List<String> recent = new ArrayList<>(List.of(leaf.sha256()));
            present.map(Cert::sha256).filter(installed()::contains).ifPresent(recent::add);
            recent.addAll(installed());
            folder.write(INSTALLED, recent.stream().distinct().limit(REMEMBERED).collect(joining("\n", "", "\n")));
            // At each moment the CA file vouches for the certificate beside it.
            writeIfChanged(caFile, CaBundleEditor.edit(before, caFile.toString(), reply.bundle(), ca -> false));
            machine.write(folder.file(file), Certificates.join(reply.chain()).getBytes(UTF_8));
            writeIfChanged(caFile, bundle);
        }));
    }

    /** It looks again every few seconds, since the console may replace the certificate, and a machine may sleep. */
    @Override
    public void awaitChange(Cancellation cancellation) {
        cancellation.pause(Durations.shorter(
                GLANCE, due().map(due -> Duration.between(clock.instant(), due)).orElse(Duration.ZERO)));
    }

    private RenewalService.Reissue ask(Optional<Cert> present, KeyPair keys, Cancellation cancellation) {
        CertificateProfile profile = present.map(leaf -> CertificateProfile.like(leaf, List.of()))
                .orElseGet(() -> new CertificateProfile("node", "", List.of(), true, true));
        String unknown = present.map(Cert::sha256)
                .filter(each -> !installed().contains(each))
                .orElse("");
        Message request = new Message()
                .put("id", note.id())
                .put("csr", CertificateRequest.of(keys, profile).pem())
                .put("certificate", unknown);
        try (MessageClient listener = new MessageClient(address, null, Deadline.after(timeout), cancellation)) {
            return RenewalService.Reissue.of(listener.post(
                    JoinRoutes.RENEW,
                    request,
                    note.pin(),
                    () -> new KeyturnException(
                            ErrorCode.WRONG_PIN,
                            address.authority() + " is not the listener that this node joined through",
                            "check what listens there, and that no proxy ends TLS on the way")));
        } catch (ConnectionException e) {
            throw new KeyturnException(e.code(), e.getMessage(), "check that 'keyturn serve' listens there", e);
        }
    }

    private Cert check(List<Cert> chain, KeyPair keys, List<Cert> roots) {

        if (chain.isEmpty() || !isFor(chain.get(0), keys)) {
            throw new KeyturnException(
                    ErrorCode.SIGNED_WRONGLY, "the listener sent no certificate for this key", "nothing was changed");
        }
        Cert leaf = chain.get(0);
        if (!CertificateSource.verifies(chain, roots, clock.instant())) {
            throw new KeyturnException(
                    ErrorCode.SIGNED_WRONGLY,
                    "the new certificate, valid from " + PlainText.time(leaf.notBefore()) + " to "
                            + PlainText.time(leaf.notAfter()) + ", does not verify here",
                    "nothing was changed; check this machine's clock");
        }
        return leaf;
    }

    private static boolean isFor(Cert leaf, KeyPair keys) {
        return leaf.key().id().equals(Keys.id(keys.getPublic()));
    }

    private void writeIfChanged(Path file, byte[] content) {
        if (machine.read(file)
                .filter(present -> Arrays.equals(present, content))
                .isEmpty()) {
            machine.write(file, content);
        }
    }

    private List<String> installed() {
        return InputFiles.text(folder.read(INSTALLED).orElse(new byte[0]))
                .lines()
                .map(String::strip)
                .toList();
    }

    private KeyPair keys() {
        Path file = folder.file(note.kind().keyFile);
        return Keys.read(InputFiles.read(file), file.toString());
    }

    private CertificateFile read(String name) {
        return new NodeFolder(folder).contents(name);
    }
}
