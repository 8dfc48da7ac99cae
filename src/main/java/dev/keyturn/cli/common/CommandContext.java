package dev.keyturn.cli.common;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.Json;
import dev.keyturn.base.Secret;
import dev.keyturn.pki.file.CertificateFile;
import java.util.List;
import java.util.stream.Stream;

/** Holds what a running command works with, and the exit statuses that it may return. */
public final class CommandContext {
    public static final int DONE = 0;
    public static final int FAILED = 1;
    public static final int USAGE = 2;
    public static final int ATTENTION = 3;

    public final Wiring wiring;
    public final Terminal terminal;
    public final ShutdownSignal interruption;
    public final WindowLauncher window;

    public CommandContext(Wiring wiring, Terminal terminal, ShutdownSignal interruption, WindowLauncher window) {
        this.wiring = wiring;
        this.terminal = terminal;
        this.interruption = interruption;
        this.window = window;
    }

    /** Prints the object if JSON was asked for and otherwise the lines, and returns {@link #DONE}. */
    public int answer(boolean json, Json object, String... lines) {
        return answer(json, object, () -> Stream.of(lines).forEach(terminal::print));
    }

    public int answer(boolean json, Json object, TextTable table, String ifEmpty) {
        return answer(json, object, () -> table.printTo(terminal, ifEmpty));
    }

    public int answer(boolean json, Json object, Runnable inWords) {
        if (json) {
            object.printTo(terminal);
        } else {
            inWords.run();
        }
        return DONE;
    }

    /** Returns the given passwords, or asks for one if there is none and the key needs it. */
    public List<Secret> passwordsFor(byte[] key, String file, List<Secret> given) {
        return given.isEmpty() && CertificateFile.read(key, file, given).isLocked()
                ? List.of(Subcommand.askSecret(
                        this, "Password of " + Terminal.nameOf(file) + ": ", "it is encrypted; pass --password-file F"))
                : given;
    }
}
