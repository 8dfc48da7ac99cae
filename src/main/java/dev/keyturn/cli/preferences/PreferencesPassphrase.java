package dev.keyturn.cli.preferences;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "passphrase", description = "Change the passphrase.")
public final class PreferencesPassphrase extends Subcommand {
    @Option(
            names = "--new-passphrase-file",
            paramLabel = "F",
            description = "Holds the new passphrase. Otherwise a prompt.")
    @Nullable
    String newFile;

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        workspace.changePassphrase(
                newFile == null
                        ? askNewPassphrase(cli, "New passphrase: ", "pass --new-passphrase-file F")
                        : cli.terminal.readPassphrase(newFile));
        return cli.answer(json, new Json().put("changed", true), "Changed the passphrase.");
    }
}
