package dev.keyturn.cli;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.workspace.Wiring;
import dev.keyturn.workspace.Workspace;

/** Opens the window, which this package cannot import. Each call blocks until the window closes, and returns false if it cannot open. */
public interface WindowLauncher {
    boolean open(Wiring wiring, Cancellation stop);

    boolean openDemo(Workspace workspace, Secret passphrase, Cancellation stop);
}
