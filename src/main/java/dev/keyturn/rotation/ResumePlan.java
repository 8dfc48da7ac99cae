package dev.keyturn.rotation;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Unchecked;
import dev.keyturn.engine.Action;
import dev.keyturn.engine.Plan;
import dev.keyturn.engine.Resumption;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.tokens.Holder;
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
        List<Unchecked> leftOut)
        implements Plan {
    public Terms terms() {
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
        return Action.resume(rotation.id()).bringing(resumption).asCommand();
    }

    @Override
    public List<String> heading() {
        return List.of();
    }
}
