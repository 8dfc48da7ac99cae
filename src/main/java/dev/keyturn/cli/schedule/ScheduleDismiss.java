package dev.keyturn.cli.schedule;

import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "dismiss",
        description = "Say that the ghosts and refusals which a pass has put down to a rotation are not its doing.")
public final class ScheduleDismiss extends Subcommand {
    @Parameters(paramLabel = "ID", description = "The rotation's ID, or a unique prefix of it.")
    String id = "";

    @Override
    public int run(CommandContext cli) {
        open(cli).schedules().dismiss(id);
        return cli.answer(json, new Json().put("dismissed", id), "Dismissed. Later passes report only what is new.");
    }
}
