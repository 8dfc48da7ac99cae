package dev.keyturn.join.init;

import static dev.keyturn.cockroach.CockroachProfiles.CA;
import static dev.keyturn.cockroach.CockroachProfiles.NODE;
import static dev.keyturn.cockroach.CockroachProfiles.NODE_KEY;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.join.node.NodeFolder;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.path.Usage;
import dev.keyturn.pki.x509.Cert;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyPair;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A node's three files: those that the operator provided are checked and kept, and the others are made. */
final class NodeFiles {
    private static final String NOTE = NodeFolder.NOTES + "/init.properties";

    final String host;
    private final NodeFolder folder;
    private final KeyPair keys;

    NodeFiles(NodeFolder folder, String host) {
        this.host = host;
        this.folder = folder;
        if (has(NODE)) {
            if (!has(NODE_KEY)) {
                throw unusable(NODE, "its key, " + NODE_KEY + ", is missing");
            }
            CertifiedKey.of(folder.contents(NODE), folder.contents(NODE_KEY));
        }
        keys = folder.keys(NODE_KEY).orElseGet(Keys::generate);
        providedRoots();
        // Reading a request refuses the kinds of key that CockroachDB does.
        CertificateRequest.read(
                CertificateRequest.of(keys, CockroachProfiles.node(List.of("node")))
                        .pem()
                        .getBytes(UTF_8),
                folder.files().file(NODE_KEY).toString());
    }

    /** Only newer versions can be told to take another name for a node's. */
    Optional<String> doubt() {
        return folder.contents(NODE).certificates().stream()
                .limit(1)
                .filter(leaf -> !leaf.commonName().equals("node") && !leaf.names("node"))
                .map(leaf -> NODE + " is for '" + leaf.name()
                        + "', and CockroachDB wants 'node' unless it is told otherwise")
                .findFirst();
    }

    /** Returns whether a handshake among these very peers has ended here. */
    static boolean isSettled(NodeFolder folder, String peers) {
        return folder.files()
                .read(NOTE)
                .map(InputFiles::text)
                .filter(note(peers)::equals)
                .isPresent();
    }

    void settle(String peers) {
        folder.files().write(NOTE, note(peers));
    }

    List<Cert> providedRoots() {
        return has(CA) ? folder.contents(CA).requireCertificates() : List.of();
    }

    /** Returns empty where the node has a certificate. */
    Optional<CertificateRequest> request() {
        return has(NODE)
                ? Optional.empty()
                : Optional.of(CertificateRequest.of(keys, CockroachProfiles.node(List.of(host))));
    }

    /** Throws unless the node, with what it has, and the nodes of this CA would accept each other. */
    void requireFit(List<Cert> bundle, List<Cert> signer, Instant now) {
        if (has(CA)
                && !new PathBuilder(signer, providedRoots(), now)
                        .of(signer.get(0))
                        .trusted()) {
            throw unusable(
                    CA, "it does not have the cluster's CA, '" + signer.get(0).name() + "'");
        }
        if (has(NODE)) {
            List<Cert> own = folder.contents(NODE).requireCertificates();
            Cert leaf = own.get(0);
            PathBuilder chains = new PathBuilder(own, bundle, now);
            PathBuilder.Verdict verdict = chains.of(leaf);
            if (!verdict.trusted()) {
                throw unusable(
                        NODE,
                        "the other nodes would not trust it: "
                                + (verdict.defect().isEmpty() ? "it is not valid now" : verdict.defect()));
            }
            if (!leaf.names(host)
                    || Stream.of(Usage.values())
                            .anyMatch(usage -> !usage.isAllowedBy(leaf)
                                    || chains.bar(leaf, usage).isPresent())) {
                throw unusable(
                        NODE, leaf.names(host) ? "it is not for both servers and clients" : "it does not name " + host);
            }
        }
    }

    /** The key goes first: after a crash, whatever is there counts as provided. */
    List<String> fill(List<Cert> bundle, List<Cert> chain) {
        Map<String, String> missing = new LinkedHashMap<>();
        missing.put(NODE_KEY, Keys.pem(keys.getPrivate()).reveal());
        missing.put(CA, Certificates.join(bundle));
        missing.put(NODE, Certificates.join(chain));
        missing.keySet().removeIf(this::has);
        if (!missing.containsKey(NODE_KEY)) {
            closeToOthers(folder.files().file(NODE_KEY));
        }
        missing.forEach(folder.files()::write);
        return List.copyOf(missing.keySet());
    }

    /** CockroachDB does not start with a key that every user can read. This runs as its user. */
    private static void closeToOthers(Path key) {
        try {
            PosixFileAttributeView view = Files.getFileAttributeView(key, PosixFileAttributeView.class);
            if (view != null && view.readAttributes().permissions().contains(PosixFilePermission.OTHERS_READ)) {
                view.setPermissions(PosixFilePermissions.fromString("rw-------"));
            }
        } catch (IOException e) {
            throw new KeyturnException(
                    ErrorCode.PROVIDED_UNUSABLE,
                    "every user can read " + key + ", and that cannot be changed: " + InputFiles.reason(e),
                    "make it this user's alone, or move it away to have one made",
                    e);
        }
    }

    private boolean has(String name) {
        return folder.files().has(name);
    }

    private static String note(String peers) {
        return "format=1\npeers=" + peers + "\n";
    }

    private KeyturnException unusable(String name, String why) {
        return new KeyturnException(
                ErrorCode.PROVIDED_UNUSABLE,
                folder.files().file(name) + " cannot be used: " + why,
                "nothing was touched; correct it, or move it away to have one made");
    }
}
