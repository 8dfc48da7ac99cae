package dev.keyturn.cli.token;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Durations;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Service;
import dev.keyturn.ghost.Finding;
import dev.keyturn.ghost.Ghost;
import dev.keyturn.ghost.GhostReport;
import dev.keyturn.ghost.GhostScan;
import dev.keyturn.ghost.Repair;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "scan",
        description =
                "Compare every agent with the catalog. Exits 3 if there is a ghost, or something could not be checked.")
public final class GhostsScan extends Subcommand {
    @Option(
            names = "--settle",
            paramLabel = "D",
            description = "How long a difference must last to count (default 2m).")
    private Duration settle = GhostScan.SETTLE;

    private int toldOf;

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        GhostReport report =
                workspace.ghosts().scan(cluster, settle, progress -> tell(cli, progress), cli.interruption.arm());
        Json object = new Json()
                .put("ghosts", report.ghosts().stream().map(GhostsScan::json).toList())
                .put("quarantined", aside(report, Finding::quarantined))
                .put("agentDown", aside(report, Finding::agentDown))
                .put("agents", report.agents())
                .put("services", report.services())
                .put("agentsWithoutHostAccess", report.withoutDisk())
                .errors(report.unchecked());
        cli.answer(json, object, () -> {
            report.ghosts().forEach(ghost -> describe(cli.terminal, cluster, ghost));
            for (Finding each : report.aside()) {
                cli.terminal.print((each.quarantined() ? "Quarantined: " : "Its agent is down: ")
                        + each.registration().words() + " on " + each.node());
            }
            int count = report.ghosts().size();
            cli.terminal.print(
                    (count == 0 ? "No ghost was found. " : PlainText.count(count, "ghost") + ". ") + report.coverage());
        });
        int status = mentionUnchecked(cli, report.unchecked());
        return report.ghosts().isEmpty() ? status : CommandContext.ATTENTION;
    }

    private void tell(CommandContext cli, GhostScan.Progress progress) {
        if (progress.differences() != toldOf) {
            toldOf = progress.differences();
            cli.terminal.tell("Watching " + PlainText.count(toldOf, "difference") + " for "
                    + Durations.format(progress.remaining())
                    + " more, to tell ghosts from lag");
        }
    }

    private static void describe(Terminal terminal, String cluster, Ghost ghost) {
        terminal.print(ghost.kind().word() + ": " + ghost.registration().words() + " on " + ghost.node()
                + (ghost.isQuarantined() ? ", quarantined" : ghost.getsTraffic() ? ", still getting traffic" : ""));
        ghost.evidence().forEach(sentence -> terminal.print("  " + sentence));
        if (!ghost.uncheckedNodes().isEmpty()) {
            terminal.print("  Going unchecked: " + String.join(", ", ghost.uncheckedNodes()));
        }
        ghost.remedy()
                .ifPresent(action -> terminal.print("  "
                        + new Repair.Request(
                                        ghost.node(),
                                        ghost.id(),
                                        action,
                                        action == Repair.Action.REREGISTER ? "TOKEN" : null)
                                .asCommand(cluster)));
        terminal.print("");
    }

    private static List<Json> aside(GhostReport report, Predicate<Finding> wanted) {
        return report.aside().stream()
                .filter(wanted)
                .map(each -> json(each.node(), each.registration()))
                .toList();
    }

    static Json json(Ghost ghost) {
        return json(ghost.node(), ghost.registration())
                .put("kind", ghost.kind().word())
                .put("evidence", String.join(" ", ghost.evidence()))
                .put("getsTraffic", ghost.getsTraffic())
                .put("quarantined", ghost.isQuarantined())
                .put("uncheckedNodes", ghost.uncheckedNodes());
    }

    private static Json json(String node, Registration registration) {
        Service service = registration.service();
        return new Json()
                .put("node", node)
                .put("id", registration.id())
                .put("serviceId", service == null ? null : service.id())
                .put("service", service == null ? null : service.name());
    }
}
