package dev.keyturn.cli.common;

import dev.keyturn.base.Cancellation;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/** Lets a rotation put things back before a signal ends the process. */
public final class ShutdownSignal {
    private final Cancellation cancellation = new Cancellation();
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private volatile boolean needed;

    /** From now on a signal waits for the command to finish. */
    public Cancellation arm() {
        needed = true;
        return cancellation;
    }

    /** Returns the cancellation without arming it, for work that calls {@link #arm} later. */
    public Cancellation cancellation() {
        return cancellation;
    }

    public void finished(int exitStatus) {
        status.complete(exitStatus);
    }

    /** A shutdown hook calls this to stop the work. It returns the status to exit with, if there was any work to stop. */
    public OptionalInt stopAndWait() {
        cancellation.cancel();
        return needed ? OptionalInt.of(status.join()) : OptionalInt.empty();
    }
}
