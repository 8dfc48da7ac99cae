package dev.keyturn.cli;

import dev.keyturn.enrollment.JoinRecord;
import dev.keyturn.workspace.Joins;
import picocli.CommandLine.Command;

@Command(
        name = "revoke",
        description =
                "End a join token, and bar its node's key from renewal. A certificate that it was used for stays valid.")
final class JoinTokenRevoke extends JoinTokenCommand {
    @Override
    int run(Cli cli, Joins joins, JoinRecord token) {
        JoinRecord revoked = joins.tokens().revoke(token.id());
        if (revoked.use() != null) {
            cli.terminal.tell("keyturn: warning: the token had been used: " + revoked.whatStays());
        }
        if (json) {
            json(cli, revoked).printTo(cli.terminal);
        } else {
            cli.terminal.print("Revoked the join token " + token.id() + " of " + token.title() + ".");
        }
        return Cli.DONE;
    }

    @Override
    boolean mayChangeCluster() {
        return true;
    }
}
