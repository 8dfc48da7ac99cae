package dev.keyturn.cli;

import dev.keyturn.base.Json;
import dev.keyturn.tokens.Store;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show the secret stores.")
final class StoreList extends Subcommand {
    @Override
    int run(Cli cli) {
        List<Store> stores = open(cli).stores().saved();
        Table table = new Table("NAME", "GET", "PUT");
        stores.forEach(
                store -> table.row(store.name(), store.get().text(), store.put().text()));
        Json object =
                new Json().put("stores", stores.stream().map(StoreList::json).toList());
        return cli.answer(
                json, object, table, "No stores. Add one: keyturn store add NAME --get COMMAND --put COMMAND");
    }

    static Json json(Store store) {
        return new Json()
                .put("name", store.name())
                .put("get", store.get().text())
                .put("put", store.put().text());
    }
}
