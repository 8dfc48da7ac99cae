package dev.keyturn.cli.token;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.GrantRules;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenMark;
import java.util.List;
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
        Terminal terminal = cli.terminal;
        if (json) {
            TokenListCommand.json(listed, cli.wiring.clock().instant())
                    .put(
                            "rules",
                            rules.stream()
                                    .map(each -> TokenListCommand.json(each.grant())
                                            .put("role", each.role())
                                            .put("rules", each.rules()))
                                    .toList())
                    .printTo(terminal);
            return CommandContext.DONE;
        }
        terminal.print("Accessor:    " + listed.accessor());
        terminal.print("Description: " + listed.token().description());
        terminal.print("Created:     " + listed.created().map(PlainText::time).orElse("unknown"));
        terminal.print(
                "Expires:     " + listed.token().expires().map(PlainText::time).orElse("never"));
        terminal.print("Marks:       "
                + (listed.marks().isEmpty()
                        ? "none"
                        : listed.marks().stream().map(TokenMark::word).collect(joining(", "))));
        terminal.print("Holders:     "
                + (listed.holders().isEmpty()
                        ? "none remembered"
                        : listed.holders().stream().map(Holder::toString).collect(joining(", "))));
        for (GrantRules each : rules) {
            terminal.print("");
            terminal.print(each.title());
            requireNonNullElse(each.rules(), "").strip().lines().forEach(line -> terminal.print("    " + line));
        }
        return CommandContext.DONE;
    }
}
