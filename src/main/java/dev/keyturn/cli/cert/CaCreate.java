package dev.keyturn.cli.cert;

import dev.keyturn.app.Workspace;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "create", description = "Make a new root CA, whose key stays in the encrypted preferences.")
public final class CaCreate extends Subcommand {
    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The start of its common name. Default: after the cluster.")
    String name = "";

    @Option(names = "--lifetime", paramLabel = "D", description = "Default 3650d.")
    Duration lifetime = Authority.LIFETIME;

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        Authority authority = workspace.signers().create(clusterIfAny(cli, workspace), name, lifetime);
        cli.terminal.tell("The preferences have the only copy of its key. Back it up: keyturn ca backup "
                + authority.sha256().substring(0, 12) + " --out F");
        return CaOutput.saved(cli, json, "Created", workspace, authority);
    }
}
