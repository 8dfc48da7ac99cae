package dev.keyturn.cli.schedule;

import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "test", description = "Send a channel one notification now.")
public final class NotifyTry extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "The channel.")
    String name = "";

    @Override
    public int run(CommandContext cli) {
        open(cli).channels().test(name);
        return cli.answer(json, new Json().put("sent", name), name + " took the notification.");
    }
}
