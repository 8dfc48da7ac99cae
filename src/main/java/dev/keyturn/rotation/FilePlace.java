package dev.keyturn.rotation;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.hosts.Host;
import dev.keyturn.hosts.LocalFiles;
import dev.keyturn.preferences.Lease;
import dev.keyturn.tokens.SecretContent;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/** A file on this workstation. */
final class FilePlace extends ContentPlace {
    private final Surroundings around;
    private final LocalFiles files;
    private final Path file;

    FilePlace(Surroundings around, Path file) {
        super(file.toString(), ErrorCode.FILE_MISSING, ErrorCode.FILE_LACKS_SECRET);
        this.around = around;
        this.files = around.workstation().files();
        this.file = file;
    }

    @Override
    public void check(WholeToken outgoing, Secret incoming, Findings findings) {
        Host.Seen seen;
        try {
            seen = files.read(file);
        } catch (KeyturnException e) {
            findings.block(ErrorCode.FILE_UNUSABLE, e.getMessage(), e.hint());
            return;
        }
        checkContent(seen.content(), outgoing.secret(), incoming, findings);
        findings.inServerConfiguration = seen.content()
                .filter(bytes -> new SecretContent(bytes).namesAsInitialManagement(outgoing.secret()))
                .isPresent();
        seen.obstacle()
                .ifPresent(obstacle -> findings.block(
                        ErrorCode.FILE_UNUSABLE,
                        file + " cannot be written: " + obstacle,
                        "mend that, or place the secret through a run or manual holder"));
    }

    @Override
    Optional<byte[]> read() {
        return files.read(file).content();
    }

    @Override
    boolean update(Function<Optional<byte[]>, Optional<byte[]>> change) {
        try (Lease lock = lock(around, "")) {
            Host.Seen seen = files.read(file);
            return change.apply(seen.content())
                    .map(content -> files.replace(seen, content))
                    .orElse(true);
        }
    }

    /** Two rotations may change different tokens in one file. */
    static Lease lock(Surroundings around, String machine) {
        return Lease.acquire(
                        around.preferences().folder().lockFile("files" + machine),
                        around.pace().patience())
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.FILE_BUSY, "another Keyturn is still writing a file", "try again"));
    }
}
