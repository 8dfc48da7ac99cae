package dev.keyturn.token.rotation;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.procedure.Change;
import dev.keyturn.procedure.Claims;
import dev.keyturn.procedure.Execution;
import dev.keyturn.procedure.Steps;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TrialMarkers;
import dev.keyturn.token.plan.ResumePlan;
import dev.keyturn.token.plan.ResumePlanner;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes one rotation forward or back. */
final class RotationSteps implements Steps<Rotation> {
    private final RotationContext around;
    private final RotationRun run;

    /** After a revocation whose found holders were only dismissed, these are the places that are still undecided. */
    private @Nullable List<Holder> undecided;

    RotationSteps(RotationContext around, Execution<Rotation> execution) {
        this.around = around;
        this.run = new RotationRun(around, execution);
    }

    @Override
    public void requireSameCluster() {
        run.now().requireSameCluster(around.cluster().identity());
    }

    /** A member of a batch claims the tokens of the whole batch, under whose ID it is announced. */
    @Override
    public Optional<Claims.Request> claim() {
        Rotation rotation = run.now();
        List<Rotation> claimed = around.preferences()
                .find(RotationRecords.BATCHES, rotation.leadId())
                .map(around.records()::membersOf)
                .orElse(List.of(rotation));
        return Optional.of(new Claims.Request(
                around.cluster(),
                claimed.stream().flatMap(each -> each.accessors().stream()).toList(),
                rotation.isExposed() || rotation.terms().revoked()));
    }

    @Override
    public List<Plan> preview(Resumption resumption) {
        return List.of(ResumePlanner.plan(run, resumption));
    }

    @Override
    public Change<Rotation> resume(Resumption resumption) {
        ResumePlan plan = ResumePlanner.plan(run, resumption);
        undecided = resumption.dismissed().isEmpty() ? null : plan.undecided();
        return ResumeChange.of(run, plan);
    }

    @Override
    public Change<Rotation> turnBack(Resumption resumption) {
        return RollbackChange.of(run, resumption);
    }

    @Override
    public boolean run() {
        if (undecided != null
                && run.now().lacksSuccessor()
                && run.now().deliveries().isEmpty()) {
            return Revocation.withNobodyToServe(run, undecided).isFinished();
        }
        return RotationDriver.toEnd(run).isFinished();
    }

    @Override
    public List<NotChecked> cleanUp() {
        try {
            if (!run.now().markers().isEmpty() || !run.now().probed().isEmpty()) {
                requireSameCluster();
                TrialMarkers.clear(run);
            }
            return List.of();
        } catch (KeyturnException e) {
            return List.of(new NotChecked(
                    run.now().cluster(),
                    "markers named " + run.now().markerKey()
                            + " may be left in the catalog, which could not be reached"));
        }
    }

    @Override
    public void close() {
        around.cluster().close();
    }
}
