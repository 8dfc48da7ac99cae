package dev.keyturn.host;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Runs a shell command on this workstation that is asked for a secret, or given one.
 *
 * @param folder where it was named, and so where it runs
 */
public record LocalCommand(String text, String folder) {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    public static LocalCommand of(String typed, String what) {
        if (typed.isBlank()) {
            throw new BadInputException(what + " is empty", "give a shell command");
        }
        return new LocalCommand(typed.strip(), Path.of("").toAbsolutePath().toString());
    }

    public LocalCommand filling(String field, String value) {
        return new LocalCommand(text.replace(field, value), folder);
    }

    /** Runs the command, and returns its standard output. */
    public Secret ask(String what, Map<String, String> environment, Secret input) {
        return askUnless(result -> false, what, environment, input).orElseThrow();
    }

    /** Does the same, but returns empty if it fails in the expected way. One from another workstation, whose folder is not here, runs in the home folder. */
    Optional<Secret> askUnless(
            Predicate<CommandResult> expected, String what, Map<String, String> environment, Secret input) {
        Path place = Files.isDirectory(Path.of(folder)) ? Path.of(folder) : Path.of(System.getProperty("user.home"));
        CommandResult result = Workstation.ask(text, place, environment, input.utf8(), PATIENCE)
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.COMMAND_FAILED,
                        what + " was ended after " + Durations.format(PATIENCE),
                        "it must not ask anything"));
        if (result.status() != 0 && expected.test(result)) {
            return Optional.empty();
        }
        new CommandResult(result.status(), input.hideIn(result.output()))
                .require(what, ErrorCode.COMMAND_FAILED, "check that it works in a shell here");
        return Optional.of(Secret.of(result.output()));
    }
}
