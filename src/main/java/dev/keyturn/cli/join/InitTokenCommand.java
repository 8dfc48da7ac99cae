package dev.keyturn.cli.join;

import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.SecretOutput;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.join.init.InitToken;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "init-token", description = "Make the secret that the nodes of one 'keyturn init' share.")
public final class InitTokenCommand extends Subcommand {
    @Mixin
    private SecretOutput output;

    @Override
    public int run(CommandContext cli) {
        return output.write(cli, json, InitToken.fresh().text(), new Json());
    }
}
