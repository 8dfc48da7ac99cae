package dev.keyturn.rotation;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.hosts.Workstation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A shell command on this workstation, which gets the secret on standard input. */
record CommandPlace(String command) implements Place {
    private static final int QUOTED_OUTPUT = 300;

    /** A command cannot be tried without running it. */
    @Override
    public void check(WholeToken outgoing, Secret incoming, Findings findings) {}

    @Override
    public Outcome deliver(Run run, boolean touchedBefore) {
        Path planned = Path.of(run.now().terms().folder());
        Workstation.Outcome outcome = run.around
                .workstation()
                .run(
                        command,
                        Files.isDirectory(planned) ? planned : Path.of(System.getProperty("user.home")),
                        Map.of(
                                "KEYTURN_ROTATION",
                                run.now().id(),
                                "KEYTURN_ACCESSOR",
                                run.incoming().accessor()),
                        run.incoming().secret(),
                        run.pace().command(),
                        run.cancellation);
        if (outcome.status() == 0) {
            return Outcome.of(Delivery.Result.DELIVERED, "the command took the secret and exited with 0");
        }
        String hidden = run.cluster()
                .credential()
                .hideIn(run.outgoing().secret().hideIn(run.incoming().secret().hideIn(outcome.output())));
        String output = PlainText.line(PlainText.hideUuids(hidden)).strip();
        String end =
                output.length() > QUOTED_OUTPUT ? "..." + output.substring(output.length() - QUOTED_OUTPUT) : output;
        throw new KeyturnException(
                "command-exit-" + outcome.status(),
                "the command exited with " + outcome.status() + (end.isEmpty() ? "" : ": " + end),
                "");
    }
}
