package dev.keyturn.join.node;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.cockroach.KeyPermissionRule;
import dev.keyturn.consul.config.AgentConfigTemplate;
import dev.keyturn.join.token.JoinTerms;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.file.FileLease;
import java.io.IOException;
import java.nio.file.Files;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The folder that a server starts from, on the node itself. */
public record NodeFolder(OutputFolder files) {
    public static final String NOTES = ".keyturn";
    public static final String JOIN_NOTE = NOTES + "/join.properties";

    private static final String LOCK = NOTES + "/lock";
    private static final Pattern CERTIFICATE_FILE = Pattern.compile("(?i).*\\.(crt|cer|pem|key|der|p12|pfx)");

    /** A failure to give it up does not hide a failure of the work. */
    private interface Claim extends AutoCloseable {
        @Override
        void close();
    }

    /** Does the work while no other Keyturn can fill the folder. It leaves no trace of a folder that was not filled. */
    public <T> T filling(Duration patience, Supplier<T> work) {
        boolean existed = Files.exists(files.path());
        FileLease lease = lock(LOCK, patience, "filling");
        Claim claim = () -> {
            files.delete(LOCK);
            lease.close();
            files.delete(NOTES);
            if (!existed) {
                files.delete("");
            }
        };
        try (claim) {
            return work.get();
        }
    }

    /** Takes the lock in the file of that name, or throws that another Keyturn is doing this. */
    public FileLease lock(String name, Duration patience, String doing) {
        files.requireWritable();
        files.create(NOTES);
        return FileLease.acquire(files.file(name), patience)
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.FOLDER_BUSY, "another Keyturn is " + doing + " " + files, "wait until it has ended"));
    }

    /** Returns its files with certificates or keys, going by their names, and any configuration that Keyturn would replace. */
    public List<String> occupants() {
        return files.names("").stream()
                .filter(name -> CERTIFICATE_FILE.matcher(name).matches() || name.equals(AgentConfigTemplate.CONFIG))
                .toList();
    }

    public CertificateFile contents(String name) {
        return CertificateFile.read(
                files.read(name).orElse(new byte[0]), files.file(name).toString());
    }

    /** Returns the key pair in the file of this name, or empty if there is no such file. */
    public Optional<KeyPair> keys(String name) {
        return files.read(name).map(bytes -> Keys.read(bytes, files.file(name).toString()));
    }

    /** Returns why a server could not start from it now, or empty if it could. A Consul folder need not be Keyturn's. */
    public Optional<String> defect(Instant now) {
        try {
            if (files.has(CockroachProfiles.NODE) || files.has(CockroachProfiles.NODE_KEY)) {
                return defect(JoinTerms.Kind.COCKROACH, now);
            }
            Optional<byte[]> config = files.read(AgentConfigTemplate.CONFIG);
            if (config.isPresent()) {
                boolean automatic = AgentConfigTemplate.usesAutoEncrypt(config.get());
                return defect(automatic ? JoinTerms.Kind.CONSUL_AUTO_ENCRYPT : JoinTerms.Kind.CONSUL, now);
            }
            if (files.has(JOIN_NOTE)) {
                return Optional.of("it has neither " + CockroachProfiles.NODE + " nor " + AgentConfigTemplate.CONFIG);
            }
            List<CertificateFile> all = occupants().stream()
                    .filter(name -> !name.matches("client\\..*\\.(crt|key)"))
                    .map(this::contents)
                    .toList();
            List<Cert> leaves =
                    certificatesIn(all).filter(each -> !each.isAuthority()).toList();
            return defect(leaves, all, all, now);
        } catch (BadInputException e) {
            return Optional.of(e.getMessage());
        } catch (IOException e) {
            return Optional.of(InputFiles.reason(e));
        }
    }

    private Optional<String> defect(JoinTerms.Kind kind, Instant now) throws IOException {
        Optional<String> missing = Stream.of(kind.caFile, kind.certificateFile, kind.keyFile)
                .filter(name -> !name.isEmpty() && !files.has(name))
                .findFirst();
        if (missing.isPresent()) {
            return Optional.of(missing.get() + " is missing");
        }
        CertificateFile roots = contents(kind.caFile);
        if (roots.requireCertificates().stream().noneMatch(each -> each.isValidAt(now))) {
            return Optional.of("no CA in " + kind.caFile + " is valid now");
        }
        if (kind == JoinTerms.Kind.COCKROACH
                && AtomicFiles.isShared(files.file(kind.keyFile))
                && KeyPermissionRule.here(files.file(kind.keyFile)) != KeyPermissionRule.Verdict.LOADS) {
            return Optional.of("others may read " + kind.keyFile + ", which CockroachDB refuses");
        }
        if (!kind.hasCertificate()) {
            return Optional.empty();
        }
        CertificateFile own = contents(kind.certificateFile);
        return defect(
                own.requireCertificates().subList(0, 1), List.of(own, contents(kind.keyFile)), List.of(roots), now);
    }

    private static Optional<String> defect(
            List<Cert> leaves, List<CertificateFile> own, List<CertificateFile> roots, Instant now) {
        List<Cert> anchors = certificatesIn(roots).filter(Cert::isAuthority).toList();
        PathBuilder chains = new PathBuilder(certificatesIn(own).toList(), anchors, now);
        List<PathBuilder.Verdict> paired = leaves.stream()
                .filter(leaf ->
                        own.stream().flatMap(file -> file.keys().stream()).anyMatch(key -> key.belongsTo(leaf)))
                .map(chains::of)
                .toList();
        if (paired.isEmpty()) {
            return Optional.of("it has no node's certificate together with that certificate's key");
        }
        PathBuilder.Verdict first = paired.get(0);
        return paired.stream().anyMatch(PathBuilder.Verdict::trusted)
                ? Optional.empty()
                : Optional.of(first.path().stream()
                        .filter(each -> !each.isValidAt(now))
                        .findFirst()
                        .map(each -> "'" + each.name() + "' is valid only from " + PlainText.time(each.notBefore())
                                + " to " + PlainText.time(each.notAfter()))
                        .orElse("the certificate does not verify: " + first.defect()));
    }

    private static Stream<Cert> certificatesIn(List<CertificateFile> files) {
        return files.stream().flatMap(file -> file.certificates().stream());
    }
}
