package dev.keyturn.cli.cluster;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "approve", description = "Show the commands that came with an import, and let them run.")
public final class ClusterApprove extends NamedClusterCommand {

    @Override
    int runOnCluster(CommandContext cli) {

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
        return cli.answer(
                json,
                new Json().put("approved", commands),
                commands.isEmpty()
                        ? "No command waits for approval."
                        : "Approved " + PlainText.count(commands.size(), "command") + ".");
    }
}
