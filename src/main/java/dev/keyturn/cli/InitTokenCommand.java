package dev.keyturn.cli;

import dev.keyturn.base.Json;
import dev.keyturn.bootstrap.InitToken;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "init-token", description = "Make the secret that the nodes of one 'keyturn init' share.")
final class InitTokenCommand extends Subcommand {
    @Mixin
    SecretOutput output;

    @Override
    int run(Cli cli) {
        return output.write(cli, json, InitToken.fresh().text(), new Json());
    }
}
