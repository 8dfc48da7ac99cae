package dev.keyturn.join.renewal;

import dev.keyturn.base.Cancellation;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A source is where a folder's certificate comes from. */
public sealed interface CertificateSource extends AutoCloseable permits ListenerSource, ConnectSource {
    /** A certificate that has been checked, and the writes that put it in place. */
    record Update(Cert leaf, Runnable install) {}

    /** Returns whether a new chain verifies now. It may start up to five minutes ahead, since the signer has another clock. */
    static boolean verifies(List<Cert> chain, List<Cert> roots, Instant now) {
        Instant start = chain.get(0).notBefore();
        boolean slightlyAhead = start.isAfter(now) && start.isBefore(now.plus(Duration.ofMinutes(5)));
        return new PathBuilder(chain, roots, slightlyAhead ? start : now)
                .of(chain.get(0))
                .trusted();
    }

    /** Tells its notes from those of another source in the same folder. */
    String name();

    Optional<Cert> current();

    /** Returns when it will ask for the next, or empty where that is not its own choice. */
    default Optional<Instant> due() {
        return Optional.empty();
    }

    /** Returns empty if the current one is to stay. */
    Optional<Update> fetch(boolean force, Cancellation cancellation);

    /** Returns when it is worth fetching again, and at least every few seconds. */
    void awaitChange(Cancellation cancellation);

    @Override
    default void close() {}
}
