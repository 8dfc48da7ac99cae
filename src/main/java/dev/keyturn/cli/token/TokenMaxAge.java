package dev.keyturn.cli.token;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Durations;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.token.inventory.TokenNotes;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "max-age",
        description = "Set the age at which a token, or any of the cluster's, is overdue. It passes to each new token.")
public final class TokenMaxAge extends Subcommand {
    @Parameters(index = "0", paramLabel = "D", description = "0 for no limit.")
    Duration limit = Duration.ZERO;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "TOKEN",
            description = "Without one, the limit is the cluster's.")
    @Nullable
    String token;

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        String accessor = token == null
                ? null
                : workspace.tokens().list(cluster).choose(token).accessor();
        workspace.tokens().limitAge(cluster, requireNonNullElse(accessor, TokenNotes.ALL), limit);
        return cli.answer(
                json,
                new Json().put("accessor", accessor).put("maxAge", limit.isZero() ? null : Durations.format(limit)),
                requireNonNullElse(accessor, "Each token of " + cluster)
                        + (limit.isZero()
                                ? " has no limit of its own."
                                : " is overdue after " + Durations.format(limit) + "."));
    }
}
