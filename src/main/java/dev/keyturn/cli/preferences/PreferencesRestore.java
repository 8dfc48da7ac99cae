package dev.keyturn.cli.preferences;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(name = "restore", description = "Put the spare copy in place of a damaged preferences file.")
public final class PreferencesRestore extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        if (!cli.wiring.folder().hasPreferences()) {
            throw new KeyturnException(
                    ErrorCode.NOT_DAMAGED,
                    "there are no preferences in " + cli.wiring.folder().path(),
                    "check KEYTURN_HOME");
        }
        Optional<Path> aside = Workspace.restoreSpare(wiring(cli), passphrase(cli));
        Json object = new Json()
                .put("restored", true)
                .put("damagedCopy", aside.map(Path::toString).orElse(null));
        return cli.answer(json, object, () -> {
            cli.terminal.print("Restored the preferences from the spare copy.");
            aside.ifPresent(file -> cli.terminal.print(
                    "The damaged file is kept as " + file + ". Delete it once all is well: it may hold old secrets."));
        });
    }
}
