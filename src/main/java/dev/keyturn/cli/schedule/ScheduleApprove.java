package dev.keyturn.cli.schedule;

import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.schedule.Schedules;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "approve",
        description =
                "Look at the holders that a schedule would serve now, and vouch for them. It also lets the schedule go on after a rollback.")
public final class ScheduleApprove extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "The schedule.")
    String name = "";

    @Override
    public int run(CommandContext cli) {
        Schedules schedules = open(cli).schedules();
        return ScheduleAdd.save(this, cli, schedules, schedules.review(name), true);
    }
}
