package dev.keyturn.cli.cluster;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.SecretOutput;
import dev.keyturn.cli.common.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "secret",
        description = "Write out the token that Keyturn signs in with, of which it may have the only copy.")
public final class ClusterSecret extends Subcommand {
    @Mixin
    private SecretOutput output;

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        return output.write(cli, json, workspace.clusters().revealCredential(cluster), new Json().put("name", cluster));
    }
}
