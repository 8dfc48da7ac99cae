package dev.keyturn.cli.token;

import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.token.stores.SecretStore;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show the secret stores.")
public final class StoreList extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        List<SecretStore> stores = open(cli).stores().saved();
        TextTable table = new TextTable("NAME", "GET", "PUT");
        stores.forEach(
                store -> table.row(store.name(), store.get().text(), store.put().text()));
        Json object =
                new Json().put("stores", stores.stream().map(StoreList::json).toList());
        return cli.answer(
                json, object, table, "No stores. Add one: keyturn store add NAME --get COMMAND --put COMMAND");
    }

    static Json json(SecretStore store) {
        return new Json()
                .put("name", store.name())
                .put("get", store.get().text())
                .put("put", store.put().text())
                .put("list", store.list() == null ? null : store.list().text())
                .put("kubernetes", store.kubernetes());
    }
}
