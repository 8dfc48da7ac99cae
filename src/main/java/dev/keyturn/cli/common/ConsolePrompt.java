package dev.keyturn.cli.common;

import dev.keyturn.base.Secret;
import java.io.Console;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks at the process's own terminal. */
record ConsolePrompt(Console console) implements Terminal.Prompt {
    @SuppressWarnings("SystemConsoleNull") // Java 17 has no isTerminal; 22 to 24 have a console even without one.
    static Optional<Terminal.Prompt> ifInteractive() {
        Console console = System.console();
        if (console == null) {
            return Optional.empty();
        }
        try {
            if (Console.class.getMethod("isTerminal").invoke(console).equals(false)) {
                return Optional.empty();
            }
        } catch (ReflectiveOperationException ignored) {
            // Before Java 22 a console is always a terminal.
        }
        return Optional.of(new ConsolePrompt(console));
    }

    @Override
    public @Nullable String line(String question) {
        return console.readLine("%s", question);
    }

    @Override
    public @Nullable Secret secret(String question) {
        char[] typed = console.readPassword("%s", question);
        return typed == null ? null : Secret.of(new String(typed));
    }
}
