package dev.keyturn.cli;

import dev.keyturn.base.InputFiles;
import dev.keyturn.base.Secret;
import dev.keyturn.hosts.Workstation;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.workspace.Workspace;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "secret",
        description = "Write out the secret that holders are to have: the new one, or in a rollback the old.")
final class RotationSecret extends RotationCommand {
    @Option(
            names = "--out",
            paramLabel = "F",
            required = true,
            description = "A file, created for you alone, or - for standard output.")
    String out = "";

    @Override
    int run(Cli cli, Workspace workspace, Rotation rotation) {
        Secret secret = workspace.rotations().revealSecret(rotation.id());
        Json answer = new Json()
                .put("id", rotation.id())
                .put("accessor", rotation.token(rotation.incoming()).accessor());
        if (out.equals("-")) {
            answer.put("secret", secret.reveal());
        } else {
            Path file = InputFiles.path(out).toAbsolutePath();
            new Workstation(cli.wiring.writes()).write(file, secret.utf8());
            answer.put("out", file.toString());
        }
        if (json) {
            answer.printTo(cli.terminal);
        } else {
            cli.terminal.print(
                    out.equals("-")
                            ? secret.reveal()
                            : "Wrote the secret of " + rotation.incoming().words() + " to " + out + ".");
        }
        return Cli.DONE;
    }
}
