package dev.keyturn.cli.cert;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "scan",
        description =
                "Read every cluster's certificates and expiries, and the watched targets'. Exits 3 on a critical finding, or if something could not be checked.")
public final class CertScan extends Subcommand {
    @Mixin
    ReportOptions report;

    @Option(names = "--last", description = "Print the last scan, and contact nothing.")
    boolean last;

    @Override
    public int run(CommandContext cli) {
        String format = report.format(json);
        Instant at = report.time();
        if (last && (at != null || !report.within.equals(ExpiryThresholds.USUAL))) {
            throw new BadInputException(
                    "the last scan has been judged already", "leave out --last, or --at and --within");
        }
        Workspace workspace = open(cli);
        String cluster = clusterName == null ? null : anyCluster(cli, workspace);
        if (cluster == null) {
            mentionUnfinished(cli, workspace, rotation -> true);
        }
        if (last) {
            return report.print(cli, format, lastScan(cli, workspace));
        }
        Inventory inventory = workspace
                .expiries()
                .scan(cluster, at, report.within, report.progress(cli.terminal), Cancellation.never());
        if (inventory.scans().isEmpty()) {
            throw new BadInputException(
                    "there is nothing to scan",
                    "add a cluster with 'keyturn cluster add', or a target with 'keyturn cert watch'");
        }
        return report.print(cli, format, inventory);
    }

    private Inventory lastScan(CommandContext cli, Workspace workspace) {
        List<ScanResult> kept = workspace.expiries().last().scans();
        Inventory inventory =
                Inventory.of(kept.stream().filter(scan -> covers(scan.scope())).toList());
        Instant time = inventory
                .time()
                .orElseThrow(() ->
                        new KeyturnException(ErrorCode.NO_SCAN, "no scan has been kept", "run it without --last"));
        Duration age = Duration.between(time, workspace.wiring().clock().instant());
        cli.terminal.tell("This scan is " + Durations.roughly(age) + " old, from " + PlainText.time(time) + ".");
        return inventory;
    }
}
