package dev.keyturn.cli.cert;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.certificates.Renewals;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.journal.CertPlan;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.NodeOptions;
import dev.keyturn.cli.procedure.PlanCommand;
import dev.keyturn.procedure.model.Resumption;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that plans work on a cluster's certificates, and then does it. */
abstract class CertCommand extends PlanCommand {
    @Mixin
    NodeOptions nodes;

    @Option(
            names = "--cert-lifetime",
            paramLabel = "D",
            description =
                    "Default: as long as the old certificate, or 365d if that was under 30d. Never beyond the CA.")
    @Nullable
    Duration lifetime;

    abstract CertRequest request();

    /** Returns a request about a whole cluster's CA, with the options that all such commands have. */
    final CertRequest aboutCa(
            CertRotation.Kind kind,
            @Nullable String authority,
            String name,
            @Nullable Duration authorityLifetime,
            @Nullable String stolen) {
        return new CertRequest(
                kind,
                List.of(),
                nodes.leftOut(),
                List.of(),
                lifetime,
                nodes.key,
                nodes.folder(),
                Set.copyOf(accepted),
                null,
                authority,
                name.strip(),
                authorityLifetime,
                null,
                stolen);
    }

    @Override
    public final int run(CommandContext cli) {
        CertRequest request = request();
        Workspace workspace = open(cli);
        String cluster = anyCluster(cli, workspace);
        Renewals renewals = workspace.renewals();
        CertPlan plan = renewals.plan(cluster, request);
        String key = yes || !renewals.takesKeyPath(cluster) ? null : askForKey(cli, plan);
        if (key != null && !key.isBlank()) {
            nodes.key = key.strip();
            plan = renewals.plan(cluster, request());
        }
        return carryOut(cli, workspace, plan, "Go ahead?", Resumption.AS_IT_IS.withNodes(nodes.choices()));
    }

    private @Nullable String askForKey(CommandContext cli, CertPlan plan) {
        return plan.blockers().stream()
                .filter(blocker -> blocker.code() == ErrorCode.KEY_NOT_FOUND)
                .findFirst()
                .flatMap(blocker -> cli.terminal
                        .prompt()
                        .map(prompt -> prompt.line(PlainText.line(blocker.message()) + ". Its path on the node: ")))
                .orElse(null);
    }
}
