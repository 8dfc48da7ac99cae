package dev.keyturn.join.init;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.join.node.NodeFolder;
import dev.keyturn.net.message.Message;
import dev.keyturn.net.message.MessageServer;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.CertificateSigner;
import dev.keyturn.pki.x509.Cert;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One node's part in giving a new cluster its certificates. It may be run again after any failure.
 *
 * @param given the operator's CA; like the passwords and the names, it counts only on the first node
 */
public record ClusterInit(
        NodeFolder folder,
        CaFolder.@Nullable Given given,
        List<Secret> passwords,
        List<String> names,
        Clock clock,
        Duration timeout,
        Cancellation cancellation,
        Consumer<String> progress) {
    private static final Duration CONFIRMATION = Duration.ofSeconds(15);

    /**
     * Tells how the handshake ended.
     *
     * @param made the files that were written into the node's folder
     * @param caFolder null on any node but the first
     */
    public record Result(List<String> made, @Nullable Path caFolder) {}

    /** Returns whether a node could start from the folder as it is, under this name. */
    public static boolean isReady(NodeFolder folder, String host, Instant now) {
        return folder.files().has(CockroachProfiles.NODE)
                && folder.defect(now).isEmpty()
                && folder.contents(CockroachProfiles.NODE)
                        .requireCertificates()
                        .get(0)
                        .names(host);
    }

    /** Makes the certificates for a node that is the whole cluster. */
    public Result alone() {
        return folder.filling(Duration.ZERO, () -> {
            NodeFiles files = new NodeFiles(folder, names.get(0));
            return finish(files, found(files));
        });
    }

    public Result among(InitPeers peers, InitToken token) {
        Deadline deadline = Deadline.after(timeout);
        if (NodeFiles.isSettled(folder, peers.text())
                && isReady(folder, peers.self().host(), clock.instant())) {
            return new Result(List.of(), null);
        }
        return folder.filling(Duration.ZERO, () -> {
            NodeFiles files = new NodeFiles(folder, peers.self().host());
            CertifiedKey own = CertificateSigner.selfSigned("Keyturn init", clock.instant());
            return peers.isFirst()
                    ? serve(files, peers, token, own, deadline)
                    : enrol(files, new CaClient(token, peers, own, cancellation, progress), deadline);
        });
    }

    /** Its own folder comes last, so that a complete one means that every peer was served. */
    private Result serve(NodeFiles files, InitPeers peers, InitToken token, CertifiedKey own, Deadline deadline) {
        FoundingCa founding = found(files);
        CaService service = new CaService(token, peers, founding, own, progress);
        List<String> served = peers.addresses().stream()
                .skip(1)
                .filter(peer -> !service.missing().contains(peer))
                .toList();
        if (!served.isEmpty()) {
            progress.accept("An earlier run has served " + String.join(", ", served)
                    + ". To serve them again, use a new init token.");
        }
        if (!service.missing().isEmpty()) {
            try (MessageServer listener = service.listen()) {
                progress.accept("This node is the CA. Waiting on "
                        + peers.listen().authority() + " for " + String.join(", ", service.missing()) + ".");
                if (!cancellation.waitUntil(
                        deadline.remaining(), () -> service.missing().isEmpty())) {
                    throw new KeyturnException(
                            ErrorCode.TIMED_OUT,
                            "after " + Durations.format(timeout) + " these peers are still missing: "
                                    + String.join(", ", service.missing()),
                            "run this again, here and on those; it goes on with the CA in "
                                    + founding.folder().path());
                }
            }
        }
        Result result = finish(files, founding);
        files.settle(peers.text());
        return result;
    }

    private FoundingCa found(NodeFiles files) {
        CaFolder home = new CaFolder(folder.files(), clock);
        Authority authority = home.choose(
                given,
                passwords,
                files.providedRoots().isEmpty() && files.request().isPresent());
        List<Cert> bundle = files.providedRoots().isEmpty() ? authority.bundle() : files.providedRoots();
        files.requireFit(bundle, authority.chain(), clock.instant());
        if (Files.exists(home.path().resolve(CaFolder.KEY))) {
            progress.accept("Going on with the CA in " + home.path() + ".");
        }
        home.save(authority, given);
        files.doubt().ifPresent(this::warn);
        return new FoundingCa(home, authority, bundle, names, clock);
    }

    private Result finish(NodeFiles files, FoundingCa founding) {
        List<Cert> chain = files.request()
                .map(request -> founding.sign(request, files.host))
                .orElse(List.of());
        return checked(new Result(
                files.fill(founding.bundle(), chain), founding.folder().path()));
    }

    private Result enrol(NodeFiles files, CaClient first, Deadline deadline) {
        files.doubt().ifPresent(this::warn);
        Message request = new Message();
        files.request().ifPresent(csr -> request.put("csr", csr.pem()));
        Message reply = first.call(InitProof.ENROL, request, deadline);
        List<Cert> bundle = Certificates.split(reply.get("ca"));
        files.requireFit(bundle, Certificates.split(reply.get("signer")), clock.instant());
        List<String> made =
                files.fill(bundle, Certificates.split(reply.find("certificate").orElse("")));
        try {
            Deadline soon = Deadline.after(Durations.shorter(CONFIRMATION, deadline.remaining()));
            first.call(InitProof.DONE, new Message(), soon);
            files.settle(first.peers().text());
        } catch (KeyturnException e) {
            warn(
                    "the first node may not know that this one is done; if it still waits, run this again without --if-needed");
        }
        return checked(new Result(made, null));
    }

    private Result checked(Result result) {
        folder.defect(clock.instant()).ifPresent(this::warn);
        return result;
    }

    private void warn(String warning) {
        progress.accept("keyturn: warning: " + warning);
    }
}
