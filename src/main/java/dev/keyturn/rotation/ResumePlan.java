package dev.keyturn.rotation;

import dev.keyturn.base.Unchecked;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.tokens.Holder;
import java.util.List;

/**
 * What going on would deliver that was not planned before, and what stands in its way. Making one changes nothing.
 *
 * @param undecided after a revocation, the places that would still be neither served nor dismissed
 * @param leftOut the remembered holders that can no longer be served
 */
public record ResumePlan(
        Terms terms,
        List<Delivery> deliveries,
        List<Plan.Step> steps,
        List<Blocker> blockers,
        List<String> warnings,
        List<Holder> undecided,
        List<Unchecked> leftOut) {
    public List<Blocker> openBlockers() {
        return Blocker.open(blockers, terms.accepted());
    }
}
