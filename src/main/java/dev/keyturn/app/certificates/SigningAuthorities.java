package dev.keyturn.app.certificates;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.AuthorityImport;
import dev.keyturn.cert.authority.CertificateOrder;
import dev.keyturn.cert.authority.LeafIssuer;
import dev.keyturn.cert.authority.SignedCertificates;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.join.init.CaFolder;
import dev.keyturn.join.node.NodeFolder;
import dev.keyturn.net.Attempt;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Transaction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Adds, backs up and removes the CAs that Keyturn signs with. None of it reaches a cluster. */
public record SigningAuthorities(Wiring wiring, Preferences preferences) {

    public Authorities saved() {
        return preferences.get(Authorities.SECTION);
    }

    /** Returns where each certificate in the register went. */
    public Set<String> signedPlaces() {
        return SignedCertificates.all(preferences).stream()
                .map(SignedCertificates.Entry::place)
                .collect(toSet());
    }
    /** Returns the clusters whose saved CA file has the CA, or one above it. */
    public List<String> trusting(Authority authority) {
        return ClusterDirectory.of(preferences).names().stream()
                .filter(name ->
                        authority.isTrustedBy(rootsOf(name), wiring.clock().instant()))
                .toList();
    }

    public Authority importWithKey(@Nullable String cluster, CertificateFile certificates, CertificateFile keys) {
        Authority authority =
                save(importing(cluster, certificates).withKey(keys), "ca-imported", "Imported %s with its key");
        Map<Path, List<Cert>> beside = clientsBeside(certificates.source());
        beside.values().removeIf(chain -> !PathBuilder.leadsTo(chain, List.of(authority.certificate())));
        if (!beside.isEmpty()) {
            preferences.update(
                    draft -> beside.forEach((file, chain) -> SignedCertificates.add(draft, chain, file.toString())));
        }
        return authority;
    }

    /** Returns the users' certificates in the folder of a CA that {@code init} made, which no node and no port would show. */
    private static Map<Path, List<Cert>> clientsBeside(String source) {
        Map<Path, List<Cert>> chains = new TreeMap<>();
        Path file = InputFiles.path(source).toAbsolutePath();
        if (file.endsWith(CockroachProfiles.CA) && Files.isRegularFile(file.resolveSibling(CaFolder.KEY))) {
            OutputFolder folder = new OutputFolder(AtomicFiles.folderOf(file));
            folder.names("").stream()
                    .filter(name -> name.matches("client\\..+\\.crt"))
                    .forEach(name -> Attempt.of(
                                    () -> new NodeFolder(folder).contents(name).certificates())
                            .ifPresent(chain -> chains.put(folder.file(name), chain)));
        }
        return chains;
    }

    public Authority importWithCommand(@Nullable String cluster, CertificateFile certificates, String command) {
        Authority authority = importing(cluster, certificates).withCommand(command);
        return save(authority, "ca-imported", "Imported %s with a command that signs");
    }

    /** With an empty name, the CA is named after the cluster. */
    public Authority create(@Nullable String cluster, String name, Duration lifetime) {
        String chosen = name.isEmpty() ? PlainText.shorten(requireNonNullElse(cluster, "Keyturn"), 50) + " CA" : name;
        Instant now = wiring.clock().instant();
        return save(Authority.create(cluster, chosen, Keys.generate(), lifetime, now), "ca-created", "Created %s");
    }

    /** The backup replaces no file, since that might be another CA's only backup. */
    public void backUp(Authority authority, Secret password, Path file) {
        if (Files.exists(file)) {
            throw new KeyturnException(
                    ErrorCode.FILE_EXISTS, file + " exists, and was left alone", "choose another name");
        }
        byte[] backup = authority.backup(password);
        preferences.update(draft -> log(draft, authority, "ca-backed-up", "Made a backup of %s for " + file));
        OutputFolder.writeFile(file, backup);
    }

    public CertificateOrder.Filled issue(Authority authority, CertificateOrder order, OutputFolder folder) {
        Consumer<List<Cert>> journal = chain -> preferences.update(draft -> {
            Cert leaf = chain.get(0);
            SignedCertificates.add(
                    draft, chain, folder.file(order.certificateFile()).toString());
            CertRotations.noteHandedOut(draft, authority.sha256());
            String issued = "the " + order.kind().word() + " certificate " + leaf.sha256() + " for " + leaf.name();
            log(draft, authority, "certificate-issued", "Had %s sign " + issued);
        });
        return order.fill(new LeafIssuer(authority, wiring.clock()), folder, journal);
    }

    public void remove(Authority authority) {
        preferences.update(draft -> {
            for (CertRotation rotation : new CertRotations(draft).all()) {
                if (!rotation.finished()
                        && rotation.kind().changesCaFiles()
                        && PathBuilder.leadsTo(authority.chain(), rotation.cas().both())) {
                    throw new KeyturnException(
                            ErrorCode.ROTATION_UNFINISHED,
                            "rollover " + rotation.id() + " is unfinished, and needs this CA",
                            "resume it, roll it back or forget it first");
                }
            }
            draft.change(Authorities.SECTION, all -> all.without(authority));
            log(draft, authority, "ca-removed", "Removed %s");
        });
    }

    private AuthorityImport importing(@Nullable String cluster, CertificateFile certificates) {
        List<Cert> known = cluster == null ? List.of() : rootsOf(cluster);
        return new AuthorityImport(cluster, certificates, known, wiring.clock().instant());
    }

    private List<Cert> rootsOf(String cluster) {
        return Certificates.split(ClusterDirectory.of(preferences)
                .find(cluster)
                .map(Cluster::caPem)
                .orElse(""));
    }

    private Authority save(Authority authority, String action, String message) {
        preferences.update(draft -> {
            draft.change(Authorities.SECTION, all -> all.with(authority));
            log(draft, authority, action, message);
        });
        return authority;
    }

    private void log(Transaction draft, Authority authority, String action, String message) {
        String name = Matcher.quoteReplacement("the CA '" + authority.name() + "'");
        wiring.log(draft, authority.cluster(), action, message.replaceFirst("%s", name));
    }
}
