package dev.keyturn.cli.join;

import dev.keyturn.app.certificates.Joins;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinScript;
import picocli.CommandLine.Command;

@Command(
        name = "script",
        description =
                "Print a POSIX script that joins with this token, for a node that has only curl and openssl. It holds no secret.")
public final class JoinTokenScript extends JoinTokenCommand {
    @Override
    int run(CommandContext cli, Joins joins, JoinRecord token) {
        String script = JoinScript.of(token, joins.tokens().pin());
        return cli.answer(
                json,
                new Json().put("id", token.id()).put("script", script),
                () -> script.lines().forEach(cli.terminal::print));
    }
}
