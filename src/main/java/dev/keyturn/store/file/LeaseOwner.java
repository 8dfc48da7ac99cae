package dev.keyturn.store.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.AtomicFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A note beside a lock file that names the process which holds its lease. POSIX drops a process's lock when anything in that
 * process closes the file, as a scan of the folder does. The note keeps others out all the same.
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
        if (isAnotherLivingProcess(read())) {
            return false;
        }
        try (FileChannel channel = AtomicFiles.openPrivate(
                note, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING, LinkOption.NOFOLLOW_LINKS)) {
            channel.write(UTF_8.encode(THIS_PROCESS + lockFileKey));
        } catch (IOException ignored) {
            // On a full disk, the system's lock has to do.
        }
        return true;
    }

    /** Leaves the note of a later owner, who has made the lock file anew. */
    void release() throws IOException {
        if (read().isEmpty() || read().equals(THIS_PROCESS + lockFileKey)) {
            Files.deleteIfExists(note);
        }
    }

    private String read() {
        try {
            return Files.readString(note);
        } catch (IOException e) {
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
