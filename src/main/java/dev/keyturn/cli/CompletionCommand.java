package dev.keyturn.cli;

import dev.keyturn.base.Json;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description = "Print the completion script for bash and zsh: source <(keyturn completion)")
final class CompletionCommand extends Subcommand {
    @Override
    int run(Cli cli) {
        String script = AutoComplete.bash("keyturn", Commands.all());
        return cli.answer(
                json, new Json().put("script", script), () -> cli.terminal.out().print(script));
    }
}
