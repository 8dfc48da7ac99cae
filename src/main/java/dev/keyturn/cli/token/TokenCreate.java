package dev.keyturn.cli.token;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Json;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.PlanCommand;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.plan.HandoverRequest;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "create", description = "Make a token and deliver it. Its secret is not shown.")
public final class TokenCreate extends PlanCommand {
    @Option(names = "--description", paramLabel = "TEXT", required = true, description = "What it is for.")
    String description = "";

    @Mixin
    GrantOptions grants;

    @Option(names = "--ttl", paramLabel = "D", description = "How long it is valid. Default: for ever.")
    @Nullable
    Duration lifetime;

    @Option(names = "--local", description = "It counts only in the datacenter at the cluster's address.")
    boolean local;

    @Option(names = "--to", paramLabel = "HOLDER", description = "Where it goes, written as for 'token rotate'.")
    List<Holder> holders = new ArrayList<>();

    @Option(
            names = "--out",
            paramLabel = "F",
            description = "A new file for the secret, which only you can read, or - for standard output.")
    @Nullable
    String out;

    @Option(
            names = "--replacing",
            paramLabel = "TOKEN",
            description =
                    "The token that the holders have now, which stays. Without it, they have an empty setting or a secret that works no longer.")
    @Nullable
    String replacing;

    @Override
    public int run(CommandContext cli) {
        List<Holder> all = new ArrayList<>(holders);
        if (out != null && !isRevealed()) {
            if (Files.exists(InputFiles.path(out), LinkOption.NOFOLLOW_LINKS)) {
                throw new BadInputException(
                        out + " exists already", "choose another file, or make it a holder: --to file:" + out);
            }
            all.add(Holder.of(Holder.Kind.FILE, List.of(), out));
        }
        HandoverRequest request = new HandoverRequest(
                null,
                new HandoverRequest.NewToken(description, grants.names(), lifetime, local, isRevealed()),
                all,
                replacing,
                Set.copyOf(accepted));
        Workspace workspace = open(cli);
        return carryOut(
                cli,
                workspace,
                workspace.tokens().plan(cluster(cli, workspace), request),
                "Create it?",
                Resumption.AS_IT_IS);
    }

    /** Once it is done, a script gets the token and not the procedure. */
    @Override
    protected int conclude(CommandContext cli, Workspace workspace, Status status) {
        if (!status.isFinished() || !(json || isRevealed())) {
            return super.conclude(cli, workspace, status);
        }
        String accessor = ((Rotation) status.journal()).subject().accessor();
        Json token = TokenListCommand.json(
                        workspace.tokens().list(status.cluster()).choose(accessor),
                        cli.wiring.clock().instant())
                .put("id", status.id())
                .put("state", status.state().word())
                .errors(status.notChecked());
        if (isRevealed()) {
            String secret = workspace.rotations().revealSecret(status.id()).reveal();
            cli.terminal.tell("Created " + accessor + ".");
            cli.answer(json, token.put("secret", secret), secret);
        } else {
            cli.answer(json, token);
        }
        return mentionUnchecked(cli, status.notChecked());
    }

    private boolean isRevealed() {
        return "-".equals(out);
    }
}
