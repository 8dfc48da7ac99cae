package dev.keyturn.cli;

import dev.keyturn.workspace.Wiring;
import dev.keyturn.workspace.Workspace;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "passphrase", description = "Change the passphrase.")
final class PreferencesPassphrase extends Subcommand {
    @Option(
            names = "--new-passphrase-file",
            paramLabel = "F",
            description = "Holds the new passphrase. Otherwise a prompt.")
    @Nullable
    String newFile;

    @Override
    int run(Cli cli) {
        Workspace workspace = open(cli);
        workspace.changePassphrase(
                newFile == null
                        ? askNewPassphrase(cli, "New passphrase: ", "pass --new-passphrase-file F")
                        : Wiring.passphraseIn(cli.terminal.read(newFile), Terminal.nameOf(newFile)));
        if (json) {
            new Json().put("changed", true).printTo(cli.terminal);
        } else {
            cli.terminal.print("Changed the passphrase.");
        }
        return Cli.DONE;
    }
}
