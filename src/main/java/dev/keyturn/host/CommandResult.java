package dev.keyturn.host;

import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import java.time.Duration;

/** Holds a command's exit status and part of what it printed, which may hold secrets. */
public record CommandResult(int status, String output) {
    /** Throws, with the start of what the command printed, unless it succeeded. */
    public void require(String what, ErrorCode code) {
        require(what, code, "check that it works in a shell there");
    }

    void require(String what, ErrorCode code, String hint) {
        if (status != 0) {
            String said = PlainText.excerpt(output, 300);
            throw new KeyturnException(
                    code, what + " exited with " + status + (said.isEmpty() ? "" : ": " + said), hint);
        }
    }

    static KeyturnException overdue(Duration limit) {
        return new KeyturnException(
                ErrorCode.COMMAND_FAILED,
                "the command was ended after " + Durations.format(limit),
                "make it return once its work is done");
    }
}
