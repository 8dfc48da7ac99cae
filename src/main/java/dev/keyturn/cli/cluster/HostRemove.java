package dev.keyturn.cli.cluster;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "remove", description = "Forget an entry of host access.")
public final class HostRemove extends Subcommand {
    @Parameters(paramLabel = "NODES", description = "As they were added.")
    private String nodes = "";

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        workspace.hosts().remove(anyCluster(cli, workspace), nodes);
        return cli.answer(json, new Json().put("removed", nodes), "Removed the host access of " + nodes + ".");
    }
}
