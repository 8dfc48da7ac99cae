package dev.keyturn.cli;

import dev.keyturn.workspace.Workspace;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "unwatch", description = "Leave these out of later scans.")
final class CertUnwatch extends Subcommand {
    @Parameters(paramLabel = "TARGET", arity = "1..*", description = "As 'cert watch' lists it.")
    List<String> targets = new ArrayList<>();

    @Override
    int run(Cli cli) {
        Workspace workspace = open(cli);
        workspace.expiries().unwatch(targets);
        return CertWatch.print(cli, json, workspace);
    }
}
