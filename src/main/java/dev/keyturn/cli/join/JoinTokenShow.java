package dev.keyturn.cli.join;

import dev.keyturn.app.certificates.Joins;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinScript;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "show", description = "Show one join token, after asking the cluster whether its node has arrived.")
public final class JoinTokenShow extends JoinTokenCommand {
    @Override
    int run(CommandContext cli, Joins joins, JoinRecord stored) {
        JoinRecord token = stored;
        List<NotChecked> unchecked = new ArrayList<>();
        try {
            token = joins.tokens().follow(stored);
        } catch (KeyturnException e) {
            unchecked.add(new NotChecked(stored.cluster(), e.messageAndHint()));
        }
        if (json) {
            json(cli, token).errors(unchecked).printTo(cli.terminal);
        } else {
            print(cli, List.of(token));
            if (token.state(cli.wiring.clock().instant()) == JoinRecord.State.OPEN) {
                cli.terminal.print(
                        "A node that cannot reach the listener makes a request for 'keyturn join-token sign' with:");
                cli.terminal.print(JoinScript.requestCommand(token));
            }
        }
        return mentionUnchecked(cli, unchecked);
    }
}
