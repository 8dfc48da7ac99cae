package dev.keyturn.cluster.live;

import dev.keyturn.base.KeyturnException;
import java.util.Optional;
import java.util.function.Consumer;

/** Counts the calls that wait for the servers, and tells when the first begins and the last has ended. */
final class OutageNotifier {
    private Consumer<Optional<String>> listener = status -> {};
    private int waiting;

    synchronized void tell(Consumer<Optional<String>> next) {
        listener = next;
    }

    synchronized void begin(KeyturnException why) {
        if (waiting++ == 0) {
            listener.accept(Optional.of("Waiting for the servers: " + why.getMessage()));
        }
    }

    synchronized void end() {
        if (--waiting == 0) {
            listener.accept(Optional.empty());
        }
    }
}
