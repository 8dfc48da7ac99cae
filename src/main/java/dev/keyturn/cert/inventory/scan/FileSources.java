package dev.keyturn.cert.inventory.scan;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.inventory.Finding;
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
import org.jspecify.annotations.Nullable;

/** Reads files and folders on this workstation into a survey, and pairs their keys with their certificates. */
final class FileSources {
    private static final int DEEPEST = 12;
    /** In a folder, a larger file is not taken for one of certificates unless it is named. */
    private static final long LARGEST_IN_FOLDER = 32 << 20;

    private final ScanCollector survey;
    private final List<Secret> passwords;
    private final @Nullable CertRequirements requirements;
    private final Cancellation cancellation;
    private final Map<String, CertificateFile> read = new LinkedHashMap<>();
    private final Map<String, Path> paths = new HashMap<>();
    /** These files were named, and have only a key. */
    private final List<CertificateFile> loneKeys = new ArrayList<>();

    FileSources(
            ScanCollector survey,
            List<Secret> passwords,
            @Nullable CertRequirements requirements,
            Cancellation cancellation) {
        this.survey = survey;
        this.passwords = passwords;
        this.requirements = requirements;
        this.cancellation = cancellation;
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
        for (CertificateFile file : read.values()) {
            CertificateFile partner = file.certificates().isEmpty() ? partners.get(file.source()) : file;
            for (FoundKey key : file.keys()) {
                List<Cert> owners = key.publicPart()
                        .map(half -> byKey.getOrDefault(half.id(), List.of()))
                        .orElse(List.of());
                survey.add(new ScanResult.KeyNote(
                        file.source(),
                        key.publicPart().map(PublicKeyInfo::toString).orElse(null),
                        key.isEncrypted(),
                        owners.stream().map(Cert::sha256).toList()));
                key.lock()
                        .filter(why -> !passwords.isEmpty())
                        .ifPresent(why -> survey.skip(file.source(), why.messageAndHint()));
                judge(file, key, partner, owners, loneKeys.contains(file) && partner == null ? all : List.of());
            }
        }
        if (all.isEmpty()) {
            loneKeys.forEach(
                    file -> survey.skip(file.source(), file.nothingFound().messageAndHint()));
        }
    }

    /** A key that is named beside a single leaf is meant for it, whatever the two files are called. */
    private void judge(
            CertificateFile file,
            FoundKey key,
            @Nullable CertificateFile partner,
            List<Cert> owners,
            List<Cert> namedWith) {
        List<Cert> meant = partner != null
                ? partner.certificates()
                : namedWith.stream().filter(each -> !each.isAuthority()).count() == 1 || namedWith.size() == 1
                        ? namedWith
                        : List.of();
        Optional<Cert> leaf = meant.stream()
                .filter(each -> !each.isAuthority())
                .findFirst()
                .or(() -> meant.stream().findFirst());
        boolean forLeaf = file.certificates().isEmpty() && meant.stream().anyMatch(each -> !each.isAuthority());
        if (key.publicPart().isPresent()
                && meant.stream()
                        .filter(each -> !forLeaf || !each.isAuthority())
                        .noneMatch(key::belongsTo)) {
            // A bundle may hold any key among other things; a pair of files is about to be loaded as one.
            leaf.ifPresent(each -> survey.flag(
                    each,
                    KeyChecks.mismatch(
                            file.source(),
                            file.certificates().isEmpty() ? Finding.Severity.CRITICAL : Finding.Severity.WARNING)));
        }
        Path path = paths.get(file.source());
        if (path != null && !key.isEncrypted()) {
            try {
                PosixFileAttributes attributes = Files.readAttributes(path, PosixFileAttributes.class);
                KeyChecks.exposure(
                                file.source(),
                                PosixFilePermissions.toString(attributes.permissions()),
                                attributes.owner().getName().equals("root"),
                                path.endsWith("node.key"))
                        .ifPresent(finding -> (owners.isEmpty() ? leaf.stream() : owners.stream())
                                .forEach(each -> survey.flag(each, finding)));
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
                    cancellation.check();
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
            cancellation.check();
            try {
                paths.put(file.toString(), file);
                byte[] content = InputFiles.read(file);
                CertificateFile found = take(file.toString(), content);
                any |= !found.certificates().isEmpty();
                // What a failed renewal leaves. A request, a revocation list or parameters have a block of their own.
                if (isNamedAsCertificate(file)
                        && found.certificates().isEmpty()
                        && found.keys().isEmpty()
                        && found.problems().isEmpty()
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
        CertificateFile file = CertificateFile.read(content, name, passwords);
        read.put(name, file);
        Sighting where = survey.at("", Sighting.How.FILE, name);
        survey.see(file.certificates(), where);
        file.problems().forEach(problem -> survey.skip(name, problem.messageAndHint()));
        ChainChecks.order(survey, file.certificates(), where);
        CertRequirements needed =
                requirements != null ? requirements : CertRequirements.ofFile(new File(name).getName());
        if (!needed.equals(CertRequirements.NONE)) {
            List<Cert> leaves = file.certificates().size() == 1
                            && file.certificates().get(0).isSelfIssued()
                            && requirements == null
                    ? file.certificates()
                    : file.certificates().stream()
                            .filter(each -> !each.isAuthority())
                            .toList();
            leaves.forEach(leaf -> survey.require(leaf, needed));
        }
        return file;
    }
}
