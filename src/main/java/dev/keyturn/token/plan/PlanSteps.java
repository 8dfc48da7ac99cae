package dev.keyturn.token.plan;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ServicesHolder;
import dev.keyturn.token.inventory.TokenUses;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Grace;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.journal.Timeouts;
import dev.keyturn.token.journal.TrialLength;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts a plan's changes into words. */
final class PlanSteps {
    private static final int SERVICES_NAMED = 20;

    private PlanSteps() {}

    static List<Plan.Step> describe(
            AclToken old, RotationOptions terms, List<Delivery> deliveries, PlanFindings findings, Timeouts pace) {
        List<Plan.Step> steps = new ArrayList<>();
        List<Grant> chosen = terms.grants();
        String lifetime = terms.oldNote()
                .lifetimeOf(old)
                .map(length -> ", valid for " + Durations.format(length))
                .orElse("");
        steps.add(new Plan.Step(
                Rotation.Phase.ISSUE.word(),
                "Create a " + (old.isLocal() ? "local" : "global") + " token"
                        + (terms.datacenter() == null ? "" : " in " + terms.datacenter())
                        + " with the same description and " + (chosen == null ? "" : "other ") + "grants ("
                        + labels(requireNonNullElse(chosen, old.grants())) + ")" + lifetime + "."));
        if (chosen != null) {
            steps.add(
                    new Plan.Step(
                            Rotation.Phase.ISSUE.word(),
                            "It loses: " + labels(notAmong(old.grants(), chosen)) + ". It gains: "
                                    + labels(notAmong(chosen, old.grants()))
                                    + ". Before any delivery, it must have the rights that its agents and registrations need."));
        }
        steps.add(new Plan.Step(Rotation.Phase.ISSUE.word(), "Read it back, and wait until every server knows it."));
        steps.addAll(deliveries(deliveries, findings));
        steps.addAll(grace(terms.grace()));
        steps.addAll(removal(terms, pace, findings));
        return List.copyOf(steps);
    }

    static List<Plan.Step> removal(RotationOptions terms, Timeouts pace, PlanFindings findings) {
        return trial(terms, pace, findings.trialLength).stream()
                .map(text -> new Plan.Step(Rotation.Phase.TRIAL.word(), text))
                .toList();
    }
    /** Returns how long the trial is expected to take, with the listening before it. */
    static Duration trialLength(RotationOptions terms, Timeouts pace, PlanFindings findings) {
        TrialLength length = findings.trialLength;
        return length == null
                ? Duration.ZERO
                : TrialLength.listeningTime(terms, pace)
                        .plus(requireNonNullElse(
                                terms.trial(), length.untilAllHaveAsked().plus(pace.drain())));
    }

    static String labels(List<Grant> grants) {
        return grants.isEmpty() ? "none" : grants.stream().map(Grant::label).collect(joining(", "));
    }

    private static List<Grant> notAmong(List<Grant> grants, List<Grant> others) {
        return grants.stream()
                .filter(grant -> others.stream().noneMatch(grant::isSame))
                .toList();
    }

    static List<Plan.Step> deliveries(List<Delivery> deliveries, PlanFindings findings) {
        List<Plan.Step> steps = new ArrayList<>();
        Map<List<?>, List<Delivery>> alike = deliveries.stream()
                .sorted(Comparator.comparing((Delivery each) -> each.holder().kind())
                        .thenComparing(each -> each.holder().stage()))
                .collect(Collectors.groupingBy(
                        each -> List.of(each.holder().withNodes(List.of()), each.node() == null),
                        LinkedHashMap::new,
                        Collectors.toList()));
        for (List<Delivery> group : alike.values()) {
            Holder holder = group.get(0).holder();
            List<String> nodes = group.stream()
                    .flatMap(each -> each.holder().nodes().stream())
                    .map(NodePattern::text)
                    .toList();
            String text =
                    holder.step(nodes) + (holder instanceof ServicesHolder ? whatIsMoved(nodes, findings.moved) : "");
            steps.add(new Plan.Step(Rotation.Phase.DELIVER.word(), text));
        }
        if (!findings.reloadedForProxies.isEmpty()) {
            steps.add(
                    new Plan.Step(
                            Rotation.Phase.DELIVER.word(),
                            "Reload " + PlainText.few(findings.reloadedForProxies)
                                    + " once the agent token is set there. A proxy that has no token of its own would go on using the old one."));
        }

        return List.copyOf(steps);
    }

    private static String whatIsMoved(List<String> nodes, Map<String, TokenUses> moved) {
        String present = nodes.stream()
                .flatMap(node -> Stream.ofNullable(moved.get(node))
                        .filter(each -> !each.stored().isEmpty())
                        .map(each -> " On " + node + " that is now "
                                + PlainText.atMost(SERVICES_NAMED, TokenUses.words(each.stored())) + "."))
                .collect(joining());
        List<String> reloaded = nodes.stream()
                .filter(node ->
                        moved.containsKey(node) && !moved.get(node).configured().isEmpty())
                .toList();
        return present
                + (present.isEmpty()
                        ? ""
                        : " As proof, each is first registered with a keyturn-probe marker, which must show in the catalog and go again.")
                + (reloaded.isEmpty()
                        ? ""
                        : " Reload " + String.join(", then ", reloaded) + " for what its configuration registers.");
    }

    private static List<String> trial(RotationOptions terms, Timeouts pace, @Nullable TrialLength length) {
        String token = terms.purpose() == Purpose.RETIREMENT ? "the token" : "the old token";
        String removal = terms.initialManagement()
                ? "Take every grant from " + token
                        + ". It stays, because Consul re-creates a missing initial management token"
                : "Delete " + token;
        if (length == null) {
            return List.of(
                    removal + ". Nothing is watched: a holder that was missed stays broken until you roll back.");
        }
        Duration trial = terms.trial();
        return List.of(
                "Listen for " + Durations.format(TrialLength.listeningTime(terms, pace))
                        + " to learn what is already broken.",
                removal + ". Then watch health, locks and the agents' logs "
                        + (trial == null
                                ? "for about "
                                        + Durations.roughly(
                                                length.untilAllHaveAsked().plus(pace.drain()))
                                        + ", so that every blocking query has ended."
                                        + (length.longestSync().compareTo(length.untilAllHaveAsked()) > 0
                                                ? " An agent that has yet to sync makes that up to "
                                                        + Durations.roughly(length.longestSync()) + "."
                                                : "")
                                        + " A lock that has yet to be renewed makes it longer."
                                : "for " + Durations.format(trial) + ".")
                        + " A keyturn-probe marker goes on each node, and on each service or check that the token may have registered.",
                "At the first new damage, restore it and pause. A holder that was missed is down until then, and for up to "
                        + Durations.format(length.tokenTtl()) + " more from the agents' caches.");
    }

    static List<Plan.Step> grace(@Nullable Grace grace) {
        if (grace == null) {
            return List.of();
        }
        return List.of(
                new Plan.Step(
                        "wait",
                        "Wait "
                                + (grace.length() == null
                                        ? "for your approval"
                                        : "for " + Durations.roughly(grace.length()))
                                + " with both tokens working, so that the holders can take up the new secret."),
                new Plan.Step(
                        "wait",
                        "Nothing has to keep running. "
                                + (grace.length() == null
                                        ? "'keyturn rotation approve'"
                                        : "The open window, 'keyturn schedule run' or a resume")
                                + " then checks the holders again, and starts the trial."));
    }

    static String afterGrace(@Nullable Grace grace) {
        return grace == null
                ? ""
                : grace.length() == null
                        ? ", and a wait for approval"
                        : ", and a wait of " + Durations.roughly(grace.length());
    }
}
