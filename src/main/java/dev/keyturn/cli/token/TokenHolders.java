package dev.keyturn.cli.token;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.token.search.HolderSearch;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "holders",
        description =
                "Find who holds a token: exactly with host access, and by its grants without. Exits 3 if some place could not be checked.")
public final class TokenHolders extends Subcommand {
    @Parameters(paramLabel = "TOKEN", description = "An accessor, a unique prefix of one, or a unique description.")
    String token = "";

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        HolderSearch.Result found = workspace
                .tokens()
                .holders(cluster, workspace.tokens().list(cluster).choose(token));
        TextTable table = new TextTable("HOLDER", "BASIS", "EVIDENCE");
        List<Json> holders = new ArrayList<>();
        for (HolderSearch.Suggestion each : found.suggestions()) {
            String basis = each.basis().word();
            table.row(each.holder().toString(), basis, each.evidence());
            holders.add(new Json()
                    .put("holder", each.holder().toString())
                    .put("basis", basis)
                    .put("evidence", each.evidence())
                    .put("byDefault", each.byDefault()));
        }
        cli.answer(json, new Json().put("holders", holders).errors(found.unchecked()), () -> {
            table.printTo(cli.terminal, "No holder was found.");
            cli.terminal.print("Consul does not record who holds a token, so there may be others.");
        });
        return mentionUnchecked(cli, found.unchecked());
    }
}
