package dev.keyturn.net;

import java.io.Closeable;
import java.io.IOException;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Closes sockets where nothing can be done about a failure to close. */
public final class Sockets {
    private Sockets() {}

    public static void drop(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            Logger.getLogger(Sockets.class.getName()).log(Level.FINE, "a socket did not close", e);
        }
    }
}
