package dev.keyturn.cert.journal;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.model.Plan;
import java.time.Duration;
import java.util.ArrayList;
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
        List<CertNode> nodes,
        List<Step> steps,
        List<String> warnings,
        List<Blocker> blockers,
        List<NotChecked> notChecked,
        Set<String> tolerated,
        List<Cert> old,
        List<String> barred,
        List<Aftermath.Leftover> leftovers)
        implements Plan {
    @Override
    public CertPlan accepting(Set<ErrorCode> codes) {
        CertRequest next = request.accepting(codes);
        return new CertPlan(
                cluster, next, nodes, steps, warnings, blockers, notChecked, tolerated, old, barred, leftovers);
    }

    /** Returns the plan for a stolen key, with the steps that follow the rollover and the secrets that it leaves. */
    public CertPlan followedBy(List<Step> more, List<Aftermath.Leftover> left) {
        List<Step> all = new ArrayList<>(steps);
        all.addAll(more);
        left.forEach(each -> all.add(new Step("for you", each.what() + ": " + each.advice() + ".")));
        return new CertPlan(
                cluster,
                request,
                nodes,
                List.copyOf(all),
                warnings,
                blockers,
                notChecked,
                tolerated,
                old,
                barred,
                left);
    }

    @Override
    public boolean hasWork() {
        return request.due() == null || !steps.isEmpty();
    }

    @Override
    public Set<ErrorCode> accepted() {
        return request.accepted();
    }

    @Override
    public String asCommand() {
        return request.command(cluster);
    }

    @Override
    public String summary() {
        return PlainText.count(nodes.size(), "node") + ", "
                + PlainText.count(steps.stream().map(Step::phase).distinct().count(), "step");
    }

    @Override
    public List<String> heading() {
        Duration due = request.due();
        return List.of(
                due != null && !hasWork() && blockers.isEmpty()
                        ? "Nothing that Keyturn can renew on " + cluster + " ends within " + Durations.format(due) + "."
                        : "Plan for " + cluster);
    }

    @Override
    public void describe(Json json) {
        CertStatus.describe(
                json.put("cluster", cluster).put("step", null),
                request.kind(),
                nodes.stream().map(node -> NodeProgress.of(node, List.of())).toList());
    }
}
