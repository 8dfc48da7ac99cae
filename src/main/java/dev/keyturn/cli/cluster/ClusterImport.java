package dev.keyturn.cli.cluster;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.clusters.ClusterExport;
import dev.keyturn.app.clusters.ClusterSharing;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputLimit;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.cluster.saved.Cluster;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description =
                "Take a cluster from a colleague's export. It connects to nothing, and its commands wait for 'cluster approve'.")
public final class ClusterImport extends Subcommand {
    @Parameters(paramLabel = "F", description = "What 'cluster export' wrote.")
    private String file = "";

    @Option(names = "--name", paramLabel = "NAME", description = "Another name for it.")
    private String name = "";

    @Option(
            names = "--password-file",
            paramLabel = "F",
            description = "Holds the export's password. Otherwise the preferences' passphrase is tried, then a prompt.")
    private @Nullable String passwordFile;

    @Override
    public int run(CommandContext cli) {
        byte[] bytes = cli.terminal.read(file, InputLimit.CERTIFICATES);
        String source = Terminal.nameOf(file);
        Secret passphrase = passphrase(cli);
        Workspace workspace = Workspace.open(wiring(cli), passphrase);
        Optional<ClusterExport> read = passwordFile != null
                ? ClusterSharing.read(bytes, source, cli.terminal.readPassphrase(passwordFile))
                : ClusterSharing.read(bytes, source, passphrase)
                        .or(() -> ClusterSharing.read(
                                bytes,
                                source,
                                askSecret(cli, "Password of " + source + ": ", "pass --password-file F")));
        ClusterExport taken =
                workspace.sharing().take(read.orElseThrow(() -> ClusterSharing.wrongPassword(source)), name);
        Cluster cluster = taken.cluster();
        List<String> commands = workspace.sharing().unreviewed(cluster.name());
        String word = PlainText.shellWord(cluster.name());
        if (!commands.isEmpty()) {
            cli.terminal.tell("These commands came with it. None runs until: keyturn cluster approve " + word);
            commands.forEach(command -> cli.terminal.tell("    " + command));
        }
        taken.caution().ifPresent(caution -> cli.terminal.warn(caution));
        if (cluster.lacksCredential()) {
            cli.terminal.tell("It has no credentials. Give it your own with: keyturn cluster update " + word
                    + cluster.match(consul -> " --token-file F", cockroach -> " --cookie-file F"));
        }
        return cli.answer(
                json,
                ClusterOutput.json(cluster).put("unreviewed", commands),
                "Imported " + cluster.name() + ", at " + cluster.addressesText() + ".");
    }
}
