package dev.keyturn.cli.join;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinRecords;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show the join tokens, of all clusters unless one is named.")
public final class JoinTokenList extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        if (clusterName != null) {
            anyCluster(cli, workspace);
        }
        JoinRecords stored = workspace.joins().tokens().records();
        List<JoinRecord> tokens =
                stored.without(token -> !covers(token.cluster())).all();
        List<Json> objects =
                tokens.stream().map(token -> JoinTokenCommand.json(cli, token)).toList();
        return cli.answer(json, new Json().put("joinTokens", objects), () -> {
            JoinTokenCommand.print(cli, tokens);
            if (tokens.stream().anyMatch(token -> token.stage() == JoinRecord.Stage.ISSUED)) {
                cli.terminal.print(
                        "This list asks no cluster. 'keyturn join-token show ID' finds out whether a node has arrived.");
            }
        });
    }
}
