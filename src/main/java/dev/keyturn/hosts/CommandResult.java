package dev.keyturn.hosts;

import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import java.time.Duration;

/** A command's exit status and part of what it printed, which may hold secrets. */
public record CommandResult(int status, String output) {
    static KeyturnException overdue(Duration limit) {
        return new KeyturnException(
                "command-failed",
                "the command was ended after " + Durations.format(limit),
                "make it return once the secret is in place");
    }
}
