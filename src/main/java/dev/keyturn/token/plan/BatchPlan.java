package dev.keyturn.token.plan;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.inventory.AgentTokens;
import dev.keyturn.token.journal.Batch;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a batch would change, and what stands in its way. Making one changes nothing.
 *
 * @param ownBlockers those that are no one rotation's
 * @param questions the agents whose token could be any of several
 */
public record BatchPlan(
        String cluster,
        BatchRequest request,
        List<List<RotationPlan>> waves,
        List<Batch.Skipped> skipped,
        List<Blocker> ownBlockers,
        List<String> warnings,
        List<AgentTokens.Found> questions)
        implements Plan {
    public List<RotationPlan> plans() {
        return waves.stream().flatMap(List::stream).toList();
    }

    @Override
    public Set<ErrorCode> accepted() {
        return request.accepted();
    }

    @Override
    public boolean hasWork() {
        return !waves.isEmpty();
    }

    @Override
    public String asCommand() {
        return request.asCommand(cluster);
    }

    @Override
    public List<String> heading() {
        List<String> lines = new ArrayList<>(List.of("Plan for " + size() + " on " + cluster));
        if (waves.isEmpty() && ownBlockers.isEmpty()) {
            lines.add("  There is nothing to rotate.");
        }
        for (int wave = 0; wave < waves.size(); wave++) {
            lines.add("  wave " + (wave + 1) + (wave == 0 ? ", the canary" : ""));
            waves.get(wave)
                    .forEach(each -> lines.add("    " + each.old().accessor() + " ("
                            + each.old().token().description() + ")"
                            + (request.purpose() == Purpose.RETIREMENT ? "" : " to " + each.holdersInWords())));
        }
        return lines;
    }

    @Override
    public String summary() {
        if (waves.isEmpty()) {
            return "Nothing to rotate yet";
        }

        return size() + ": "
                + TokenPlan.summary(
                        plans().stream()
                                .flatMap(plan -> plan.deliveries().stream())
                                .toList(),
                        trialLength())
                + PlanSteps.afterGrace(request.grace());
    }

    /** Returns how long its trials are expected to take together. */
    public Duration trialLength() {
        return plans().stream()
                .map(RotationPlan::trialLength)
                .reduce(Duration.ZERO, Durations::longer)
                .multipliedBy(request.trial() == null ? Math.min(2, waves.size()) : waves.size());
    }

    @Override
    public List<Blocker> blockers() {
        Stream<Blocker> ofMembers = plans().stream()
                .flatMap(plan -> plan.blockers().stream()
                        .map(blocker -> new Blocker(
                                blocker.code(),
                                BatchPlanner.prefix(plan) + blocker.message(),
                                blocker.remedy(),
                                blocker.node())));
        return Stream.concat(ofMembers, ownBlockers.stream()).distinct().toList();
    }

    /** Returns it with only some of its rotations. The first that is left becomes the canary. */
    public BatchPlan only(Predicate<RotationPlan> wanted) {
        List<List<RotationPlan>> left = new ArrayList<>(waves.stream()
                .map(wave -> wave.stream().filter(wanted).toList())
                .filter(wave -> !wave.isEmpty())
                .toList());
        if (!left.isEmpty() && left.get(0).size() > 1) {
            List<RotationPlan> first = left.remove(0);
            left.addAll(0, List.of(first.subList(0, 1), first.subList(1, first.size())));
        }
        return new BatchPlan(cluster, request, left, skipped, ownBlockers, warnings, questions);
    }

    private String size() {
        return PlainText.count(plans().size(), "token") + " in " + PlainText.count(waves.size(), "wave");
    }

    @Override
    public List<String> leftAlone() {
        return skipped.stream()
                .map(each -> (each.accessor() == null ? each.title() : each.accessor() + " (" + each.title() + ")")
                        + ": " + each.reason() + ".")
                .toList();
    }

    @Override
    public void describe(Json json) {
        List<Json> rotations = new ArrayList<>();
        for (int wave = 0; wave < waves.size(); wave++) {
            for (RotationPlan each : waves.get(wave)) {
                rotations.add(each.json(each.openBlockers()).put("wave", wave + 1));
            }
        }
        Batch.describe(
                json.put("cluster", cluster),
                plans().stream().flatMap(each -> each.deliveries().stream()),
                skipped,
                rotations,
                request.purpose());
    }

    @Override
    public BatchPlan accepting(Set<ErrorCode> codes) {
        BatchRequest next = new BatchRequest(
                request.tokens(),
                request.agents(),
                request.olderThan(),
                request.own(),
                request.holders(),
                request.trial(),
                Set.copyOf(codes),
                request.wave(),
                request.skip(),
                request.purpose(),
                request.grace());
        return new BatchPlan(
                cluster,
                next,
                waves.stream()
                        .map(wave ->
                                wave.stream().map(plan -> plan.accepting(codes)).toList())
                        .toList(),
                skipped,
                ownBlockers,
                warnings,
                questions);
    }

    /** Returns what happens in each wave, in the words of the first token's own plan. */
    @Override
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
                                                Rotation.Phase.ISSUE.word(),
                                                "For each token, create one with the same description and grants, and wait until every server knows it."),
                                        new Plan.Step(
                                                Rotation.Phase.DELIVER.word(),
                                                "Hand each to its holders: stores first, then nodes side by side, then commands and restarts one at a time."
                                                        + reloads))
                                .filter(step -> request.purpose() == Purpose.ROTATION),
                        Stream.concat(
                                Stream.concat(
                                        PlanSteps.grace(request.grace()).stream(),
                                        Stream.of(
                                                new Plan.Step(
                                                        Rotation.Phase.TRIAL.word(),
                                                        request.trial() == null
                                                                ? "The canary has a trial of its own. The other waves are then served in turn and deleted in turn, under one more trial, so the batch waits about twice as long as this:"
                                                                : "One trial for each wave, over all its tokens. The next wave starts only after it."))),
                                plan.steps().stream()
                                        .filter(step -> step.phase().equals(Rotation.Phase.TRIAL.word())))))
                .toList();
    }
}
