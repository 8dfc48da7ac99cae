package dev.keyturn.net.message;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Threads;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.tls.IdentityKeyManager;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.Keys;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.X509TrustManager;
import org.apache.hc.core5.io.Closer;

/**
 * An HTTPS port for strangers: one POST of a {@link Message} on each connection, bounded in size and in time. The JDK's own
 * server can bound time only for the whole process.
 */
public final class MessageServer implements AutoCloseable {
    private static final int LARGEST_REQUEST = 64 * 1024;
    static final Duration CONNECTION_TIME = Duration.ofSeconds(10);

    private static final int MOST_CONNECTIONS = 256;
    private static final Duration LAST_REPLIES = Duration.ofSeconds(3);
    private static final Logger LOG = Logger.getLogger(MessageServer.class.getName());

    private final ServerSocket port;
    private final SSLSocketFactory tls;
    private final boolean withClientKeys;
    private final Map<String, Function<Call, Message>> routes;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Threads.named("listener-timer"));
    private final Queue<Socket> waiting = new ConcurrentLinkedQueue<>();
    private final Set<Socket> answering = ConcurrentHashMap.newKeySet();

    /**
     * One request.
     *
     * @param clientKey the digest of the TLS key that the caller proved to have, or empty
     */
    public record Call(Message message, String from, String clientKey) {}

    /**
     * Listens until it is closed.
     *
     * @param withClientKeys demands a client certificate, and takes any
     * @param routes by path. Each may throw a {@link RejectionException}
     */
    public MessageServer(
            Endpoint address,
            CertifiedKey identity,
            boolean withClientKeys,
            Map<String, Function<Call, Message>> routes) {
        this.withClientKeys = withClientKeys;
        this.routes = Map.copyOf(routes);
        this.tls = new IdentityKeyManager(identity).context(new AnyClient()).getSocketFactory();
        try {
            port = new ServerSocket(address.port(), MOST_CONNECTIONS, InetAddress.getByName(address.host()));
        } catch (IOException e) {
            throw new KeyturnException(
                    ErrorCode.CANNOT_LISTEN,
                    "cannot listen on " + address.authority() + ": " + InputFiles.reason(e),
                    "choose an address of this machine, and a port that nothing else uses",
                    e);
        }
        Threads.start("listener", this::accept);
    }

    /** Returns whether the host is one of this machine's own addresses. It may be looked up. */
    public static boolean isLocal(String host) {
        try {
            InetAddress address = InetAddress.getByName(host);
            return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
        } catch (IOException e) {
            return false;
        }
    }

    public static boolean leadsToLoopback(String host) {
        try {
            return InetAddress.getByName(host).isLoopbackAddress();
        } catch (IOException e) {
            return false;
        }
    }

    /** Returns this machine's address on the way to a host. Nothing is sent there. */
    public static Optional<String> addressToward(Endpoint peer) {
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.connect(new InetSocketAddress(InetAddress.getByName(peer.host()), peer.port()));
            return Optional.of(socket.getLocalAddress())
                    .filter(own -> !own.isAnyLocalAddress())
                    .map(own -> own.getHostAddress().replaceFirst("%.*", ""));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private void accept() {
        while (!port.isClosed()) {
            try {
                Socket socket = port.accept();
                // The one that has stalled longest makes room, so that stalling keeps nobody out.
                if (waiting.size() + answering.size() >= MOST_CONNECTIONS) {
                    Closer.closeQuietly(requireNonNullElse(waiting.poll(), socket));
                }
                waiting.add(socket);
                Threads.start("listener-connection", () -> converse(socket));
            } catch (IOException e) {
                LOG.log(Level.FINE, "no connection was accepted", e);
                Cancellation.never().pause(Duration.ofMillis(50));
            }
        }
    }

    private void converse(Socket socket) {
        try (socket) {
            Future<?> limit = timer.schedule(
                    () -> Closer.closeQuietly(socket), CONNECTION_TIME.toMillis(), TimeUnit.MILLISECONDS);
            socket.setTcpNoDelay(true);
            SSLSocket secure = (SSLSocket) tls.createSocket(socket, null, true);
            secure.setNeedClientAuth(withClientKeys);
            ServerExchange exchange = new ServerExchange(secure);
            try {
                Function<Call, Message> route = routes.get(exchange.readPath());
                if (route == null) {
                    throw new RejectionException(
                            404,
                            ErrorCode.UNKNOWN_ROUTE,
                            "this listener has no such route",
                            "check the address, and that both sides run the same Keyturn");
                }
                Message message = exchange.readMessage(LARGEST_REQUEST);
                answering.add(socket);
                waiting.remove(socket);
                Call call = new Call(message, socket.getInetAddress().getHostAddress(), clientKey(secure));
                exchange.reply(200, route.apply(call).encode());
            } catch (RuntimeException e) {
                RejectionException rejection = explain(e);
                exchange.reply(rejection.status(), rejection.body());
            }
            exchange.finish();
            limit.cancel(false);
        } catch (IOException | RejectedExecutionException e) {
            LOG.log(Level.FINE, "a connection ended early", e);
        } finally {
            waiting.remove(socket);
            answering.remove(socket);
        }
    }

    private String clientKey(SSLSocket socket) throws IOException {
        return withClientKeys
                ? Keys.digest(socket.getSession().getPeerCertificates()[0].getPublicKey())
                : "";
    }

    /** A failure's hint is for the administrator, and may quote what a command printed. */
    private static RejectionException explain(RuntimeException thrown) {
        if (thrown instanceof RejectionException rejection) {
            return rejection;
        }
        if (thrown instanceof BadInputException bad) {
            return new RejectionException(RejectionException.MALFORMED, bad.code(), bad.getMessage(), bad.hint());
        }
        LOG.log(Level.WARNING, "a request failed", thrown);
        return thrown instanceof KeyturnException failure
                ? RejectionException.failed(failure.code(), "at the listener, " + failure.getMessage())
                : RejectionException.failed(ErrorCode.INTERNAL_ERROR, "the listener had an internal error");
    }

    /** Requests that are being answered get a moment to finish. */
    @Override
    public void close() {
        Closer.closeQuietly(port);
        waiting.forEach(Closer::closeQuietly);
        Cancellation.never().waitUntil(LAST_REPLIES, answering::isEmpty);
        Stream.concat(waiting.stream(), answering.stream()).forEach(Closer::closeQuietly);
        timer.shutdownNow();
    }

    /** A client's certificate vouches for nothing here. It shows which key the client has, and the routes bind that. */
    private static final class AnyClient implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            throw new CertificateException("this side only listens");
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
