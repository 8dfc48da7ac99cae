package dev.keyturn.cert.inventory.scan;

import static java.util.Objects.requireNonNullElseGet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cert.inventory.Finding.Severity;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.inventory.check.CertRequirements;
import dev.keyturn.cert.inventory.check.ChainChecks;
import dev.keyturn.cert.inventory.check.KeyChecks;
import dev.keyturn.cert.inventory.check.ScanCollector;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.FoundKey;
import dev.keyturn.pki.file.KeyNames;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.PublicKeyInfo;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads files and folders on this workstation into a survey, and pairs their keys with their certificates. */
final class FileSources {
    private static final int DEEPEST = 12;
    /** In a folder, a larger file is not taken for one of certificates unless it is named. */
    private static final long LARGEST_IN_FOLDER = 32 << 20;

    private final ScanCollector survey;
    private final TargetScan scan;
    private final Map<String, CertificateFile> read = new LinkedHashMap<>();
    private final Map<String, Path> paths = new HashMap<>();
    /** These files were named, and have only a key. */
    private final List<CertificateFile> loneKeys = new ArrayList<>();

    FileSources(ScanCollector survey, TargetScan scan) {
        this.survey = survey;
        this.scan = scan;
    }

    void read(Path path) {
        if (Files.isDirectory(path)) {
            readFolder(path);
            return;
        }
        try {
            paths.put(path.toString(), path);
            read(path.toString(), InputFiles.read(path));
        } catch (BadInputException e) {
            boolean host = Files.notExists(path)
                    && path.toString().matches("[\\w-]+(\\.[\\w-]+)+")
                    && !path.toString().matches(".*\\.(pem|crt|cer|der|key|p7b|p12|pfx|jks|txt)");
            survey.skip(
                    PlainText.hideSecrets(path.toString()),
                    host ? e.getMessage() + "; for a server, write HOST:PORT" : e.messageAndHint());
        }
    }

    void read(String name, byte[] content) {
        CertificateFile file = take(name, content);
        if (file.certificates().isEmpty() && file.problems().isEmpty()) {
            if (file.keys().isEmpty()) {
                survey.skip(name, file.nothingFound().messageAndHint());
            } else {
                loneKeys.add(file);
            }
        }
    }

    /** A key belongs with the certificates of its own file or, going by its name, of the file beside it. */
    void pairKeys() {
        List<Cert> all =
                read.values().stream().anyMatch(file -> !file.keys().isEmpty()) ? survey.certificates() : List.of();
        Map<String, List<Cert>> byKey =
                all.stream().collect(Collectors.groupingBy(each -> each.key().id()));
        Map<String, CertificateFile> partners = new HashMap<>();
        read.values().stream()
                .filter(file -> !file.certificates().isEmpty())
                .forEach(file -> KeyNames.beside(file.source()).forEach(key -> partners.put(key, file)));
        boolean single = all.size() == 1 || leaves(all).size() == 1;
        for (CertificateFile file : read.values()) {
            CertificateFile partner = file.certificates().isEmpty() ? partners.get(file.source()) : file;
            // A key that is named beside a single leaf is meant for it, whatever the two files are called.
            List<Cert> meant =
                    partner != null ? partner.certificates() : single && loneKeys.contains(file) ? all : List.of();
            for (FoundKey key : file.keys()) {
                PublicKeyInfo half = key.publicPart().orElse(null);
                List<Cert> owners = half == null ? List.of() : byKey.getOrDefault(half.id(), List.of());
                List<String> matches = owners.stream().map(Cert::sha256).toList();
                survey.add(new ScanResult.KeyNote(
                        file.source(), half == null ? null : half.toString(), key.isEncrypted(), matches));
                key.lock()
                        .filter(why -> !scan.passwords().isEmpty())
                        .ifPresent(why -> survey.skip(file.source(), why.messageAndHint()));
                judge(file, key, meant, owners);
            }
        }
        if (all.isEmpty()) {
            loneKeys.forEach(
                    file -> survey.skip(file.source(), file.nothingFound().messageAndHint()));
        }
    }

    /** Checks that the key fits the certificates that it is meant for, and that its file is private. */
    private void judge(CertificateFile file, FoundKey key, List<Cert> meant, List<Cert> owners) {
        List<Cert> leaves = leaves(meant);
        Optional<Cert> leaf = (leaves.isEmpty() ? meant : leaves).stream().findFirst();
        // A bundle may hold any key among other things; a pair of files is about to be loaded as one.
        boolean pair = file.certificates().isEmpty();
        List<Cert> candidates = pair && !leaves.isEmpty() ? leaves : meant;
        if (key.publicPart().isPresent() && candidates.stream().noneMatch(key::belongsTo)) {
            leaf.ifPresent(each -> survey.flag(each, KeyChecks.mismatch(file.source(), Severity.criticalIf(pair))));
        }
        Path path = paths.get(file.source());
        if (path != null && !key.isEncrypted()) {
            try {
                PosixFileAttributes attributes = Files.readAttributes(path, PosixFileAttributes.class);
                String mode = PosixFilePermissions.toString(attributes.permissions());
                boolean ownedByRoot = attributes.owner().getName().equals("root");
                List<Cert> affected = owners.isEmpty() ? leaf.stream().toList() : owners;
                KeyChecks.exposure(file.source(), mode, ownedByRoot, path.endsWith("node.key"))
                        .ifPresent(finding -> affected.forEach(each -> survey.flag(each, finding)));
            } catch (IOException | UnsupportedOperationException e) {
                survey.note("The permissions of " + path + " were not checked.");
            }
        }
    }

    /** A file with nothing in it is an error here only if its name promises a certificate. */
    private void readFolder(Path folder) {
        List<Path> files = new ArrayList<>();
        try {
            Files.walkFileTree(folder, Set.of(FileVisitOption.FOLLOW_LINKS), DEEPEST, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    survey.cancellation.check();
                    if (attributes.isDirectory() || attributes.size() > LARGEST_IN_FOLDER) {
                        survey.note(file + " was passed over for its depth or size. Name it to have it read.");
                    } else if (attributes.isRegularFile()
                            || (attributes.isSymbolicLink() && isNamedAsCertificate(file))) {
                        files.add(file);
                    }
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException failure) {
                    if (!(failure instanceof FileSystemLoopException)) {
                        survey.skip(file.toString(), "cannot read it: " + InputFiles.reason(failure));
                    }
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            survey.skip(folder.toString(), "cannot read it: " + InputFiles.reason(e));
        }
        boolean any = false;
        for (Path file : files.stream().sorted().toList()) {
            survey.cancellation.check();
            try {
                paths.put(file.toString(), file);
                byte[] content = InputFiles.read(file);
                CertificateFile found = take(file.toString(), content);
                any |= !found.certificates().isEmpty();
                // What a failed renewal leaves. A request, a revocation list or parameters have a block of their own.
                if (isNamedAsCertificate(file)
                        && found.isEmpty()
                        && !InputFiles.text(content).contains("-----BEGIN ")) {
                    survey.skip(file.toString(), found.nothingFound().messageAndHint());
                }
            } catch (BadInputException e) {
                survey.skip(file.toString(), e.messageAndHint());
            }
        }
        if (!any) {
            survey.skip(folder.toString(), "no certificate was found in the folder " + folder);
        }
    }

    private static boolean isNamedAsCertificate(Path file) {
        return file.toString().matches("(?is).*\\.(crt|cer|pem)");
    }

    private CertificateFile take(String name, byte[] content) {
        CertificateFile file = CertificateFile.read(content, name, scan.passwords());
        read.put(name, file);
        Sighting where = survey.at("", Sighting.How.FILE, name);
        survey.see(file.certificates(), where);
        file.problems().forEach(problem -> survey.skip(name, problem.messageAndHint()));
        ChainChecks.order(survey, file.certificates(), where);
        CertRequirements needed =
                requireNonNullElseGet(scan.requirements(), () -> CertRequirements.ofFile(new File(name).getName()));
        List<Cert> all = file.certificates();
        if (!needed.equals(CertRequirements.NONE)) {
            boolean selfSigned = all.size() == 1 && all.get(0).isSelfIssued() && scan.requirements() == null;
            (selfSigned ? all : leaves(all)).forEach(leaf -> survey.require(leaf, needed));
        }
        return file;
    }

    private static List<Cert> leaves(List<Cert> certificates) {
        return certificates.stream().filter(each -> !each.isAuthority()).toList();
    }
}
