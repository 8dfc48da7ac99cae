package dev.keyturn.cli.schedule;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.schedule.saved.Schedule;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show the schedules, when each is due, and how its last pass went.")
public final class ScheduleList extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        Optional.ofNullable(clusterName).ifPresent(workspace.clusters()::choose);
        List<Schedule> schedules = workspace.schedules().all().stream()
                .filter(each -> covers(each.cluster()))
                .toList();
        TextTable table = new TextTable("NAME", "CLUSTER", "REPLACES", "WHEN", "DUE", "LAST PASS");
        for (Schedule each : schedules) {
            Schedule.LastPass last = each.last();
            table.row(
                    each.name(),
                    each.cluster(),
                    each.duty().subject(),
                    each.duty().pace(),
                    each.due().map(PlainText::time).orElse(""),
                    last == null
                            ? "none yet"
                            : PlainText.time(last.time()) + ", "
                                    + last.standing().word()
                                    + (each.needsAttention() ? ": " + PlainText.shorten(last.message(), 100) : ""));
        }
        return cli.answer(
                json,
                new Json()
                        .put("schedules", schedules.stream().map(Schedule::json).toList()),
                table,
                "There is no schedule. Add one with 'keyturn schedule add'.");
    }
}
