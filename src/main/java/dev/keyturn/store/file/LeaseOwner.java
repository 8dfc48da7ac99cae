package dev.keyturn.store.file;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A note beside a lock file that names the process which holds its lease. POSIX drops a process's lock when anything in that
 * process closes the file, as a scan of the folder does. The note keeps others out all the same. It is a symbolic link,
 * which is made and filled in one step.
 */
record LeaseOwner(Path note, String lockFileKey) {
    private static final String THIS_PROCESS = nameOf(ProcessHandle.current());
    private static final Pattern PID = Pattern.compile("\\d{1,18}");

    /** The key tells the lock file from one in a copy of the folder. */
    static LeaseOwner of(Path lockFile) throws IOException {
        return new LeaseOwner(
                Path.of(lockFile + ".owner"),
                "" + Files.readAttributes(lockFile, BasicFileAttributes.class).fileKey());
    }

    /** Returns false if another process holds the lease. The caller has just taken the system's lock. */
    boolean claim() {
        try {
            if (Files.isSymbolicLink(note)) {
                if (isAnotherLivingProcess(Files.readSymbolicLink(note).toString())) {
                    return false;
                }
                Files.deleteIfExists(note);
            }
            Files.createSymbolicLink(note, Path.of(THIS_PROCESS + lockFileKey));
            return true;
        } catch (FileAlreadyExistsException | NoSuchFileException e) {
            // Another process has just come or gone, unless something else has the link's name.
            return Files.isRegularFile(note, LinkOption.NOFOLLOW_LINKS)
                    || Files.isDirectory(note, LinkOption.NOFOLLOW_LINKS);
        } catch (IOException | UnsupportedOperationException e) {
            // Where no link can be made, as on Windows or a full disk, the system's lock has to do.
            return true;
        }
    }

    /** Leaves the note of a later owner, who has made the lock file anew. */
    void release() throws IOException {
        if (read().equals(THIS_PROCESS + lockFileKey)) {
            Files.deleteIfExists(note);
        }
    }

    private String read() {
        try {
            return Files.readSymbolicLink(note).toString();
        } catch (IOException | UnsupportedOperationException e) {
            return "";
        }
    }

    /** A process that has died, but whose parent has not noticed yet, has no command. */
    private boolean isAnotherLivingProcess(String owner) {
        Matcher pid = PID.matcher(owner);
        return pid.lookingAt()
                && ProcessHandle.of(Long.parseLong(pid.group()))
                        .filter(process -> !process.equals(ProcessHandle.current()))
                        .filter(process -> process.info().command().isPresent())
                        .filter(process -> owner.equals(nameOf(process) + lockFileKey))
                        .isPresent();
    }

    /** The time of its start tells a process from a later one with the same ID. */
    private static String nameOf(ProcessHandle process) {
        return process.pid() + " " + process.info().startInstant().orElse(Instant.EPOCH) + " ";
    }
}
