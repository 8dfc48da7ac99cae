package dev.keyturn.cli.token;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.token.inventory.GrantUse;
import dev.keyturn.token.inventory.TokenList;
import java.util.List;
import picocli.CommandLine.Command;

/** Lists the policies or the roles, each with the tokens that have it. */
public abstract class GrantList extends Subcommand {
    private final Grant.Kind kind;
    private final String plural;

    @Command(name = "list", description = "List the policies, each with its tokens. The JSON has the rules too.")
    public static final class Policies extends GrantList {
        public Policies() {
            super(Grant.Kind.POLICY, "policies");
        }
    }

    @Command(name = "list", description = "List the roles, each with its grants and its tokens.")
    public static final class Roles extends GrantList {
        public Roles() {
            super(Grant.Kind.ROLE, "roles");
        }
    }

    private GrantList(Grant.Kind kind, String plural) {
        this.kind = kind;
        this.plural = plural;
    }

    @Override
    public final int run(CommandContext cli) {
        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        TokenList tokens = workspace.tokens().list(cluster);
        List<GrantUse> uses = workspace.tokens().grants(cluster, tokens, kind);
        TextTable table = new TextTable("NAME", "DESCRIPTION", kind == Grant.Kind.ROLE ? "GRANTS" : "ROLES", "TOKENS");
        uses.forEach(use -> table.row(
                use.source().grant().name(),
                PlainText.shorten(use.source().description(), 40),
                kind == Grant.Kind.ROLE
                        ? PlainText.few(use.source().grants(), Grant::label)
                        : PlainText.few(use.roles(), Grant::name),
                PlainText.few(
                        use.tokens(), token -> PlainText.shorten(token.token().title(), 36))));
        cli.answer(
                json,
                new Json().put(plural, uses.stream().map(this::json).toList()).errors(tokens.unchecked()),
                table,
                "The cluster has no " + plural + ".");
        return mentionUnchecked(cli, tokens.unchecked());
    }

    private Json json(GrantUse use) {
        Json json = new Json()
                .put("id", use.source().grant().id())
                .put("name", use.source().grant().name())
                .put("description", use.source().description())
                .put(
                        "tokens",
                        use.tokens().stream()
                                .map(token -> new Json()
                                        .put("accessor", token.accessor())
                                        .put("description", token.token().description()))
                                .toList());
        return kind == Grant.Kind.ROLE
                ? json.put(
                        "grants",
                        use.source().grants().stream()
                                .map(TokenListCommand::json)
                                .toList())
                : json.put("rules", use.rules())
                        .put("roles", use.roles().stream().map(Grant::name).toList());
    }
}
