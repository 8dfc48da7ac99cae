package dev.keyturn.cli.rotation;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.consul.kv.ClaimApi;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "colleagues", description = "Show what other workstations say, in Consul's KV, that they are rotating.")
public final class RotationColleagues extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        List<ClaimApi.Claim> claims = workspace.rotations().ofColleagues(cluster(cli, workspace));
        TextTable table = new TextTable("ID", "WHO", "PHASE", "AS OF", "TOKENS");
        claims.forEach(each -> table.row(
                each.id(), each.who(), each.phase(), PlainText.time(each.updated()), PlainText.few(each.tokens())));
        List<Json> objects = claims.stream()
                .map(each -> new Json()
                        .put("id", each.id())
                        .put("who", each.who())
                        .put("phase", each.phase())
                        .put("updated", each.updated())
                        .put("tokens", each.tokens()))
                .toList();
        return cli.answer(json, new Json().put("colleagues", objects), table, "No colleague is rotating anything.");
    }
}
