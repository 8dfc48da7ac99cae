package dev.keyturn.renewal;

import dev.keyturn.base.Unchecked;
import dev.keyturn.pki.Cert;
import dev.keyturn.procedure.Blocker;
import java.util.List;
import java.util.Set;

/**
 * What a renewal or a rollover would do. Making it changes nothing.
 *
 * @param tolerated what is unhealthy already, by node
 * @param old the CAs that a rollover removes
 * @param barred the join tokens that a rollover revokes, because their keys are on no node
 */
public record CertPlan(
        String cluster,
        CertRequest request,
        List<Examined> nodes,
        List<Step> steps,
        List<String> warnings,
        List<Blocker> blockers,
        List<Unchecked> unchecked,
        Set<String> tolerated,
        List<Cert> old,
        List<String> barred) {
    /** One change, under the name of its node or step. */
    public record Step(String label, String text) {}

    public CertPlan accepting(Set<Blocker.Code> codes) {
        return new CertPlan(
                cluster,
                request.amended(new Amendment(List.of(), codes, List.of(), Set.of(), null, null, null)),
                nodes,
                steps,
                warnings,
                blockers,
                unchecked,
                tolerated,
                old,
                barred);
    }

    public List<Blocker> openBlockers() {
        return Blocker.open(blockers, request.accepted());
    }
}
