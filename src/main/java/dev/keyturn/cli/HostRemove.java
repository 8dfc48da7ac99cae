package dev.keyturn.cli;

import dev.keyturn.base.Json;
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
        return cli.answer(json, new Json().put("removed", nodes), "Removed the host access of " + nodes + ".");
    }
}
