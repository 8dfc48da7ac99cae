package dev.keyturn.net.message;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Futures;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.http.HttpClientFactory;
import dev.keyturn.net.http.HttpPeer;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.net.tls.PeerCheck;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.Keys;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** Calls a {@link MessageServer}, all within one deadline. */
public final class MessageClient implements AutoCloseable {
    private static final int LARGEST_REPLY = 4 << 20;
    private static final Duration PAUSE = Duration.ofMillis(400);

    private final Endpoint address;
    private final Deadline deadline;
    private final Cancellation cancellation;
    private final HttpClientFactory dialer;

    public MessageClient(Endpoint address, @Nullable CertifiedKey own, Deadline deadline, Cancellation cancellation) {
        this.address = address;
        this.deadline = deadline;
        this.cancellation = cancellation;
        this.dialer = new HttpClientFactory(own, MessageServer.CONNECTION_TIME.plusSeconds(2));
    }

    /** Nothing is sent unless the server's key has this digest. */
    public Message post(String path, Message message, String pin, Supplier<KeyturnException> otherwise) {
        return post(path, message, key -> {
            if (!key.equals(pin)) {
                throw otherwise.get();
            }
        });
    }

    /** Nothing is sent unless the check accepts the digest of the server's key. */
    public Message post(String path, Message message, Consumer<String> keyCheck) {
        // On a thread of its own, because nothing can interrupt the lookup of a name.
        CompletableFuture<HttpPeer.Reply> call = Futures.start("call", () -> {
            PeerCheck check = chain -> keyCheck.accept(Keys.digest(chain.get(0).getPublicKey()));
            HttpPeer peer = dialer.peer(address, null, check, null);
            Request.Builder request =
                    new Request.Builder().url(peer.url().encodedPath(path).build());
            return peer.send(request.post(RequestBody.create(message.encode())).build(), LARGEST_REPLY);
        });
        if (!cancellation.waitUntil(deadline.remaining(), call::isDone)) {
            throw ConnectionException.unreachable(
                    address.authority() + " did not answer", "check the address, and any firewall on the way", null);
        }
        try {
            HttpPeer.Reply reply = Futures.join(call);
            if (reply.status() != 200) {
                throw RejectionException.of(address, reply.status(), reply.body());
            }
            return Message.parse(reply.body());
        } catch (BadInputException e) {
            throw RejectionException.of(address, 200, new byte[0]);
        }
    }

    /**
     * Repeats an exchange while it fails in a way that may pass, and tells each new reason.
     *
     * @param overdue words the failure at the deadline, given the most telling one so far
     */
    public <T> T persist(
            Supplier<T> exchange,
            Predicate<KeyturnException> passing,
            Consumer<String> progress,
            UnaryOperator<KeyturnException> overdue) {
        KeyturnException telling = null;
        Set<String> told = new HashSet<>();
        while (true) {
            try {
                return exchange.get();
            } catch (KeyturnException e) {
                cancellation.check();
                if (!passing.test(e)) {
                    throw e;
                }
                if (telling == null
                        || (!deadline.hasPassed()
                                && (e instanceof RejectionException || !(telling instanceof RejectionException)))) {
                    telling = e;
                }
                if (deadline.remaining().compareTo(PAUSE) <= 0) {
                    throw overdue.apply(telling);
                }
                if (told.add(e.getMessage())) {
                    progress.accept("Still trying: " + e.getMessage() + ".");
                }
                cancellation.pause(PAUSE);
            }
        }
    }

    @Override
    public void close() {
        dialer.close();
    }
}
