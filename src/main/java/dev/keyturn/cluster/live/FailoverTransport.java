package dev.keyturn.cluster.live;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulHttp;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import dev.keyturn.net.tls.ConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Sends each call to the address that last answered, then to the others, and waits out an election. */
final class FailoverTransport implements ConsulTransport {
    private static final Duration BETWEEN_ROUNDS = Duration.ofMillis(250);

    private final List<ConsulHttp> addresses;
    private final Duration patience;
    private final OutageNotifier outage;
    private volatile int preferred;

    FailoverTransport(List<ConsulHttp> addresses, Duration patience, OutageNotifier outage) {
        this.outage = outage;
        this.addresses = addresses;
        this.patience = patience;
    }

    /** Returns a transport that tries each of the same addresses only once. */
    FailoverTransport hurried() {
        FailoverTransport once = new FailoverTransport(addresses, Duration.ZERO, outage);
        once.preferred = preferred;
        return once;
    }

    ConsulHttp lastAnswering() {
        return addresses.get(preferred);
    }

    @Override
    public ConsulReply send(ConsulCall call) {
        Deadline deadline = Deadline.after(patience);
        boolean waiting = false;
        try {
            while (true) {
                List<KeyturnException> failures = new ArrayList<>();
                Optional<ConsulReply> reply = tryEach(call, failures);
                if (reply.isPresent()) {
                    return reply.get();
                }
                if (deadline.hasPassed() || failures.stream().noneMatch(FailoverTransport::mayPass)) {
                    throw mostTelling(failures);
                }
                if (!waiting) {
                    waiting = true;
                    outage.begin(mostTelling(failures));
                }
                Cancellation.never().pause(BETWEEN_ROUNDS);
            }
        } finally {
            if (waiting) {
                outage.end();
            }
        }
    }

    private Optional<ConsulReply> tryEach(ConsulCall call, List<KeyturnException> failures) {
        int first = preferred;
        for (int offset = 0; offset < addresses.size(); offset++) {
            int index = (first + offset) % addresses.size();
            try {
                ConsulReply reply = addresses.get(index).send(call);
                preferred = index;
                return Optional.of(reply);
            } catch (ConnectionException e) {
                failures.add(e);
            } catch (ConsulException refusal) {
                KeyturnException e = addresses.get(index).behind(call, refusal);
                if (e instanceof ConsulException answer && !answer.isPassing()) {
                    preferred = index;
                    throw e;
                }
                failures.add(e);
            }
        }
        return Optional.empty();
    }

    /** A bad certificate at one address says more than silence at another. */
    static KeyturnException mostTelling(Collection<KeyturnException> failures) {
        return failures.stream()
                .filter(failure -> failure.code() != ErrorCode.UNREACHABLE)
                .findFirst()
                .orElse(failures.iterator().next());
    }

    private static boolean mayPass(KeyturnException failure) {
        return failure instanceof ConsulException
                || failure.code() == ErrorCode.UNREACHABLE
                || failure.code() == ErrorCode.HOST_UNREACHABLE;
    }
}
