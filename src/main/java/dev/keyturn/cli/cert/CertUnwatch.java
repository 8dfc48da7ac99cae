package dev.keyturn.cli.cert;

import dev.keyturn.app.Workspace;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "unwatch", description = "Leave these out of later scans.")
public final class CertUnwatch extends Subcommand {
    @Parameters(
            paramLabel = "TARGET",
            arity = "1..*",
            description =
                    "As 'cert watch' lists it, or the start of the fingerprint of a certificate that Keyturn signed.")
    List<String> targets = new ArrayList<>();

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        workspace.expiries().unwatch(targets);
        return CertWatch.print(cli, json, workspace);
    }
}
