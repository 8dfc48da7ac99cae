package dev.keyturn.host;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.InputLimit;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * Reads and replaces the files on this workstation that hold a secret. Java cannot see a POSIX access list, so they are changed by the same
 * script as a node's. Windows has no shell for it, and there Java does it.
 */
public record LocalFiles(WriteObserver writes, Host shell) {
    private static final boolean WINDOWS = File.separatorChar != '/';
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    LocalFiles(WriteObserver writes, Map<String, String> environment) {
        this(writes, new Hosts(environment, PATIENCE, null, writes).open(new HostLogin(null, false)));
    }

    /** Throws if the file exists and cannot be read. */
    public Host.Seen read(Path file) {
        if (!WINDOWS) {
            return shell.read(file.toAbsolutePath().toString());
        }
        Path folder = AtomicFiles.folderOf(file.toAbsolutePath());
        return new Host.Seen(
                file.toString(),
                Files.notExists(file) ? Optional.empty() : Optional.of(InputFiles.read(file, InputLimit.HOLDER)),
                "",
                Files.isWritable(folder) ? Optional.empty() : Optional.of("the folder " + folder + " is not writable"));
    }

    /** Replaces the file as {@link Host#replace} does. */
    public boolean replace(Host.Seen seen, byte[] content) {
        if (!WINDOWS) {
            return shell.replace(seen, content);
        }
        return writes.around("file " + seen.path(), () -> {
            try {
                AtomicFiles.write(Path.of(seen.path()), content);
                return true;
            } catch (IOException e) {
                throw new KeyturnException(
                        ErrorCode.FILE_UNWRITABLE,
                        "cannot write " + seen.path() + ": " + InputFiles.reason(e),
                        "check the permissions and free space of its folder",
                        e);
            }
        });
    }
}
