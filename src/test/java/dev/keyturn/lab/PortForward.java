package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.keyturn.base.Threads;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.file.CertifiedKey;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;

/** Passes a loopback port's connections on to another address, as NAT would. */
public final class PortForward implements AutoCloseable {
    private final ServerSocket port;
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final SocketFactory onward;
    private final ByteArrayOutputStream heard = new ByteArrayOutputStream();

    private volatile int generation;
    private volatile boolean cut;

    public PortForward(String from, String to) {
        this(from, to, ServerSocketFactory.getDefault(), SocketFactory.getDefault());
    }

    /** Ends TLS with an agent's own key, and so hears all that the agent is told. */
    public static PortForward tap(String from, String to, CertifiedKey agent, X509Certificate authority) {
        SSLContext tls = Io.get(() -> RawConsul.tls(List.of(authority), agent));
        return new PortForward(from, to, tls.getServerSocketFactory(), tls.getSocketFactory());
    }

    /** From now on the connections that are open carry nothing, and do not end. New ones work. */
    public synchronized void dropPacketsOfOpenConnections() {
        generation++;
    }

    /** While it is cut, every connection ends at once. */
    public void cut(boolean now) {
        cut = now;
        if (now) {
            sockets.forEach(each -> Io.get(() -> {
                each.close();
                return true;
            }));
        }
    }

    public String heard() {
        return heard.toString(ISO_8859_1);
    }

    private PortForward(String from, String to, ServerSocketFactory inward, SocketFactory onward) {
        this.onward = onward;
        port = Io.get(() -> inward.createServerSocket(
                Endpoint.hostAndPort(from).port(),
                50,
                InetAddress.getByName(Endpoint.hostAndPort(from).host())));
        Endpoint target = Endpoint.hostAndPort(to);
        Threads.start("forward", () -> {
            while (!port.isClosed()) {
                try {
                    Socket outer = port.accept();
                    sockets.add(outer);
                    Threads.start("forward", () -> pass(outer, target));
                } catch (IOException ignored) {
                    // It has been closed.
                }
            }
        });
    }

    private void pass(Socket outer, Endpoint target) {
        try (outer;
                Socket inner = onward.createSocket(InetAddress.getByName(target.host()), target.port())) {
            if (!cut) {
                int own = generation;
                Threads.start("forward", () -> copy(outer, inner, heard, own));
                copy(inner, outer, OutputStream.nullOutputStream(), own);
            }
        } catch (IOException ignored) {
            // Nothing listens there yet, which the caller sees as a connection that ends.
        }
    }

    private void copy(Socket from, Socket to, OutputStream record, int own) {
        byte[] chunk = new byte[8192];
        try (to) {
            for (int length = from.getInputStream().read(chunk);
                    length >= 0;
                    length = from.getInputStream().read(chunk)) {
                record.write(chunk, 0, length);
                if (own == generation) {
                    to.getOutputStream().write(chunk, 0, length);
                }
            }
        } catch (IOException ignored) {
            // One side has gone.
        }
    }

    /** Cuts open connections too. */
    @Override
    public void close() {
        Stream.<Closeable>concat(Stream.of(port), sockets.stream())
                .forEach(each -> Io.get(() -> {
                    each.close();
                    return true;
                }));
    }
}
