package dev.keyturn.cli.common;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Option;

/** This option says where a secret goes that the user asked for. */
public final class SecretOutput {
    @Option(
            names = "--out",
            paramLabel = "F",
            required = true,
            description = "A file, which only you can read afterwards, or - for standard output.")
    String out = "";

    /** Fails now where the write would fail later. */
    public void requireWritable(CommandContext cli) {
        if (!out.equals("-")) {
            Path file = InputFiles.path(out).toAbsolutePath();
            Optional<String> obstacle = Files.isDirectory(file)
                    ? Optional.of("it is a folder")
                    : cli.wiring.workstation().obstacleToWriting(file);
            if (obstacle.isPresent()) {
                throw new KeyturnException(
                        ErrorCode.FILE_UNWRITABLE,
                        "cannot write " + file + ": " + obstacle.get(),
                        "choose another file");
            }
        }
    }

    public int write(CommandContext cli, boolean json, Secret secret, Json answer) {
        if (out.equals("-")) {
            answer.put("secret", secret.reveal());
        } else {
            Path file = InputFiles.path(out).toAbsolutePath();
            OutputFolder.writeFile(file, secret.utf8());
            answer.put("out", file.toString());
        }
        return cli.answer(json, answer, out.equals("-") ? secret.reveal() : "Wrote the secret to " + out + ".");
    }
}
