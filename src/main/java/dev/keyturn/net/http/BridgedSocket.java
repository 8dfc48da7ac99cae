package dev.keyturn.net.http;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.net.tls.ConnectionException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;

/** A socket whose far end is something that Java has no socket for. It is one of a real pair, so that timeouts work as usual. */
public abstract class BridgedSocket extends Socket {
    protected BridgedSocket() {
        super(Proxy.NO_PROXY);
    }

    /** Connects this socket to another, and returns that one. A stranger who connects meanwhile is turned away. */
    protected final Socket connectToTwin(int timeout) throws IOException {
        try (ServerSocket door = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            super.connect(door.getLocalSocketAddress(), timeout);
            Socket twin = door.accept();
            while (!twin.getRemoteSocketAddress().equals(getLocalSocketAddress())) {
                twin.close();
                twin = door.accept();
            }
            twin.setTcpNoDelay(true);
            return twin;
        }
    }

    /** Wraps the reason in an exception that an HTTP client lets through, and in which {@link HttpPeer} finds the reason again. */
    protected static IOException carrying(KeyturnException why) {
        return new IOException(
                why.getMessage(), new ConnectionException(why.code(), why.getMessage(), why.hint(), List.of()));
    }
}
