package dev.keyturn.cli.token;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.GrantRules;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenMark;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Show a token with the rules behind its grants.")
public final class TokenShow extends Subcommand {
    @Parameters(paramLabel = "TOKEN", description = "An accessor, a unique prefix of one, or a unique description.")
    String token = "";

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        ListedToken listed = workspace.tokens().list(cluster).choose(token);
        List<GrantRules> rules = workspace.tokens().rules(cluster, listed);
        List<Json> objects = rules.stream()
                .map(each -> TokenListCommand.json(each.grant())
                        .put("role", each.role())
                        .put("rules", each.rules()))
                .toList();
        Json object =
                TokenListCommand.json(listed, cli.wiring.clock().instant()).put("rules", objects);
        return cli.answer(
                json,
                object,
                () -> print(cli.terminal, listed, rules, cli.wiring.clock().instant()));
    }

    private static void print(Terminal terminal, ListedToken listed, List<GrantRules> rules, Instant now) {
        terminal.print("Accessor:    " + listed.accessor());
        terminal.print("Description: " + listed.token().description());
        terminal.print("Owner:       "
                + (listed.note().owner().isEmpty()
                        ? "nobody is named"
                        : listed.note().owner()));
        terminal.print("Created:     "
                + listed.created().map(time -> PlainText.time(time, now)).orElse("unknown"));
        terminal.print("Expires:     "
                + listed.token()
                        .expires()
                        .map(time -> PlainText.time(time, now))
                        .orElse("never"));
        terminal.print("Marks:       " + listOr("none", listed.marks().stream().map(TokenMark::word)));
        terminal.print("Holders:     "
                + listOr("none remembered", listed.holders().stream().map(Holder::toString)));
        for (GrantRules each : rules) {
            terminal.print("");
            terminal.print(each.title());
            requireNonNullElse(each.rules(), "").strip().lines().forEach(line -> terminal.print("    " + line));
        }
    }

    private static String listOr(String none, Stream<String> items) {
        return items.reduce((before, next) -> before + ", " + next).orElse(none);
    }
}
