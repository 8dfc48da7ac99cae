package dev.keyturn.cli;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.Manual;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        description = "Say what the code of an error, a blocker, a pause or a finding means, and what to do.")
final class ExplainCommand extends Subcommand {
    @Parameters(paramLabel = "CODE", description = "Such as unknown-ca.")
    String code = "";

    @Override
    public int run(CommandContext cli) {
        String entry = Manual.entry(code.strip())
                .orElseThrow(() -> new BadInputException(
                        "there is no code '" + PlainText.hideSecrets(code) + "'",
                        "give the word that follows 'keyturn explain' in the message"));
        cli.answer(json, new Json().put("code", code.strip()).put("text", entry), entry);
        return CommandContext.DONE;
    }
}
