package dev.keyturn.cli;

import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.ClaimApi;
import dev.keyturn.workspace.Workspace;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "colleagues", description = "Show what other workstations say, in Consul's KV, that they are rotating.")
final class RotationColleagues extends Subcommand {
    @Override
    int run(Cli cli) {
        Workspace workspace = open(cli);
        List<ClaimApi.Claim> claims = workspace.rotations().ofColleagues(cluster(cli, workspace));
        if (json) {
            new Json()
                    .put(
                            "colleagues",
                            claims.stream()
                                    .map(each -> new Json()
                                            .put("id", each.id())
                                            .put("who", each.who())
                                            .put("phase", each.phase())
                                            .put("updated", each.updated())
                                            .put("tokens", each.tokens()))
                                    .toList())
                    .printTo(cli.terminal);
        } else {
            Table table = new Table("ID", "WHO", "PHASE", "AS OF", "TOKENS");
            claims.forEach(each -> table.row(
                    each.id(), each.who(), each.phase(), PlainText.time(each.updated()), PlainText.few(each.tokens())));
            table.printTo(cli.terminal, "No colleague is rotating anything.");
        }
        return Cli.DONE;
    }
}
