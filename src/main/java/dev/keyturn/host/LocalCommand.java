package dev.keyturn.host;

import dev.keyturn.base.BadInputException;
import java.nio.file.Path;

/**
 * Runs a shell command on this workstation that is asked for a secret, or given one.
 *
 * @param folder where it was named, and so where it runs
 */
public record LocalCommand(String text, String folder) {

    public static LocalCommand of(String typed, String what) {
        if (typed.isBlank()) {
            throw new BadInputException(what + " is empty", "give a shell command");
        }
        return new LocalCommand(typed.strip(), Path.of("").toAbsolutePath().toString());
    }

    public LocalCommand filling(String field, String value) {
        return new LocalCommand(text.replace(field, value), folder);
    }
}
