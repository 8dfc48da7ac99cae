package dev.keyturn.cli;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.workspace.Workspace;

/** Opens the window, which this package cannot import. */
public interface WindowLauncher {
    /** Blocks until the window closes or is told to stop. False if there is no display to open it on. */
    boolean openDemo(Workspace workspace, Secret passphrase, Cancellation stop);
}
