package dev.keyturn.lab;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/**
 * Hands out ports that stay free until a test listens on them. A port that the system picks does not: it comes from
 * the range that outgoing connections use, and any of those may take it first. These lie below that range, and each
 * JVM has blocks of its own, which it claims by listening on a block's first port.
 */
public final class Ports {
    private static final int FIRST = 20_000;
    private static final int END = 32_000;
    private static final int BLOCK = 200;

    private static final List<ServerSocket> CLAIMS = new ArrayList<>();
    private static int next;

    private Ports() {}

    /** No port is given twice. */
    public static synchronized int next() {
        while (true) {
            if (next % BLOCK == 0) {
                next = claimBlock() + 1;
            }
            int port = next++;
            try {
                listen(port).close();
                return port;
            } catch (IOException ignored) {
                // Some other program on this machine has it.
            }
        }
    }

    private static int claimBlock() {
        for (int start = FIRST; start < END; start += BLOCK) {
            try {
                CLAIMS.add(listen(start));
                return start;
            } catch (IOException ignored) {
                // This block is claimed already.
            }
        }
        throw new IllegalStateException("every block of ports from " + FIRST + " to " + END + " is claimed");
    }

    private static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }
}
