package dev.keyturn.lab;

import dev.keyturn.base.Threads;
import dev.keyturn.net.Endpoint;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** Passes a loopback port's connections on to another address, as NAT would. */
public final class PortForward implements AutoCloseable {
    private final ServerSocket port;
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();

    public PortForward(String from, String to) {
        port = Io.get(() -> new ServerSocket(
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
                Socket inner = new Socket(InetAddress.getByName(target.host()), target.port())) {
            Threads.start("forward", () -> copy(outer, inner));
            copy(inner, outer);
        } catch (IOException ignored) {
            // Nothing listens there yet, which the caller sees as a connection that ends.
        }
    }

    private static void copy(Socket from, Socket to) {
        try (to) {
            from.getInputStream().transferTo(to.getOutputStream());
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
