package dev.keyturn.token.plan;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationOptions;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What going on would deliver that was not planned before, and what stands in its way.
 *
 * @param undecided after a revocation, the places that would still be neither served nor dismissed
 * @param leftOut the remembered holders that can no longer be served
 */
public record ResumePlan(
        Rotation rotation,
        Resumption resumption,
        List<Delivery> deliveries,
        List<Step> deliverySteps,
        List<Blocker> blockers,
        List<String> warnings,
        List<Holder> undecided,
        List<NotChecked> leftOut)
        implements Plan {
    public RotationOptions terms() {
        return rotation.terms().amended(resumption);
    }

    @Override
    public List<Step> steps() {
        return Stream.concat(
                        deliverySteps.stream(),
                        resumption.dismissed().stream()
                                .map(each -> new Step("dismiss", "Leave " + each + " with the old secret.")))
                .toList();
    }

    @Override
    public Set<ErrorCode> accepted() {
        return terms().accepted();
    }

    @Override
    public ResumePlan accepting(Set<ErrorCode> codes) {
        return new ResumePlan(
                rotation,
                resumption.accepting(codes),
                deliveries,
                deliverySteps,
                blockers,
                warnings,
                undecided,
                leftOut);
    }

    @Override
    public String asCommand() {
        return OpenAction.resume(rotation.id()).bringing(resumption).asCommand();
    }

    @Override
    public List<String> heading() {
        return List.of();
    }
}
