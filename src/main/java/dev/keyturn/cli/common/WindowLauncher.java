package dev.keyturn.cli.common;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;

/** Opens the window, which this package cannot import. Each call blocks until the window closes, and returns false if it cannot open. */
public interface WindowLauncher {
    boolean open(Wiring wiring, Cancellation stop);

    boolean openDemo(Workspace workspace, Secret passphrase, Cancellation stop);
}
