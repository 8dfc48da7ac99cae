package dev.keyturn.cli;

import dev.keyturn.base.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "remove", description = "Forget a secret store. Nothing in it changes.")
final class StoreRemove extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "The store.")
    String name = "";

    @Override
    int run(Cli cli) {
        open(cli).stores().remove(name);
        return cli.answer(json, new Json().put("removed", name), "Removed " + name + ".");
    }
}
