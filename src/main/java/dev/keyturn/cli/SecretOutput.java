package dev.keyturn.cli;

import dev.keyturn.base.AtomicFiles;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** Where a secret that was asked for goes. */
final class SecretOutput {
    @Option(
            names = "--out",
            paramLabel = "F",
            required = true,
            description = "A file, which only you can read afterwards, or - for standard output.")
    String out = "";

    int write(Cli cli, boolean json, Secret secret, Json answer) {
        if (out.equals("-")) {
            answer.put("secret", secret.reveal());
        } else {
            Path file = InputFiles.path(out).toAbsolutePath();
            try {
                AtomicFiles.writePrivate(file, secret.utf8());
            } catch (IOException e) {
                throw new KeyturnException(
                        "file-unwritable",
                        "cannot write " + file + ": " + InputFiles.reason(e),
                        "choose another file",
                        e);
            }
            answer.put("out", file.toString());
        }
        if (json) {
            answer.printTo(cli.terminal);
        } else {
            cli.terminal.print(out.equals("-") ? secret.reveal() : "Wrote the secret to " + out + ".");
        }
        return Cli.DONE;
    }
}
