package dev.keyturn.cli.token;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.token.holder.SecretStore;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "add",
        description = "Say how a secret store is read and written. It replaces one of that name, and runs nothing.")
public final class StoreAdd extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "As in the holder store:NAME/KEY.")
    String name = "";

    @Option(names = "--get", paramLabel = "COMMAND", description = "Prints the entry {key}.")
    @Nullable
    String get;

    @Option(names = "--put", paramLabel = "COMMAND", description = "Writes standard input to the entry {key}.")
    @Nullable
    String put;

    @Option(
            names = "--vault",
            paramLabel = "FIELD",
            description = "In place of both: that field of a secret in Vault's KV version 2.")
    @Nullable
    String field;

    @Override
    public int run(CommandContext cli) {
        if (field == null ? get == null || put == null : get != null || put != null) {
            throw new BadInputException("give one way to the store", "either --get and --put, or --vault FIELD");
        }
        SecretStore store = field == null
                ? SecretStore.of(name, requireNonNull(get), requireNonNull(put))
                : SecretStore.vault(name, field, true);
        open(cli).stores().save(store);
        return cli.answer(
                json,
                StoreList.json(store),
                "Saved " + name + ". Its entries are holders: --to store:" + name + "/KEY");
    }
}
