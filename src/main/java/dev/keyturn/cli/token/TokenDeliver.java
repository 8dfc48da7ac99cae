package dev.keyturn.cli.token;

import dev.keyturn.app.Workspace;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.PlanCommand;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.plan.HandoverRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "deliver", description = "Give a token's present secret to a holder that was forgotten, or is new.")
public final class TokenDeliver extends PlanCommand {
    @Parameters(paramLabel = "TOKEN", description = "An accessor, a unique prefix of one, or a unique description.")
    String token = "";

    @Option(
            names = "--to",
            paramLabel = "HOLDER",
            required = true,
            description = "Where it goes, written as for 'token rotate'.")
    List<Holder> holders = new ArrayList<>();

    @Option(
            names = "--replacing",
            paramLabel = "TOKEN",
            description =
                    "The token that the holders have now, which stays. Without it, they have an empty setting or a secret that works no longer.")
    @Nullable
    String replacing;

    @Override
    public int run(CommandContext cli) {
        HandoverRequest request = new HandoverRequest(token, null, holders, replacing, Set.copyOf(accepted));
        Workspace workspace = open(cli);
        return carryOut(
                cli,
                workspace,
                workspace.tokens().plan(cluster(cli, workspace), request),
                "Deliver it?",
                Resumption.AS_IT_IS);
    }
}
