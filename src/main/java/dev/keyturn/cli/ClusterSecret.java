package dev.keyturn.cli;

import dev.keyturn.base.Json;
import dev.keyturn.workspace.Workspace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "secret",
        description = "Write out the token that Keyturn signs in with, of which it may have the only copy.")
final class ClusterSecret extends Subcommand {
    @Mixin
    SecretOutput output;

    @Override
    int run(Cli cli) {
        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        return output.write(cli, json, workspace.clusters().revealCredential(cluster), new Json().put("name", cluster));
    }
}
