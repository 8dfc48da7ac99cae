package dev.keyturn.cli;

import dev.keyturn.base.PlainText;
import dev.keyturn.workspace.Workspace;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "approve", description = "Show the commands that came with an import, and let them run.")
final class ClusterApprove extends Subcommand {
    @Parameters(paramLabel = "NAME", arity = "0..1", description = "The cluster.")
    @Nullable
    String name;

    @Override
    int run(Cli cli) {
        clusterName = name == null ? clusterName : name;
        Workspace workspace = open(cli);
        String cluster = anyCluster(cli, workspace);
        List<String> commands = workspace.sharing().unreviewed(cluster);
        if (!commands.isEmpty()) {
            commands.forEach(command -> cli.terminal.tell("    " + command));
            confirm(
                    cli,
                    "Let Keyturn run " + (commands.size() == 1 ? "this" : "these")
                            + ", here or on the nodes, and hand over secrets?");
            workspace.sharing().approve(cluster, commands);
        }
        if (json) {
            new Json().put("approved", commands).printTo(cli.terminal);
        } else {
            cli.terminal.print(
                    commands.isEmpty()
                            ? "No command waits for approval."
                            : "Approved " + PlainText.count(commands.size(), "command") + ".");
        }
        return Cli.DONE;
    }
}
