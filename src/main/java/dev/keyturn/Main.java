package dev.keyturn;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.LogFile;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cli.CommandRunner;
import dev.keyturn.cli.common.ShutdownSignal;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.cli.common.WindowLauncher;
import dev.keyturn.ui.Desktop;

/** The entry point. It does not extend Application, so that no command starts JavaFX. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        Wiring wiring;
        try {
            wiring = Wiring.standard(System.getenv());
        } catch (KeyturnException e) {
            System.exit(CommandRunner.report(e, Terminal.system(), arguments));
            return;
        }
        LogFile.install(wiring.folder());
        ShutdownSignal interruption = new ShutdownSignal();
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> interruption.stopAndWait().ifPresent(Runtime.getRuntime()::halt)));
        System.exit(new CommandRunner(wiring, Terminal.system(), interruption, new Launcher()).run(arguments));
    }

    /** Touches the window's classes only when one is wanted. */
    private static final class Launcher implements WindowLauncher {
        @Override
        public boolean open(Wiring wiring, Cancellation stop) {
            return Desktop.open(wiring, stop);
        }

        @Override
        public boolean openDemo(Workspace workspace, Secret passphrase, Cancellation stop) {
            return Desktop.openDemo(workspace, passphrase, stop);
        }
    }
}
