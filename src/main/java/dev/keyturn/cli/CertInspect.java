package dev.keyturn.cli;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Unchecked;
import dev.keyturn.inventory.Format;
import dev.keyturn.inventory.Horizon;
import dev.keyturn.inventory.Inspection;
import dev.keyturn.inventory.Inventory;
import dev.keyturn.inventory.JsonExport;
import dev.keyturn.inventory.Requirements;
import dev.keyturn.inventory.Scan;
import dev.keyturn.inventory.Scanning;
import dev.keyturn.inventory.Target;
import dev.keyturn.pki.Cert;
import dev.keyturn.pki.Chains;
import dev.keyturn.workspace.Wiring;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "inspect",
        description =
                "Read certificates from files and ports, and judge their chains. Exits 3 on a critical finding, or if a target could not be checked.")
final class CertInspect extends Subcommand {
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
    int run(Cli cli) {
        Chains.prepare();
        String format = report.format(json);
        Wiring wiring = wiring(cli);
        Horizon horizon =
                new Horizon(requireNonNullElse(report.time(), wiring.clock().instant()), report.within);
        Requirements requirements = role.isEmpty() && names.isEmpty() ? null : Requirements.ofRole(role, names);
        List<Unchecked> bad = new ArrayList<>();
        List<Target> targets = input.read(cli.terminal, bad::add);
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
        Scan scan = new Inspection(targets, roots, List.of(), passwords, serverName, requirements)
                .run(new Scanning(
                        wiring.environment(),
                        wiring.timeout(),
                        horizon,
                        report.progress(cli.terminal),
                        Cancellation.never()));
        Inventory inventory = Inventory.unsorted(new Scan(
                scan.scope(),
                scan.time(),
                scan.items(),
                scan.nodes(),
                scan.keys(),
                Stream.concat(bad.stream(), scan.unchecked().stream()).toList(),
                scan.notes()));
        if (!scan.items().isEmpty() || targets.stream().anyMatch(Target.Port.class::isInstance)) {
            return report.print(cli, format, inventory);
        }
        inventory.unchecked().forEach(each -> cli.terminal.tell("keyturn: " + each.message()));
        if (format.equals(Format.JSON.word())) {
            JsonExport.write(
                    inventory, new BadInputException("no certificate could be read", "see errors"), cli.terminal.out());
        }
        return Cli.USAGE;
    }
}
