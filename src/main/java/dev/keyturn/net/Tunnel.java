package dev.keyturn.net;

import java.net.Socket;

/** A way to ports that this machine cannot dial itself. TLS runs through it from end to end. */
public interface Tunnel {
    /** Returns a socket that, whatever address it is told to connect to, reaches this port or Unix socket as the far end sees it. */
    Socket socket(Endpoint target);
}
