package dev.keyturn.keeper;

import dev.keyturn.base.Cancellation;
import dev.keyturn.pki.Cert;
import java.time.Instant;
import java.util.Optional;

/** Where a folder's certificate comes from. */
public sealed interface Source extends AutoCloseable permits ListenerSource, ConnectSource {
    /** A certificate that has been checked, and the writes that put it in place. */
    record Update(Cert leaf, Runnable install) {}

    /** Tells its notes from those of another source in the same folder. */
    String name();

    Optional<Cert> current();

    /** When it will ask for the next; empty where that is not its own choice. */
    Optional<Instant> due();

    /** Empty if the current one is to stay. */
    Optional<Update> fetch(boolean force, Cancellation cancellation);

    /** Returns when it is worth fetching again, and at least every few seconds. */
    void awaitChange(Cancellation cancellation);

    @Override
    void close();
}
