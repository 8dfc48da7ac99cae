package dev.keyturn.rotation;

import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.tokens.AgentTokens;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a batch would change, and what stands in its way. Making one changes nothing.
 *
 * @param blockers its own and those of its rotations
 * @param questions the agents whose token could be any of several
 */
public record BatchPlan(
        String cluster,
        BatchRequest request,
        List<List<Plan>> waves,
        List<Batch.Skipped> skipped,
        List<Blocker> blockers,
        List<String> warnings,
        List<AgentTokens.Found> questions) {
    public List<Plan> plans() {
        return waves.stream().flatMap(List::stream).toList();
    }

    public List<Blocker> openBlockers() {
        return Blocker.open(blockers, request.accepted());
    }

    /** The same plan with exactly these blockers accepted. */
    public BatchPlan accepting(Set<Blocker.Code> codes) {
        BatchRequest next = new BatchRequest(
                request.tokens(),
                request.agents(),
                request.olderThan(),
                request.own(),
                request.holders(),
                request.trial(),
                Set.copyOf(codes),
                request.wave(),
                request.skip());
        return new BatchPlan(
                cluster,
                next,
                waves.stream()
                        .map(wave ->
                                wave.stream().map(plan -> plan.accepting(codes)).toList())
                        .toList(),
                skipped,
                blockers,
                warnings,
                questions);
    }

    /** What happens in each wave, in the words of the first token's own plan. */
    public List<Plan.Step> steps() {
        List<String> reloaded = plans().stream()
                .flatMap(plan -> plan.reloaded().stream())
                .distinct()
                .sorted()
                .toList();
        String reloads = reloaded.isEmpty()
                ? ""
                : " Reload " + PlainText.few(reloaded)
                        + ", one at a time, so that proxies and configured services take the new token.";
        return plans().stream()
                .limit(1)
                .flatMap(plan -> Stream.concat(
                        Stream.of(
                                new Plan.Step(
                                        Rotation.Phase.ISSUE,
                                        "For each token, create one with the same description and grants, and wait until every server knows it."),
                                new Plan.Step(
                                        Rotation.Phase.DELIVER,
                                        "Hand each to its holders: stores first, then nodes side by side, then commands one at a time."
                                                + reloads)),
                        Stream.concat(
                                Stream.of(
                                        new Plan.Step(
                                                Rotation.Phase.TRIAL,
                                                request.trial() == null
                                                        ? "The canary has a trial of its own. The other waves are then served in turn and deleted in turn, under one more trial, so the batch waits about twice as long as this:"
                                                        : "One trial for each wave, over all its tokens. The next wave starts only after it.")),
                                plan.steps().stream().filter(step -> step.phase() == Rotation.Phase.TRIAL))))
                .toList();
    }
}
