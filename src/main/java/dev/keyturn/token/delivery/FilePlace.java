package dev.keyturn.token.delivery;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.host.Host;
import dev.keyturn.host.LocalFiles;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.token.holder.SecretContent;
import dev.keyturn.token.journal.RotationContext;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/** A file on this workstation. */
final class FilePlace extends ContentPlace {
    private final RotationContext around;
    private final LocalFiles files;
    private final Path file;

    FilePlace(RotationContext around, Path file) {
        super(file.toString(), ErrorCode.FILE_MISSING, ErrorCode.FILE_LACKS_SECRET);
        this.around = around;
        this.files = around.workstation().files();
        this.file = file;
    }

    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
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
                        "fix that, or place the secret through a run or manual holder"));
    }

    @Override
    Optional<byte[]> read() {
        return files.read(file).content();
    }

    @Override
    boolean update(Function<Optional<byte[]>, Optional<byte[]>> change) {
        try (FileLease lock = lock(around, "")) {
            Host.Seen seen = files.read(file);
            return change.apply(seen.content())
                    .map(content -> files.replace(seen, content))
                    .orElse(true);
        }
    }

    /** Two rotations may change different tokens in one file. */
    static FileLease lock(RotationContext around, String machine) {
        return FileLease.acquire(
                        around.preferences().folder().lockFile("files" + machine),
                        around.pace().patience())
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.FILE_BUSY, "another Keyturn is still writing a file", "try again"));
    }
}
