package dev.keyturn.procedure;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.store.file.StateFolder;
import java.time.Duration;
import java.util.Optional;

/** Sees to it that a procedure has one driver at a time, in whichever process. */
record ProcedureLocks(StateFolder folder) {
    // Long enough to outlast somebody's look at whether it is driven, which takes the lease for an instant.
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    FileLease claim(String id) {
        return claim(
                new Procedure.SharedLock("driver-" + id, "rotation " + id + " is being driven by another Keyturn"));
    }

    FileLease claim(Procedure.SharedLock lock) {
        return claim(lock, PATIENCE);
    }

    FileLease claim(Procedure.SharedLock lock, Duration patience) {
        return FileLease.acquire(folder.lockFile(lock.name()), patience)
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.ALREADY_DRIVEN, lock.refusal(), "wait until it ends, or stop it there"));
    }

    boolean isDriven(String id) {
        Optional<FileLease> lease = FileLease.acquire(folder.lockFile("driver-" + id), Duration.ofMillis(30));
        lease.ifPresent(FileLease::close);
        return lease.isEmpty();
    }
}
