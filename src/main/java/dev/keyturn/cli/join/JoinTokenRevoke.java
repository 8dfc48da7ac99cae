package dev.keyturn.cli.join;

import dev.keyturn.app.certificates.Joins;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.join.token.JoinRecord;
import picocli.CommandLine.Command;

@Command(
        name = "revoke",
        description =
                "End a join token, and bar its node's key from renewal. A certificate that it was used for stays valid.")
public final class JoinTokenRevoke extends JoinTokenCommand {
    @Override
    int run(CommandContext cli, Joins joins, JoinRecord token) {
        JoinRecord revoked = joins.tokens().revoke(token.id());
        if (revoked.use() != null) {
            cli.terminal.warn("the token had been used: " + revoked.whatStays());
        }
        return cli.answer(
                json, json(cli, revoked), "Revoked the join token " + token.id() + " of " + token.title() + ".");
    }

    @Override
    public boolean mayChangeCluster() {
        return true;
    }
}
