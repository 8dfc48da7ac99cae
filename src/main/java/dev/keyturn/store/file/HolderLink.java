package dev.keyturn.store.file;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A symbolic link beside a lock file, whose target names the process that holds the lease. POSIX drops a process's lock
 * when anything in that process closes the file, as a scan of the folder does. The link keeps others out all the same.
 */
record HolderLink(Path lockFile) {
    private static final Pattern PID = Pattern.compile("\\d{1,18}");
    private static final String THIS_PROCESS = nameOf(ProcessHandle.current());

    /** Returns false if another process holds the lease. The caller has just taken the system's lock. */
    boolean claim() throws IOException {
        // The key tells the lock file from one in a copy of the folder.
        String file =
                "@" + Files.readAttributes(lockFile, BasicFileAttributes.class).fileKey();
        try {
            if (Files.isSymbolicLink(link())) {
                if (isAnotherLivingProcess(Files.readSymbolicLink(link()).toString(), file)) {
                    return false;
                }
                remove();
            }
            Files.createSymbolicLink(link(), Path.of(THIS_PROCESS + file));
            return true;
        } catch (FileAlreadyExistsException | NoSuchFileException e) {
            // Another process has just come or gone, unless something else has the link's name.
            return !Files.isSymbolicLink(link()) && Files.exists(link());
        } catch (IOException | UnsupportedOperationException e) {
            // Where no link can be made, as on Windows or a full disk, the system's lock has to do.
            return true;
        }
    }

    void remove() throws IOException {
        Files.deleteIfExists(link());
    }

    private Path link() {
        return Path.of(lockFile + ".holder");
    }

    /** A process that has died, but whose parent has not noticed yet, has no command. */
    private static boolean isAnotherLivingProcess(String holder, String file) {
        Matcher pid = PID.matcher(holder);
        return pid.lookingAt()
                && ProcessHandle.of(Long.parseLong(pid.group()))
                        .filter(process -> !process.equals(ProcessHandle.current()))
                        .filter(process -> process.info().command().isPresent())
                        .filter(process -> holder.equals(nameOf(process) + file))
                        .isPresent();
    }

    /** The time of its start tells a process from a later one with the same ID. */
    private static String nameOf(ProcessHandle process) {
        return process.pid() + "-"
                + process.info().startInstant().orElse(Instant.EPOCH).toEpochMilli();
    }
}
