package dev.keyturn.cli;

import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description = "Print the completion script for bash and zsh: source <(keyturn completion)")
final class CompletionCommand extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        String script = AutoComplete.bash("keyturn", Commands.all());
        return cli.answer(
                json, new Json().put("script", script), () -> cli.terminal.out().print(script));
    }
}
