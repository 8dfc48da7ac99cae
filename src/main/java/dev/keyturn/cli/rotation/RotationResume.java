package dev.keyturn.cli.rotation;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BlockedException;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.NodeOptions;
import dev.keyturn.cli.procedure.PlanOutput;
import dev.keyturn.cli.procedure.ProcedureOutput;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.token.holder.Holder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "resume", description = "Go on with a paused or interrupted rotation, or its rollback.")
public final class RotationResume extends RotationCommand {
    @Option(names = "--to", paramLabel = "HOLDER", description = "A holder that was missed.")
    List<Holder> holders = new ArrayList<>();

    @Option(
            names = "--dismiss",
            paramLabel = "HOLDER",
            description = "A holder that was found, and is not to be served.")
    List<Holder> dismissed = new ArrayList<>();

    @Option(names = "--plan", description = "Show what the added holders would get, and change nothing.")
    boolean planOnly;

    @Option(
            names = "--confirm",
            paramLabel = "LABEL",
            description =
                    "A manual holder's label, or a failed holder, that has the secret now. For certificates: clients or new-nodes, where a pause asks for it, or a node that was served by hand.")
    List<String> confirmed = new ArrayList<>();

    @Option(names = "--trial", paramLabel = "D", description = "Another length for the trial.")
    @Nullable
    Duration trial;

    @Option(
            names = "--accept",
            paramLabel = "CODE",
            split = ",",
            description =
                    "A new holder's blocker, or the pause's code: trial-damage, holder-uncovered, registration-uncovered or grants-changed.")
    List<String> accepted = new ArrayList<>();

    @Option(
            names = "--skip",
            paramLabel = "N",
            description = "For a batch, another number of dead nodes that may be passed over.")
    @Nullable
    Integer skip;

    @Mixin
    NodeOptions nodes;

    @Override
    int run(CommandContext cli, Workspace workspace, Status status) {
        Procedures procedures = workspace.procedures();
        Resumption change = new Resumption(
                        holders, dismissed, confirmed, Set.of(), Set.of(), trial, skip, nodes.choices(), false, null)
                .acceptingCodes(accepted);
        try {
            if (planOnly || !holders.isEmpty()) {
                List<Plan> plans = procedures.preview(status.id(), change);
                plans.forEach(plan ->
                        PlanOutput.describe(plan, planOnly && !json ? cli.terminal::print : cli.terminal::tell));
                List<Blocker> open = plans.stream()
                        .flatMap(plan -> plan.openBlockers().stream())
                        .toList();
                if (!open.isEmpty()) {
                    throw new BlockedException(open);
                }
                if (planOnly) {
                    List<Json> steps = plans.stream()
                            .flatMap(plan -> plan.stepsJson().stream())
                            .toList();
                    return cli.answer(json, status.json(false).put("steps", steps));
                }
                confirm(
                        cli,
                        "Deliver the " + (status.journal().reverse() ? "old" : "new") + " token to "
                                + Holder.few(holders) + " as well?");
            }
            return ProcedureOutput.follow(
                    cli, json, (progress, stop) -> procedures.resume(status.id(), change, progress, stop));
        } catch (BlockedException e) {
            PlanOutput.complain(cli.terminal, e.blockers());
            List<Json> blockers = e.blockers().stream().map(Blocker::json).toList();
            cli.answer(json, status.json(false).put("blockers", blockers));
            return CommandContext.ATTENTION;
        }
    }

    @Override
    public boolean mayChangeCluster() {
        return !planOnly;
    }
}
