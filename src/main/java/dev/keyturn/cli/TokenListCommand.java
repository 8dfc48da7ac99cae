package dev.keyturn.cli;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.AclToken;
import dev.keyturn.consul.Grant;
import dev.keyturn.tokens.Holder;
import dev.keyturn.tokens.ListedToken;
import dev.keyturn.tokens.Mark;
import dev.keyturn.workspace.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "list", description = "List the cluster's tokens, oldest first. Secrets are never shown.")
final class TokenListCommand extends Subcommand {
    @Option(
            names = "--search",
            paramLabel = "WORDS",
            description = "Only tokens with all these in their accessor, description, grants, holders or marks.")
    @Nullable
    String search;

    @Override
    int run(Cli cli) {
        Workspace workspace = open(cli);
        List<ListedToken> tokens =
                workspace.tokens().list(cluster(cli, workspace)).all();
        if (search != null) {
            Predicate<String> wanted = ListedToken.search(search);
            tokens = tokens.stream()
                    .filter(token -> wanted.test(token.searchText()))
                    .toList();
        }
        if (json) {
            new Json()
                    .put("tokens", tokens.stream().map(TokenListCommand::json).toList())
                    .printTo(cli.terminal);
            return Cli.DONE;
        }
        Instant now = cli.wiring.clock().instant();
        Function<Instant, String> distance = time -> Durations.roughly(Duration.between(time, now));
        Table table = new Table("ACCESSOR", "DESCRIPTION", "AGE", "EXPIRES IN", "GRANTS", "MARKS", "HOLDERS");
        for (ListedToken listed : tokens) {
            table.row(
                    listed.accessor(),
                    PlainText.shorten(listed.token().description(), 48),
                    listed.created().map(distance).orElse(""),
                    listed.token().expires().map(distance).orElse(""),
                    PlainText.shorten(
                            listed.token().grants().stream().map(Grant::label).collect(joining(", ")), 40),
                    listed.marks().stream().map(Mark::word).collect(joining(",")),
                    PlainText.few(
                            listed.holders().stream().map(Holder::toString).toList()));
        }
        table.printTo(cli.terminal, "No token matches.");
        return Cli.DONE;
    }

    static Json json(ListedToken listed) {
        AclToken token = listed.token();
        return new Json()
                .put("accessor", token.accessor())
                .put("description", token.description())
                .put("created", listed.created().orElse(null))
                .put("expires", token.expires().orElse(null))
                .put("local", token.isLocal())
                .put(
                        "grants",
                        token.grants().stream().map(TokenListCommand::json).toList())
                .put("marks", listed.marks().stream().map(Mark::word).toList())
                .put("holders", listed.holders().stream().map(Holder::toString).toList());
    }

    static Json json(Grant grant) {
        return new Json().put("kind", grant.kind().words().replace(' ', '-')).put("name", grant.name());
    }
}
