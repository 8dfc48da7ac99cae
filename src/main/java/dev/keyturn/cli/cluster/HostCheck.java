package dev.keyturn.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.cluster.disk.HostReport;
import dev.keyturn.cluster.saved.NodePattern;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description = "Log in to each node, and read its data directory and configuration. Exits 3 if any falls short.")
public final class HostCheck extends Subcommand {
    @Parameters(paramLabel = "NODES", arity = "0..1", description = "Default: all that have host access.")
    private @Nullable String nodes;

    @Override
    public int run(CommandContext cli) {
        List<NodePattern> wanted = nodes == null ? List.of() : NodePattern.parseList(nodes);
        Workspace workspace = open(cli);
        List<HostReport> reports = workspace.hosts().test(anyCluster(cli, workspace), wanted, cli.interruption.arm());
        if (reports.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.NO_HOST_ACCESS,
                    "no member of the cluster " + (nodes == null ? "" : "that matches '" + nodes + "' ")
                            + "has host access",
                    "compare 'keyturn host list' with the nodes of 'keyturn cluster check'");
        }
        List<NotChecked> problems = reports.stream()
                .flatMap(report -> report.problems().stream()
                        .map(problem -> new NotChecked(report.node().name(), problem.messageAndHint())))
                .toList();

        TextTable table = new TextTable("NODE", "ACCESS", "USER", "DATA DIRECTORY", "CONFIGURATION", "STATUS");
        reports.forEach(report -> table.row(
                report.node().name(),
                report.rule().access(),
                requireNonNullElse(report.user(), ""),
                requireNonNullElse(report.dataDir(), ""),
                PlainText.shorten(String.join(", ", report.configuration()), 60),
                Objects.toString(code(report), "works")));
        List<Json> hosts = reports.stream().map(HostCheck::json).toList();
        cli.answer(json, new Json().put("hosts", hosts).errors(problems), table, "");
        return mentionUnchecked(cli, problems);
    }

    private static Json json(HostReport report) {
        return new Json()
                .put("node", report.node().name())
                .put("user", report.user())
                .put("dataDir", report.dataDir())
                .put("configDirs", report.configuration())
                .put("code", code(report));
    }

    private static @Nullable ErrorCode code(HostReport report) {
        return report.problems().isEmpty() ? null : report.problems().get(0).code();
    }
}
