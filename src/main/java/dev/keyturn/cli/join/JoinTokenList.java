package dev.keyturn.cli.join;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.join.token.JoinRecord;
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
        List<JoinRecord> tokens = workspace
                .joins()
                .tokens()
                .records()
                .without(token -> !covers(token.cluster()))
                .all();
        if (json) {
            new Json()
                    .put(
                            "joinTokens",
                            tokens.stream()
                                    .map(token -> JoinTokenCommand.json(cli, token))
                                    .toList())
                    .printTo(cli.terminal);
        } else {
            JoinTokenCommand.print(cli, tokens);
            if (tokens.stream().anyMatch(token -> token.stage() == JoinRecord.Stage.ISSUED)) {
                cli.terminal.print(
                        "This list asks no cluster. 'keyturn join-token show ID' finds out whether a node has arrived.");
            }
        }
        return CommandContext.DONE;
    }
}
