package dev.keyturn.cli;

import dev.keyturn.base.BadInputException;
import dev.keyturn.procedure.BlockedException;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.rotation.BatchStatus;
import dev.keyturn.rotation.Pause;
import dev.keyturn.rotation.ResumePlan;
import dev.keyturn.rotation.Resumption;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.tokens.Holder;
import dev.keyturn.workspace.Renewals;
import dev.keyturn.workspace.Workspace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "resume", description = "Go on with a paused or interrupted rotation, or its rollback.")
final class RotationResume extends RotationCommand {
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
    int run(Cli cli, Renewals renewals, CertRotation rotation) {
        if (!holders.isEmpty() || trial != null || skip != null || planOnly || !dismissed.isEmpty()) {
            throw new BadInputException(
                    "--to, --dismiss, --plan, --trial and --skip are for tokens", "leave them out for certificates");
        }
        return CertOutput.conclude(
                cli,
                json,
                renewals.resume(
                        rotation.id(),
                        nodes.amendment(accepted, confirmed),
                        CertOutput.progress(cli.terminal),
                        cli.interruption.arm()));
    }

    private Resumption resumption(Rotation rotation) {
        nodes.requireUnused();
        Set<Blocker.Code> blockers = new HashSet<>();
        boolean overrule = false;
        Pause pause = rotation.pause();
        for (String code : accepted) {
            if (Pause.OVERRULABLE.contains(code)) {
                if (pause == null || !pause.code().equals(code)) {
                    throw new BadInputException(
                            "rotation " + rotation.id() + " did not pause for " + code, "resume it without that");
                }
                overrule = true;
            } else {
                blockers.add(Blocker.Code.named(code));
            }
        }
        return new Resumption(holders, confirmed, blockers, trial, overrule, dismissed);
    }

    /** Shows what the change would deliver, and asks. Returns false if the command ends at the plan, and throws if that is blocked. */
    private boolean approve(Cli cli, Rotation rotation, Supplier<List<ResumePlan>> planning, Json asItStands) {
        if (holders.isEmpty() && !planOnly) {
            return true;
        }
        List<ResumePlan> plans = planning.get();
        plans.forEach(plan -> PlanOutput.describe(plan, planOnly && !json ? cli.terminal::print : cli.terminal::tell));
        List<Blocker> open =
                plans.stream().flatMap(plan -> plan.openBlockers().stream()).toList();
        if (!open.isEmpty()) {
            throw new BlockedException(open);
        }
        if (!planOnly) {
            confirm(cli, "Deliver " + rotation.incoming().words() + " to " + Holder.few(holders) + " as well?");
        } else if (json) {
            asItStands
                    .put(
                            "steps",
                            PlanOutput.steps(plans.stream()
                                    .flatMap(plan -> plan.steps().stream())
                                    .toList()))
                    .printTo(cli.terminal);
        }
        return !planOnly;
    }

    @Override
    int run(Cli cli, Workspace workspace, BatchStatus batch) {
        Resumption change = resumption(batch.paused().orElse(batch.members().get(0)));
        try {
            if (!approve(
                    cli,
                    batch.members().get(0),
                    () -> workspace.rotations().batches().preview(batch.id(), change),
                    BatchOutput.json(batch, false))) {
                return Cli.DONE;
            }
            return BatchOutput.conclude(
                    cli,
                    json,
                    workspace,
                    workspace
                            .rotations()
                            .batches()
                            .resume(batch.id(), change, skip, new Progress(cli.terminal), cli.interruption.arm()));
        } catch (BlockedException e) {
            return blocked(cli, BatchOutput.json(batch, false), e);
        }
    }

    @Override
    int run(Cli cli, Workspace workspace, Rotation rotation) {
        Resumption change = resumption(rotation);
        try {
            if (!approve(
                    cli,
                    rotation,
                    () -> List.of(workspace.rotations().preview(rotation.id(), change)),
                    RotationOutput.json(rotation, false))) {
                return Cli.DONE;
            }
            return RotationOutput.conclude(
                    cli,
                    json,
                    workspace,
                    workspace
                            .rotations()
                            .resume(rotation.id(), change, new Progress(cli.terminal), cli.interruption.arm()));
        } catch (BlockedException e) {
            return blocked(cli, RotationOutput.json(rotation, false), e);
        }
    }

    private int blocked(Cli cli, Json asItStands, BlockedException refusal) {
        PlanOutput.complain(cli.terminal, refusal.blockers());
        if (json) {
            asItStands.put("blockers", PlanOutput.json(refusal.blockers())).printTo(cli.terminal);
        }
        return Cli.ATTENTION;
    }

    @Override
    boolean mayChangeCluster() {
        return !planOnly;
    }
}
