package dev.keyturn.cli.token;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.token.stores.SecretStore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "add",
        description =
                "Say how a secret store is read, written and listed. It replaces one of that name, and runs nothing.")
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
            description = "In place of both: Vault's KV, with that as the usual field of a secret.")
    @Nullable
    String field;

    @Option(
            names = "--list",
            paramLabel = "COMMAND",
            description = "With --get and --put: prints the keys, one on each line, so that the store can be searched.")
    String list = "";

    @Option(
            names = "--kubernetes",
            description = "In place of both: the Secrets that your kubectl reaches. A key is NAMESPACE/SECRET/FIELD.")
    boolean kubernetes;

    @Option(
            names = "--context",
            paramLabel = "NAME",
            description = "With --kubernetes: kubectl's context. Default: the current one, at each use.")
    String context = "";

    @Override
    public int run(CommandContext cli) {
        SecretStore store = store();
        open(cli).stores().save(store);
        return cli.answer(
                json,
                StoreList.json(store),
                "Saved " + name + ". Its entries are holders: --to store:" + name
                        + (kubernetes ? "/NAMESPACE/SECRET/FIELD" : "/KEY"));
    }

    private SecretStore store() {
        boolean own = get != null || put != null || !list.isEmpty();
        if (Stream.of(own, field != null, kubernetes).filter(given -> given).count() != 1
                || (own && (get == null || put == null))
                || (!context.isEmpty() && !kubernetes)) {
            throw new BadInputException(
                    "give one way to the store",
                    "--get and --put, with --list if it has one; or --vault FIELD; or --kubernetes, with --context if you like");
        }
        if (kubernetes) {
            return SecretStore.kubernetes(name, context);
        }
        return field == null
                ? SecretStore.of(name, requireNonNull(get), requireNonNull(put)).listedBy(list)
                : SecretStore.vault(name, field);
    }
}
