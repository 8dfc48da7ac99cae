package dev.keyturn.cli.cert;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Json;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cert.inventory.source.ScanTarget;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "watch",
        description = "Have every scan cover these files and addresses too. With none, list those that it does.")
public final class CertWatch extends Subcommand {
    @Mixin
    TargetOptions input;

    @Option(
            names = "--trust",
            paramLabel = "F",
            description = "Roots to judge the watched targets against, besides the system's and the clusters'.")
    List<String> trust = new ArrayList<>();

    @Override
    public int run(CommandContext cli) {
        List<ScanTarget> targets = input.read(cli.terminal, bad -> {
            throw new BadInputException(bad.source() + ": " + bad.message(), "");
        });
        List<Secret> passwords = input.passwords(cli.terminal);
        List<Cert> roots = trust.stream()
                .flatMap(file -> Certificates.readAuthorities(InputFiles.path(file), passwords).stream())
                .map(Cert::of)
                .toList();
        Workspace workspace = open(cli);
        if (!targets.isEmpty()) {
            workspace.expiries().watch(targets, passwords);
        }
        if (!roots.isEmpty()) {
            workspace.expiries().trust(roots);
        }
        return print(cli, json, workspace);
    }

    static int print(CommandContext cli, boolean json, Workspace workspace) {
        List<String> watched = workspace.expiries().watched().targets();
        TextTable table = new TextTable("WATCHED");
        watched.forEach(table::row);
        return cli.answer(json, new Json().put("watched", watched), table, "Nothing is watched besides the clusters.");
    }
}
