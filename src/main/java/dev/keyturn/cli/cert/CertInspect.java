package dev.keyturn.cli.cert;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.cert.inventory.check.CertRequirements;
import dev.keyturn.cert.inventory.export.ExportFormat;
import dev.keyturn.cert.inventory.export.JsonExport;
import dev.keyturn.cert.inventory.scan.ScanContext;
import dev.keyturn.cert.inventory.scan.TargetScan;
import dev.keyturn.cert.inventory.source.ScanTarget;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "inspect",
        description =
                "Read certificates from files and ports, and judge their chains. Exits 3 on a critical finding, or if a target could not be checked.")
public final class CertInspect extends Subcommand {
    @Mixin
    TargetOptions input;

    @Mixin
    ReportOptions report;

    @Option(
            names = "--trust",
            paramLabel = "F",
            description = "Roots to trust in place of the system's: a file or a folder.")
    List<String> trust = new ArrayList<>();

    @Option(names = "--server-name", paramLabel = "N", description = "Send this name to each port, and expect it.")
    @Nullable
    String serverName;

    @Option(names = "--role", paramLabel = "ROLE", description = "Check each leaf for consul-server or cockroach-node.")
    String role = "";

    @Option(
            names = "--name",
            paramLabel = "NAME",
            split = ",",
            description = "A name or address that each leaf must have.")
    List<String> names = new ArrayList<>();

    @Override
    public int run(CommandContext cli) {
        PathBuilder.prepare();
        String format = report.format(json);
        Wiring wiring = wiring(cli);
        ExpiryThresholds horizon = new ExpiryThresholds(
                requireNonNullElse(report.time(), wiring.clock().instant()), report.within);
        CertRequirements requirements = role.isEmpty() && names.isEmpty() ? null : CertRequirements.ofRole(role, names);
        List<NotChecked> bad = new ArrayList<>();
        List<ScanTarget> targets = input.read(cli.terminal, bad::add);
        if (targets.isEmpty()) {
            throw new BadInputException(
                    "no target was given"
                            + (bad.isEmpty() ? "" : ": " + bad.get(0).message()),
                    "name a file, a folder, -, HOST:PORT or a URL");
        }
        List<Secret> passwords = input.passwords(cli.terminal);
        List<Cert> roots = trust.isEmpty()
                ? null
                : trust.stream()
                        .flatMap(file -> cli.terminal.readCertificates(file, passwords).stream())
                        .map(Cert::of)
                        .toList();
        ScanContext scanning = new ScanContext(
                wiring.environment(), wiring.timeout(), horizon, report.progress(cli.terminal), Cancellation.never());
        ScanResult scan = new TargetScan(targets, roots, List.of(), passwords, serverName, requirements).run(scanning);
        bad.addAll(scan.unchecked());
        Inventory inventory = Inventory.unsorted(scan.withUnchecked(bad));
        if (!scan.items().isEmpty() || targets.stream().anyMatch(ScanTarget.Port.class::isInstance)) {
            return report.print(cli, format, inventory);
        }
        inventory.unchecked().forEach(each -> cli.terminal.tell("keyturn: " + each.message()));
        if (format.equals(ExportFormat.JSON.word())) {
            BadInputException failure = new BadInputException("no certificate could be read", "see errors");
            JsonExport.write(inventory, failure, cli.terminal.out());
        }
        return CommandContext.USAGE;
    }
}
