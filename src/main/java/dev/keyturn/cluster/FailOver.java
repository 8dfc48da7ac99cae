package dev.keyturn.cluster;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.consul.ConsulCall;
import dev.keyturn.consul.ConsulException;
import dev.keyturn.consul.ConsulHttp;
import dev.keyturn.consul.ConsulReply;
import dev.keyturn.consul.ConsulTransport;
import dev.keyturn.hosts.Host;
import dev.keyturn.net.ConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Sends each call to the address that last answered, then to the others, and waits out an election. */
final class FailOver implements ConsulTransport {
    private static final Duration BETWEEN_ROUNDS = Duration.ofMillis(250);

    private final List<ConsulHttp> addresses;
    private final Duration patience;
    private volatile int preferred;

    FailOver(List<ConsulHttp> addresses, Duration patience) {
        this.addresses = addresses;
        this.patience = patience;
    }

    /** The same addresses, each tried once. */
    FailOver hurried() {
        FailOver once = new FailOver(addresses, Duration.ZERO);
        once.preferred = preferred;
        return once;
    }

    ConsulHttp lastAnswering() {
        return addresses.get(preferred);
    }

    @Override
    public ConsulReply send(ConsulCall call) {
        Deadline deadline = Deadline.after(patience);
        while (true) {
            List<KeyturnException> failures = new ArrayList<>();
            int first = preferred;
            for (int offset = 0; offset < addresses.size(); offset++) {
                int index = (first + offset) % addresses.size();
                try {
                    ConsulReply reply = addresses.get(index).send(call);
                    preferred = index;
                    return reply;
                } catch (ConnectionException e) {
                    failures.add(e);
                } catch (ConsulException e) {
                    if (!e.isPassing()) {
                        preferred = index;
                        throw e;
                    }
                    failures.add(e);
                }
            }
            if (deadline.hasPassed() || failures.stream().noneMatch(FailOver::mayPass)) {
                throw mostTelling(failures);
            }
            Cancellation.never().pause(BETWEEN_ROUNDS);
        }
    }

    /** A bad certificate at one address says more than silence at another. */
    static KeyturnException mostTelling(List<KeyturnException> failures) {
        return failures.stream()
                .filter(failure -> !failure.code().equals(ConnectionException.UNREACHABLE))
                .findFirst()
                .orElse(failures.get(0));
    }

    private static boolean mayPass(KeyturnException failure) {
        return failure instanceof ConsulException
                || failure.code().equals(ConnectionException.UNREACHABLE)
                || failure.code().equals(Host.UNREACHABLE);
    }
}
