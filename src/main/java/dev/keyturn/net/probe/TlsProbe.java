package dev.keyturn.net.probe;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Threads;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.TlsEndpoint.Preamble;
import dev.keyturn.net.Tunnel;
import dev.keyturn.net.tls.CheckingTrustManager;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.net.tls.IdentityKeyManager;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.x509.HostNames;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.hc.core5.io.Closer;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.TlsFatalAlertReceived;

/** Asks ports for their certificates. It is safe for many threads. */
public record TlsProbe(Duration timeout, Cancellation cancellation) {
    /** Many probes run at once, because a port that never answers holds its thread for the whole timeout. */
    public static final int WIDTH = 128;

    private static final int GLANCE_MILLIS = 100;
    private static final int VERDICT_MILLIS = 1500;
    private static final byte CONSUL_RPC_TLS = 3;
    private static final byte[] POSTGRES_SSL_REQUEST = {0, 0, 0, 8, 4, (byte) 0xd2, 0x16, 0x2f};

    /** Gives the handshake up as soon as the port has shown its certificates. */
    public Handshake certificates(TlsEndpoint listener) {
        return probe(listener, false);
    }

    /** Goes on until the port has said whose client certificates it accepts. */
    public Handshake certificatesAndTrust(TlsEndpoint listener) {
        return probe(listener, true);
    }

    /** Returns whether the port lets a client with this certificate in. It is sent nothing else, so it need not be verified. */
    public boolean admits(TlsEndpoint listener, CertifiedKey identity) {
        IdentityKeyManager keys = new IdentityKeyManager(identity);
        try (Socket socket = connect(listener, addressesOf(listener), new Patience())) {
            socket.setSoTimeout((int) timeout.toMillis());
            greet(listener.preamble(), socket.getInputStream(), socket.getOutputStream());
            SSLSocket tls = (SSLSocket) keys.context(new CheckingTrustManager(chain -> {}))
                    .getSocketFactory()
                    .createSocket(socket, listener.host(), listener.port(), true);
            if (listener.preamble() == Preamble.NONE) {
                SSLParameters parameters = tls.getSSLParameters();
                parameters.setApplicationProtocols(new String[] {"h2", "http/1.1"});
                tls.setSSLParameters(parameters);
            }
            tls.startHandshake();
            return !keys.wasRequested() || !tls.getSession().getProtocol().equals("TLSv1.3") || outlastsVerdict(tls);
        } catch (IOException e) {
            if (keys.wasRequested() && !(e instanceof InterruptedIOException)) {
                return false;
            }
            throw failure(listener, e);
        }
    }

    /** In TLS 1.3 a refusal comes after the client has finished, and an admission may be silent. */
    private static boolean outlastsVerdict(SSLSocket tls) throws IOException {
        tls.setSoTimeout(VERDICT_MILLIS);
        try {
            return tls.getInputStream().read() >= 0;
        } catch (SocketTimeoutException e) {
            return true;
        }
    }

    /** Returns the addresses that the name has here, or none if it has none. */
    public static List<InetAddress> addressesOf(String host) {
        return Attempt.of(() -> List.of(new TlsProbe(Duration.ofSeconds(5), Cancellation.never()).resolve(host)))
                .orElse(List.of());
    }

    /** The far end of a tunnel looks the name up. */
    private InetAddress[] addressesOf(TlsEndpoint listener) {
        return listener.tunnel() == null
                ? resolve(listener.host())
                : new InetAddress[] {InetAddress.getLoopbackAddress()};
    }

    private Handshake probe(TlsEndpoint listener, boolean withTrust) {
        cancellation.check();
        InetAddress[] addresses = addressesOf(listener);
        List<Preamble> preambles = listener.preamble() == Preamble.ANY
                ? List.of(Preamble.NONE, Preamble.CONSUL_RPC, Preamble.POSTGRES)
                : List.of(listener.preamble());
        Patience patience = new Patience();
        IOException first = null;
        for (Preamble preamble : preambles) {
            try (Socket socket = connect(listener, addresses, patience)) {
                InputStream in = patience.reading(socket);
                greet(preamble, in, socket.getOutputStream());
                String name = listener.serverName() == null ? listener.host() : listener.serverName();
                return new ProbeTlsClient(HostNames.address(name).isPresent() ? null : name, withTrust)
                        .shakeHands(in, socket.getOutputStream());
            } catch (IOException e) {
                cancellation.check();
                first = first == null ? e : first;
                if (patience.isSpent() || e instanceof TlsFatalAlertReceived) {
                    break;
                }
            }
        }
        throw failure(listener, requireNonNull(first));
    }

    /** The time spent waiting for one port. Time spent computing does not count, so a busy machine fails no healthy port. */
    private final class Patience {
        private long left = timeout.toNanos();

        boolean isSpent() {
            return left <= 0;
        }

        int millis() {
            return (int) Math.max(1, TimeUnit.NANOSECONDS.toMillis(left));
        }

        InputStream reading(Socket socket) throws IOException {
            return new BufferedInputStream(new FilterInputStream(socket.getInputStream()) {
                @Override
                public int read(byte[] buffer, int offset, int length) throws IOException {
                    while (true) {
                        socket.setSoTimeout(Math.min(GLANCE_MILLIS, millis()));
                        long start = System.nanoTime();
                        try {
                            int count = in.read(buffer, offset, length);
                            // A port that drips bytes runs out of time too.
                            if (left < -timeout.toNanos()) {
                                throw new SocketTimeoutException();
                            }
                            return count;
                        } catch (SocketTimeoutException e) {
                            if (left <= System.nanoTime() - start || cancellation.isCancelled()) {
                                throw e;
                            }
                        } finally {
                            left -= System.nanoTime() - start;
                        }
                    }
                }
            });
        }
    }

    private Socket connect(TlsEndpoint listener, InetAddress[] addresses, Patience patience) {
        Tunnel tunnel = listener.tunnel();
        IOException failure = null;
        for (int i = 0; i < addresses.length; i++) {
            Socket socket = tunnel == null ? new Socket(Proxy.NO_PROXY) : tunnel.socket(listener.address());
            long start = System.nanoTime();
            try {
                socket.setTcpNoDelay(true);
                socket.connect(
                        new InetSocketAddress(addresses[i], listener.port()),
                        Math.max(1, patience.millis() / (addresses.length - i)));
                return socket;
            } catch (IOException e) {
                failure = e;
                Closer.closeQuietly(socket);
            } finally {
                patience.left -= System.nanoTime() - start;
            }
        }
        if (requireNonNull(failure) instanceof InterruptedIOException
                || failure.getCause() instanceof ConnectionException) {
            throw failure(listener, failure);
        }
        throw ConnectionException.unreachable(
                "cannot connect to " + listener, "check that it runs, and listens on that address and port", failure);
    }

    private static void greet(Preamble preamble, InputStream in, OutputStream out) throws IOException {
        if (preamble == Preamble.CONSUL_RPC) {
            out.write(CONSUL_RPC_TLS);
        } else if (preamble == Preamble.POSTGRES) {
            out.write(POSTGRES_SSL_REQUEST);
            if (in.read() != 'S') {
                throw new IOException("TLS was declined");
            }
        }
    }

    /** The resolver has no timeout of its own that could be set. */
    private InetAddress[] resolve(String host) {
        Optional<InetAddress> literal = HostNames.address(host);
        if (literal.isPresent()) {
            return new InetAddress[] {literal.get()};
        }
        FutureTask<InetAddress[]> lookup = new FutureTask<>(() -> InetAddress.getAllByName(host));
        Threads.start("lookup", lookup);
        try {
            return lookup.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw ConnectionException.unresolved(host, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ConnectionException.unreachable("looking up " + host + " was interrupted", "", e);
        }
    }

    private ConnectionException failure(TlsEndpoint listener, IOException cause) {
        if (cause.getCause() instanceof ConnectionException named) {
            return named;
        }
        if (cause instanceof InterruptedIOException) {
            return ConnectionException.timedOut(listener.toString(), timeout, cause);
        }
        if (cause instanceof TlsFatalAlertReceived alert) {
            return new ConnectionException(
                    ErrorCode.HANDSHAKE_FAILED,
                    listener + " ended the handshake with " + AlertDescription.getName(alert.getAlertDescription())
                            + " before showing a certificate",
                    "it may want a server name (--server-name), or its key may not match its certificate",
                    cause);
        }
        return new ConnectionException(
                ErrorCode.HANDSHAKE_FAILED,
                listener + " showed no certificate that could be read",
                "check that the port speaks TLS",
                cause);
    }
}
