package dev.keyturn.cli.token;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.PlanCommand;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Grace;
import dev.keyturn.token.plan.BatchPlan;
import dev.keyturn.token.plan.BatchRequest;
import dev.keyturn.token.plan.RotationPlan;
import dev.keyturn.token.plan.RotationRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rotate",
        description =
                "Replace a token: plan, issue a new token, deliver it, then try deleting the old one. Any grants that you name take the place of the old token's.")
public final class TokenRotate extends PlanCommand {
    @Parameters(
            paramLabel = "TOKEN",
            arity = "0..*",
            description = "An accessor, a unique prefix of one, or a unique description. Several make a batch.")
    List<String> tokens = new ArrayList<>();

    @Mixin
    BatchOptions batch;

    @Mixin
    GrantOptions grants;

    @Option(
            names = "--to",
            paramLabel = "HOLDER",
            description =
                    "agent@NODES[:SLOT], services@NODES, file[@NODES]:PATH, kv[@DC]:KEY, query:ID, config:KIND/NAME, store:NAME/KEY, restart@NODES:UNIT, run[@NODES]:COMMAND or manual:LABEL. Default: the holders that are remembered or found.")
    List<Holder> holders = new ArrayList<>();

    @Option(
            names = "--also",
            paramLabel = "HOLDER",
            description = "A holder besides those, such as a restart that the plan asks for.")
    List<Holder> further = new ArrayList<>();

    @Option(
            names = "--trial",
            paramLabel = "D",
            description =
                    "How long to watch after the deletion; 0s for not at all. Default: until every agent has synced, and every blocking query has ended.")
    @Nullable
    Duration trial;

    @Option(
            names = "--grace",
            paramLabel = "D|approval",
            description =
                    "After the delivery, wait with both tokens working: for this long, or for 'rotation approve'. The command ends meanwhile.")
    String grace = "0s";

    @Option(names = "--no-holders", description = "Leave the remembered and found holders out.")
    boolean noHolders;

    @Option(
            names = "--initial-management",
            description =
                    "The servers' configuration names this token, so empty it instead of deleting it. Add =false to say that it does not.")
    @Nullable
    Boolean initialManagement;

    @Override
    public int run(CommandContext cli) {
        if (tokens.size() != 1 || batch.isUsed()) {
            return runBatch(cli);
        }
        Workspace workspace = open(cli);
        RotationPlan plan = workspace
                .tokens()
                .plan(
                        cluster(cli, workspace),
                        new RotationRequest(
                                tokens.get(0),
                                namedHolders(),
                                trial,
                                Set.copyOf(accepted),
                                initialManagement,
                                further,
                                grants.names(),
                                Grace.parse(grace)));
        return carryOut(cli, workspace, plan, "Rotate it?", Resumption.AS_IT_IS);
    }

    private int runBatch(CommandContext cli) {
        if (initialManagement != null || !further.isEmpty() || !grants.names().isEmpty()) {
            throw new BadInputException(
                    "--initial-management, --also and the grants are about one token", "rotate that one by itself");
        }
        BatchRequest request = batch.request(tokens, namedHolders(), trial, Grace.parse(grace), Set.copyOf(accepted));
        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        BatchPlan plan = workspace.tokens().plan(cluster, request);
        if (!yes && batch.ask(cli.terminal, plan.questions())) {
            plan = workspace
                    .tokens()
                    .plan(
                            cluster,
                            batch.request(tokens, namedHolders(), trial, Grace.parse(grace), Set.copyOf(accepted)));
        }
        return carryOut(cli, workspace, plan, "Rotate them?", Resumption.AS_IT_IS);
    }

    private @Nullable List<Holder> namedHolders() {
        return holders.isEmpty() && !noHolders ? null : holders;
    }
}
