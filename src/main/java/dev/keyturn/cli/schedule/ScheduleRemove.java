package dev.keyturn.cli.schedule;

import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "remove", description = "Remove a schedule. What it has begun is left for you to finish.")
public final class ScheduleRemove extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "The schedule.")
    String name = "";

    @Override
    public int run(CommandContext cli) {
        open(cli).schedules().remove(name);
        return cli.answer(json, new Json().put("removed", name), "Removed " + name + ".");
    }
}
