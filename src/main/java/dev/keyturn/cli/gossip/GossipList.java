package dev.keyturn.cli.gossip;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.gossip.GossipKeys;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show which nodes have which gossip key, by its fingerprint.")
public final class GossipList extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        GossipKeys found = workspace.gossip().keys(cluster(cli, workspace));
        TextTable table = new TextTable("FINGERPRINT", "IN USE", "MEMBERS", "NODES");
        List<Json> keys = new ArrayList<>();
        for (GossipKeys.Key key : found.keys()) {
            Boolean primary = key.primary();
            table.row(
                    key.fingerprint(),
                    primary == null ? "unknown" : primary ? "yes" : "no",
                    String.join(", ", key.pools()),
                    PlainText.few(key.nodes()));
            keys.add(new Json()
                    .put("fingerprint", key.fingerprint())
                    .put("primary", primary)
                    .put("nodes", key.nodes())
                    .put("pools", key.pools()));
        }
        cli.answer(json, new Json().put("keys", keys).errors(found.unchecked()), table, "No key was found.");
        return mentionUnchecked(cli, found.unchecked());
    }
}
