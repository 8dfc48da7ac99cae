package dev.keyturn;

import dev.keyturn.cli.Cli;
import dev.keyturn.cli.Interruption;
import dev.keyturn.cli.Terminal;
import dev.keyturn.workspace.LogFile;
import dev.keyturn.workspace.Wiring;

/** The entry point. It does not extend Application, so that no command starts JavaFX. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        Wiring wiring = Wiring.standard(System.getenv());
        LogFile.install(wiring.folder());
        Interruption interruption = new Interruption();
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> interruption.stopAndWait().ifPresent(Runtime.getRuntime()::halt)));
        System.exit(new Cli(wiring, Terminal.system(), interruption, (a, b, c) -> false).run(arguments));
    }
}
