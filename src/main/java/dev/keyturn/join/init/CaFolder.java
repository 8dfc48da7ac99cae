package dev.keyturn.join.init;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.AuthorityImport;
import dev.keyturn.cert.authority.CertificateOrder;
import dev.keyturn.cert.authority.LeafIssuer;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.join.node.NodeFolder;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateRequest;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The folder beside the first node's own, with the CA's key, root's client certificate, and which peers have been served. */
public final class CaFolder {
    public static final String KEY = "ca.key";

    private static final String SERVED = NodeFolder.NOTES + "/served";
    private static final CertificateOrder ROOT =
            new CertificateOrder(CertificateOrder.Kind.COCKROACH_CLIENT, List.of(), "root", "", "", null);

    private final NodeFolder folder;
    private final OutputFolder files;
    private final Clock clock;

    /** The operator's CA. The key's file is copied as it is, so one that is encrypted stays so. */
    @SuppressWarnings("ArrayRecordComponent") // It is neither compared nor printed.
    public record Given(CertificateFile certificates, CertificateFile keys, byte[] keyFile) {}

    CaFolder(OutputFolder node, Clock clock) {
        if (node.path().getFileName() == null || node.path().endsWith("..")) {
            throw new BadInputException("no folder can be named after " + node, "give the folder by its own name");
        }
        this.files = OutputFolder.at(node + "-ca");
        this.folder = new NodeFolder(files);
        this.clock = clock;
    }

    Path path() {
        return files.path();
    }

    /**
     * Returns the CA of an earlier run, the operator's, or a new one. It writes nothing.
     *
     * @param mayCreate false where the node has certificates of some CA already
     */
    Authority choose(@Nullable Given given, List<Secret> passwords, boolean mayCreate) {
        Optional<Authority> offered = Optional.ofNullable(given).map(each -> checked(each.certificates, each.keys));

        Optional<CertificateFile> keys = files.read(KEY)
                .map(bytes -> CertificateFile.read(bytes, files.file(KEY).toString(), passwords));
        if (keys.isPresent() && (files.has(CockroachProfiles.CA) || given != null)) {
            Authority earlier = checked(
                    files.has(CockroachProfiles.CA)
                            ? folder.contents(CockroachProfiles.CA)
                            : requireNonNull(given).certificates,
                    keys.get());
            offered.ifPresent(this::requireSame);
            return earlier;
        }
        if (offered.isPresent()) {
            requireSame(offered.get());
            return offered.get();
        }
        if (!mayCreate || files.has(CockroachProfiles.CA) || files.has(ROOT.certificateFile())) {
            throw new KeyturnException(
                    ErrorCode.NO_AUTHORITY,
                    "there are certificates here already, and " + files.file(KEY) + " is missing",
                    "give their CA with --ca-cert and --ca-key, or move them away to start with a new one");
        }
        return Authority.create(
                null, "Cockroach CA", folder.keys(KEY).orElseGet(Keys::generate), Authority.LIFETIME, clock.instant());
    }

    /** The key is on disk before anything is signed with it. */
    void save(Authority authority, @Nullable Given given) {
        // A key that is found alone is taken for one of Keyturn's own, and made a root.
        byte[] certificates = (authority.chainPem() + authority.othersPem()).getBytes(UTF_8);
        if (given != null) {
            writeIfAbsent(CockroachProfiles.CA, certificates);
        }
        writeIfAbsent(KEY, given == null ? requireNonNull(authority.keyPem()).utf8() : given.keyFile);
        writeIfAbsent(CockroachProfiles.CA, certificates);
        if (!files.has(ROOT.certificateFile())) {
            KeyPair keys = folder.keys(ROOT.keyFile()).orElseGet(Keys::generate);
            writeIfAbsent(ROOT.keyFile(), Keys.pem(keys.getPrivate()).utf8());
            files.write(
                    ROOT.certificateFile(),
                    Certificates.join(new LeafIssuer(authority, clock)
                            .sign(CertificateRequest.of(keys, ROOT.profile()), ROOT.profile(), null)));
        }
    }

    /** Returns the peers that were served in this handshake, which a MAC names. Another one's peers have to come again. */
    List<String> served(String handshake) {
        List<String> lines =
                files.read(SERVED).map(InputFiles::text).orElse("").lines().toList();
        return lines.indexOf(handshake) == 0 ? lines.subList(1, lines.size()) : List.of();
    }

    synchronized void markServed(String handshake, String peer) {
        files.write(
                SERVED,
                Stream.of(List.of(handshake), served(handshake), List.of(peer))
                        .flatMap(List::stream)
                        .distinct()
                        .map(line -> line + "\n")
                        .collect(joining()));
    }

    private Authority checked(CertificateFile certificates, CertificateFile keys) {
        Authority authority = new AuthorityImport(null, certificates, List.of(), clock.instant()).withKey(keys);
        if (authority.end().isBefore(clock.instant())) {
            throw new BadInputException(
                    "'" + authority.name() + "' expired at " + PlainText.time(authority.end()),
                    "nothing that it signs now would be accepted");
        }
        return authority;
    }

    private void requireSame(Authority offered) {
        if (files.has(CockroachProfiles.CA)
                && !folder.contents(CockroachProfiles.CA).requireCertificates().contains(offered.certificate())) {
            throw new KeyturnException(
                    ErrorCode.PROVIDED_UNUSABLE,
                    files + " has another CA than the one that was given",
                    "peers may have certificates from it; leave --ca-cert out, or start afresh on every node");
        }
    }

    private void writeIfAbsent(String name, byte[] content) {
        if (!files.has(name)) {
            files.write(name, content);
        }
    }
}
