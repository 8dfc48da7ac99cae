package dev.keyturn.cli;

import dev.keyturn.base.Json;
import dev.keyturn.base.Secret;
import dev.keyturn.pki.Contents;
import dev.keyturn.workspace.Wiring;
import java.util.List;
import java.util.stream.Stream;

/** Holds what a running command works with, and the exit statuses that it may return. */
final class Cli {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int USAGE = 2;
    static final int ATTENTION = 3;

    final Wiring wiring;
    final Terminal terminal;
    final Interruption interruption;
    final WindowLauncher window;

    Cli(Wiring wiring, Terminal terminal, Interruption interruption, WindowLauncher window) {
        this.wiring = wiring;
        this.terminal = terminal;
        this.interruption = interruption;
        this.window = window;
    }

    /** Prints the object if JSON was asked for and otherwise the lines, and returns {@link #DONE}. */
    int answer(boolean json, Json object, String... lines) {
        return answer(json, object, () -> Stream.of(lines).forEach(terminal::print));
    }

    int answer(boolean json, Json object, Table table, String ifEmpty) {
        return answer(json, object, () -> table.printTo(terminal, ifEmpty));
    }

    int answer(boolean json, Json object, Runnable inWords) {
        if (json) {
            object.printTo(terminal);
        } else {
            inWords.run();
        }
        return DONE;
    }

    /** Returns the given passwords, or asks for one if there is none and the key needs it. */
    List<Secret> passwordsFor(byte[] key, String file, List<Secret> given) {
        return given.isEmpty() && Contents.read(key, file, given).isLocked()
                ? List.of(Subcommand.askSecret(
                        this, "Password of " + Terminal.nameOf(file) + ": ", "it is encrypted; pass --password-file F"))
                : given;
    }
}
