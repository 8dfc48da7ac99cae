package dev.keyturn.cli.token;

import dev.keyturn.app.Workspace;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.PlanCommand;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Resumption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "retire",
        description = "Delete tokens that nothing uses, on trial. At the first damage they come back.")
public final class TokenRetire extends PlanCommand {
    @Parameters(
            paramLabel = "TOKEN",
            arity = "1..*",
            description = "An accessor, a unique prefix of one, or a unique description. Several make a batch.")
    List<String> tokens = new ArrayList<>();

    @Option(
            names = "--trial",
            paramLabel = "D",
            description = "How long to watch after the deletion; 0s for not at all. Default: as for 'token rotate'.")
    @Nullable
    Duration trial;

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        Plan plan = workspace.tokens().planRetirement(cluster(cli, workspace), tokens, trial, Set.copyOf(accepted));
        return carryOut(cli, workspace, plan, tokens.size() == 1 ? "Retire it?" : "Retire them?", Resumption.AS_IT_IS);
    }
}
