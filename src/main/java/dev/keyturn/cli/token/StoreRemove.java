package dev.keyturn.cli.token;

import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "remove", description = "Forget a secret store. Nothing in it changes.")
public final class StoreRemove extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "The store.")
    String name = "";

    @Override
    public int run(CommandContext cli) {
        open(cli).stores().remove(name);
        return cli.answer(json, new Json().put("removed", name), "Removed " + name + ".");
    }
}
