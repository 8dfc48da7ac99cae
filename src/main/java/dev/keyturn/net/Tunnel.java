package dev.keyturn.net;

import java.net.Socket;

/** A way to ports that this machine cannot dial itself. TLS runs through it from end to end. */
public interface Tunnel {
    /** A socket that, whatever address it is told to connect to, reaches this one as the far end sees it. */
    Socket socket(String host, int port);

    /** The same for a Unix socket at the far end. */
    Socket socket(String path);
}
