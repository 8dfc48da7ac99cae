package dev.keyturn.cli;

import dev.keyturn.workspace.Workspace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "remove", description = "Forget an entry of host access.")
final class HostRemove extends Subcommand {
    @Parameters(paramLabel = "NODES", description = "As they were added.")
    String nodes = "";

    @Override
    int run(Cli cli) {
        Workspace workspace = open(cli);
        workspace.hosts().remove(anyCluster(cli, workspace), nodes);
        if (json) {
            new Json().put("removed", nodes).printTo(cli.terminal);
        } else {
            cli.terminal.print("Removed the host access of " + nodes + ".");
        }
        return Cli.DONE;
    }
}
