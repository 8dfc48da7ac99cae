package dev.keyturn.rotation;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.hosts.Workstation;
import dev.keyturn.preferences.Lease;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.tokens.SecretContent;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/** A file on this workstation. */
final class FilePlace extends ContentPlace {
    private final Surroundings around;
    private final Workstation workstation;
    private final Path file;

    FilePlace(Surroundings around, Path file) {
        super(file.toString(), Blocker.Code.FILE_MISSING, Blocker.Code.FILE_LACKS_SECRET);
        this.around = around;
        this.workstation = around.workstation();
        this.file = file;
    }

    @Override
    public void check(WholeToken outgoing, Secret incoming, Findings findings) {
        try {
            Optional<byte[]> content = read();
            checkContent(content, outgoing.secret(), incoming, findings);
            findings.inServerConfiguration = content.filter(
                            bytes -> new SecretContent(bytes).namesAsInitialManagement(outgoing.secret()))
                    .isPresent();
        } catch (BadInputException e) {
            findings.block(Blocker.Code.FILE_UNUSABLE, e.getMessage(), e.hint());
            return;
        }
        workstation
                .obstacleToWriting(file)
                .ifPresent(obstacle -> findings.block(
                        Blocker.Code.FILE_UNUSABLE,
                        file + " cannot be written: " + obstacle,
                        "mend that, or place the secret through a run or manual holder"));
        if (workstation.hasOtherNames(file)) {
            findings.warn(file + " has other hard links. They keep the old secret.");
        }
    }

    @Override
    Optional<byte[]> read() {
        return workstation.read(file);
    }

    @Override
    boolean update(Function<Optional<byte[]>, Optional<byte[]>> change) {
        try (Lease lock = lock(around, "")) {
            workstation.removeDraft(file);
            change.apply(read()).ifPresent(content -> workstation.write(file, content));
            return true;
        }
    }

    /** Two rotations may change different tokens in one file. */
    static Lease lock(Surroundings around, String machine) {
        return Lease.acquire(
                        around.preferences().folder().lockFile("files" + machine),
                        around.pace().patience())
                .orElseThrow(() ->
                        new KeyturnException("file-busy", "another Keyturn is still writing a file", "try again"));
    }
}
