package dev.keyturn.cli.token;

import static java.util.stream.Collectors.joining;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Durations;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "list", description = "List the cluster's tokens, oldest first. Secrets are never shown.")
public final class TokenListCommand extends Subcommand {
    @Option(
            names = "--search",
            paramLabel = "WORDS",
            description = "Only tokens with all these in their accessor, description, owner, grants, holders or marks.")
    String search = "";

    @Option(names = "--overdue", description = "Only tokens past their maximum age.")
    boolean overdue;

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        TokenList list = workspace.tokens().list(cluster(cli, workspace));
        Instant now = cli.wiring.clock().instant();
        Predicate<String> wanted = ListedToken.search(search);
        List<ListedToken> tokens = list.all().stream()
                .filter(token -> !overdue || token.isOverdue(now))
                .filter(token -> wanted.test(token.searchText()))
                .toList();
        Json object = new Json().put("tokens", json(tokens, now)).errors(list.unchecked());
        cli.answer(json, object, table(tokens, now), "No token matches.");
        return mentionUnchecked(cli, list.unchecked());
    }

    private static TextTable table(List<ListedToken> tokens, Instant now) {
        Function<Instant, String> distance = time -> Durations.roughly(Duration.between(time, now));
        TextTable table = new TextTable("ACCESSOR", "DESCRIPTION", "AGE", "EXPIRES IN", "GRANTS", "MARKS", "HOLDERS");
        for (ListedToken listed : tokens) {
            String grants = listed.token().grants().stream().map(Grant::label).collect(joining(", "));
            table.row(
                    listed.accessor(),
                    PlainText.shorten(listed.token().description(), 48),
                    listed.created().map(distance).orElse(""),
                    listed.token().expires().map(distance).orElse(""),
                    PlainText.shorten(grants, 40),
                    marks(listed, now),
                    PlainText.few(listed.holders(), Holder::toString));
        }
        return table;
    }

    private static String marks(ListedToken listed, Instant now) {
        Stream<String> marks = listed.marks().stream()
                .map(mark -> mark == TokenMark.LOCAL && listed.datacenter() != null
                        ? "local:" + listed.datacenter()
                        : mark.word());
        return Stream.concat(marks, Stream.of("overdue").filter(word -> listed.isOverdue(now)))
                .collect(joining(","));
    }

    static List<Json> json(List<ListedToken> tokens, Instant now) {
        return tokens.stream().map(token -> json(token, now)).toList();
    }

    static Json json(ListedToken listed, Instant now) {
        AclToken token = listed.token();
        return new Json()
                .put("accessor", token.accessor())
                .put("description", token.description())
                .put(
                        "owner",
                        listed.note().owner().isEmpty() ? null : listed.note().owner())
                .put("created", listed.created().orElse(null))
                .put("expires", token.expires().orElse(null))
                .put("local", token.isLocal())
                .put("datacenter", listed.datacenter())
                .put("maxAge", listed.maxAge() == null ? null : Durations.format(listed.maxAge()))
                .put("overdue", listed.isOverdue(now))
                .put(
                        "grants",
                        token.grants().stream().map(TokenListCommand::json).toList())
                .put("marks", listed.marks().stream().map(TokenMark::word).toList())
                .put("holders", listed.holders().stream().map(Holder::toString).toList());
    }

    static Json json(Grant grant) {
        return new Json().put("kind", grant.kind().words().replace(' ', '-')).put("name", grant.name());
    }
}
