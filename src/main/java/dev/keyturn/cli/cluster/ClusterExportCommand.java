package dev.keyturn.cli.cluster;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Json;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cli.common.CommandContext;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = "Write a cluster's settings, hosts, holders and their stores, encrypted, for a colleague.")
public final class ClusterExportCommand extends NamedClusterCommand {

    @Option(names = "--out", paramLabel = "F", required = true, description = "The file.")
    private String out = "";

    @Option(names = "--with-credentials", description = "Include its tokens, client certificate or login.")
    private boolean withCredentials;

    @Option(
            names = "--password-file",
            paramLabel = "F",
            description =
                    "Holds the export's password. Otherwise a prompt or, with no terminal, the preferences' passphrase.")
    private @Nullable String passwordFile;

    @Override
    int runOnCluster(CommandContext cli) {
        if (out.equals("-")) {
            throw new BadInputException("an export is binary, and does not go to standard output", "name a file");
        }

        Secret passphrase = passphrase(cli);
        Workspace workspace = Workspace.open(wiring(cli), passphrase);
        String cluster = anyCluster(cli, workspace);
        Secret password = passwordFile != null
                ? cli.terminal.readPassphrase(passwordFile)
                : cli.terminal.prompt().isPresent()
                        ? askNewPassphrase(cli, "Choose a password for the export: ", "")
                        : passphrase;
        if (password.equals(passphrase)) {
            cli.terminal.warn(
                    "the export opens with your own passphrase; for a colleague, give it another with --password-file F");
        }
        Path file = InputFiles.path(out).toAbsolutePath();
        workspace.sharing().export(cluster, withCredentials, password, file);
        return cli.answer(
                json,
                new Json().put("name", cluster).put("out", file.toString()).put("credentials", withCredentials),
                "Wrote " + cluster + " to " + out + ", " + (withCredentials ? "with" : "without")
                        + " its credentials.");
    }
}
