package dev.keyturn.procedure;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.preferences.Lease;
import dev.keyturn.preferences.StateFolder;
import java.time.Duration;
import java.util.Optional;

/** Sees to it that a procedure has one driver at a time, in whichever process. */
public final class Drivers {
    // Long enough to outlast somebody's look at whether it is driven, which takes the lease for an instant.
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final StateFolder folder;

    public Drivers(StateFolder folder) {
        this.folder = folder;
    }

    public Lease claim(String id) {
        return Lease.acquire(folder.lockFile("driver-" + id), PATIENCE)
                .orElseThrow(() -> new KeyturnException(
                        "already-driven",
                        "rotation " + id + " is being driven by another Keyturn",
                        "wait until it ends, or stop it there"));
    }

    public boolean isDriven(String id) {
        Optional<Lease> lease = Lease.acquire(folder.lockFile("driver-" + id), Duration.ofMillis(30));
        lease.ifPresent(Lease::close);
        return lease.isEmpty();
    }
}
