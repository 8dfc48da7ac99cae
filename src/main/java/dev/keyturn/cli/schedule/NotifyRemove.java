package dev.keyturn.cli.schedule;

import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "remove", description = "Remove a channel, with the notifications that it has not taken.")
public final class NotifyRemove extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "The channel.")
    String name = "";

    @Override
    public int run(CommandContext cli) {
        open(cli).channels().remove(name);
        return cli.answer(json, new Json().put("removed", name), "Removed " + name + ".");
    }
}
