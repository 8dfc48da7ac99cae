package dev.keyturn.join.renewal;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.join.node.NodeFolder;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A folder of files that belong together, behind a symbolic link that is switched in one step. The one before stays, for whoever is reading it. */
record VersionedFolder(OutputFolder folder, String link, WriteObserver writes) {
    static final String CERTIFICATE = "cert.pem";

    void requireOwn() {
        if (folder.has(link) && target().isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.OPERATOR_PROVIDED,
                    folder.file(link) + " was not made by Keyturn, and is never replaced automatically",
                    "choose another folder, or move it away");
        }
    }

    Optional<Cert> leaf() {
        return read(CERTIFICATE)
                .flatMap(bytes -> CertificateFile.read(bytes, CERTIFICATE).certificates().stream()
                        .findFirst());
    }

    boolean holds(Map<String, Secret> files) {
        return files.entrySet().stream()
                .allMatch(file -> read(file.getKey())
                        .filter(bytes -> Arrays.equals(bytes, file.getValue().utf8()))
                        .isPresent());
    }

    void switchTo(Map<String, Secret> files) {
        requireOwn();
        Optional<Path> before = target();
        if (before.isPresent()
                && read(CERTIFICATE)
                        .filter(bytes -> !before.get().getFileName().toString().startsWith(stamp(bytes)))
                        .isPresent()) {
            throw new KeyturnException(
                    ErrorCode.OPERATOR_PROVIDED,
                    folder.file(link).resolve(CERTIFICATE) + " has been replaced by somebody else, and stays",
                    "remove " + folder.file(link) + " to have it renewed again");
        }
        Path next = home().resolve(stamp(requireNonNull(files.get(CERTIFICATE)).utf8()) + "-"
                + UUID.randomUUID().toString().substring(0, 8));
        OutputFolder generation = new OutputFolder(folder.path().resolve(next));
        folder.create(home().toString());
        writes.around("folder " + generation, () -> {
            files.forEach((name, content) -> generation.write(name, content.utf8()));
            return true;
        });
        writes.before("link " + folder.file(link));
        try {
            AtomicFiles.link(folder.file(link), next);
            writes.after("link " + folder.file(link));
            try (Stream<Path> all = Files.list(folder.path().resolve(home()))) {
                all.filter(each -> !each.endsWith(next)
                                && before.filter(each::endsWith).isEmpty())
                        .map(OutputFolder::new)
                        .forEach(old -> {
                            old.names("").forEach(old::delete);
                            old.delete("");
                        });
            }
        } catch (IOException e) {
            throw new KeyturnException(
                    ErrorCode.FILE_UNWRITABLE,
                    "cannot switch " + folder.file(link) + ": " + InputFiles.reason(e),
                    "check the folder's permissions, and that it can hold symbolic links",
                    e);
        }
    }

    private Path home() {
        return Path.of(NodeFolder.NOTES, "connect-" + link);
    }

    private Optional<Path> target() {
        try {
            return Optional.of(Files.readSymbolicLink(folder.file(link)))
                    .filter(target -> home().equals(target.getParent()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private Optional<byte[]> read(String name) {
        try {
            return Optional.of(Files.readAllBytes(folder.file(link).resolve(name)));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static String stamp(byte[] certificate) {
        return Certificates.sha256(certificate).substring(0, 16);
    }
}
