package dev.keyturn.cli;

import dev.keyturn.base.Json;
import dev.keyturn.enrollment.JoinRecord;
import dev.keyturn.enrollment.JoinScript;
import dev.keyturn.workspace.Joins;
import picocli.CommandLine.Command;

@Command(
        name = "script",
        description =
                "Print a POSIX script that joins with this token, for a node that has only curl and openssl. It holds no secret.")
final class JoinTokenScript extends JoinTokenCommand {
    @Override
    int run(Cli cli, Joins joins, JoinRecord token) {
        String script = JoinScript.of(token, joins.tokens().pin());
        return cli.answer(
                json,
                new Json().put("id", token.id()).put("script", script),
                () -> script.lines().forEach(cli.terminal::print));
    }
}
