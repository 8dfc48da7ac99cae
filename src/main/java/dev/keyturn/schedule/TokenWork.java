package dev.keyturn.schedule;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.schedule.saved.Duty;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.schedule.saved.Schedule.Tracked;
import dev.keyturn.token.audit.TokenAudit;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ManualHolder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.journal.Grace;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.plan.BatchPlan;
import dev.keyturn.token.plan.BatchRequest;
import dev.keyturn.token.plan.RotationPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans the rotation of a schedule's tokens, or of its agents' own. One that is blocked does not hold the others up. */
record TokenWork(Jobs jobs, String cluster, Duty duty) implements Work {
    @Override
    public Survey survey(History history) {
        BatchPlan plan = plan(duty.tokens(), null);
        Map<String, ListedToken> listed = listed();
        Map<String, Set<String>> places = new LinkedHashMap<>();
        Map<String, Set<String>> remembered = new HashMap<>();
        for (RotationPlan each : plan.plans()) {
            places.put(each.old().accessor(), holdersOf(each));
            remembered.put(
                    each.old().accessor(),
                    holdersOf(each).stream()
                            .filter(vouchedFor(each, history)::contains)
                            .collect(toSet()));
        }
        plan.plans().forEach(each -> requireLastingUntilDue(each.old().token()));
        // A token on a dead node has no plan, and is the schedule's all the same.
        Stream<String> accessors = Stream.concat(
                places.keySet().stream(), plan.skipped().stream().flatMap(each -> Stream.ofNullable(each.accessor())));
        return new Survey(
                accessors
                        .distinct()
                        .flatMap(accessor -> Stream.ofNullable(listed.get(accessor)))
                        .map(token -> tracked(token, history))
                        .toList(),
                places,
                remembered,
                plan,
                longestTrial(plan));
    }

    @Override
    public List<Tracked> recall(Schedule schedule, History history) {
        Set<String> ids = new HashSet<>();
        return schedule.secrets().stream()
                .map(history::follow)
                .filter(each -> ids.add(each.id()))
                .toList();
    }

    /** An agent's token goes with its agent. A token that was named stays, and is due at once, so that its loss is reported. */
    @Override
    public List<Tracked> verify(List<Tracked> recalled, History history) {
        Map<String, ListedToken> listed = listed();
        return recalled.stream()
                .filter(each -> duty.kind() == Duty.Kind.TOKENS
                        || listed.containsKey(each.id())
                        || jobs.rotations()
                                .records()
                                .unfinishedInvolving(each.id())
                                .isPresent())
                .map(each -> Optional.ofNullable(listed.get(each.id()))
                        .map(token -> tracked(token, history).hinderedBy(each.obstacle()))
                        .orElseGet(() -> dueAtOnce(each)))
                .toList();
    }

    private Tracked dueAtOnce(Tracked lost) {
        Instant born = jobs.now().minus(duty.every());
        return born.isBefore(lost.born()) ? new Tracked(lost.id(), lost.title(), born, lost.obstacle()) : lost;
    }

    @Override
    public String fingerprint() {
        if (duty.kind() != Duty.Kind.AGENTS) {
            return "";
        }
        Stream<String> members = jobs
                .rotations()
                .asking(cluster, around -> around.nodes().keySet())
                .stream()
                .map(NodeId::toString);
        Stream<String> tokens =
                listed().values().stream().filter(TokenAudit::isOurs).map(ListedToken::accessor);
        return Certificates.sha256(
                Stream.concat(members, tokens).sorted().collect(joining("\n")).getBytes(UTF_8));
    }

    @Override
    public boolean concerns(Status unfinished, Tracked secret) {
        return Stream.concat(Stream.of(unfinished), unfinished.members().stream())
                .anyMatch(each -> !each.isFinished()
                        && each.journal() instanceof Rotation rotation
                        && rotation.involves(secret.id()));
    }

    @Override
    public Proposal propose(Schedule schedule, List<Tracked> due, History history) {
        Map<String, ListedToken> listed = listed();
        List<Held> held = new ArrayList<>();
        Map<String, Tracked> open = new LinkedHashMap<>();
        for (Tracked token : due) {
            Optional<Blocker> obstacle = listed.containsKey(token.id())
                    ? history.undone(token.id(), schedule.approved()).map(procedure -> Work.undone(schedule, procedure))
                    : Optional.of(new Blocker(
                            ErrorCode.UNKNOWN_TOKEN,
                            "the token " + token.id() + " no longer exists, and this Keyturn did not replace it",
                            "add the schedule again with its replacement, or drop it: keyturn schedule approve "
                                    + PlainText.shellWord(schedule.name())));
            obstacle.ifPresentOrElse(
                    blocker -> held.add(new Held(List.of(token), List.of(blocker))), () -> open.put(token.id(), token));
        }
        if (open.isEmpty()) {
            return new Proposal(List.of(), held);
        }
        BatchPlan whole = plan(List.copyOf(open.keySet()), duty.every());
        if (!whole.ownBlockers().isEmpty()) {
            held.add(new Held(List.copyOf(open.values()), whole.ownBlockers()));
            return new Proposal(List.of(), held);
        }
        Set<String> known = schedule.secrets().stream().map(Tracked::id).collect(toSet());
        Map<String, Tracked> going = new HashMap<>();
        for (RotationPlan plan : whole.plans()) {
            String accessor = plan.old().accessor();
            // An agent that has joined since brings a token that the schedule has yet to know.
            Tracked token = open.containsKey(accessor)
                    ? open.remove(accessor)
                    : known.contains(accessor)
                                    || jobs.rotations()
                                            .records()
                                            .unfinishedInvolving(accessor)
                                            .isPresent()
                                    || !listed.containsKey(accessor)
                            ? null
                            : tracked(listed.get(accessor), history);
            if (token != null) {
                List<Blocker> blockers = obstacles(schedule, plan, history);
                if (blockers.isEmpty()) {
                    going.put(accessor, token);
                } else {
                    held.add(new Held(List.of(token), blockers));
                }
            }
        }
        open.values().forEach(token -> held.add(new Held(List.of(token), List.of(unplanned(schedule, token, whole)))));
        return new Proposal(ready(whole, going), held);
    }

    /** A token that waits for a person goes alone, and first, since it would hold up its wave. */
    private static List<Ready> ready(BatchPlan whole, Map<String, Tracked> going) {
        Predicate<RotationPlan> goes = plan -> going.containsKey(plan.old().accessor());
        Predicate<RotationPlan> manual =
                plan -> plan.deliveries().stream().anyMatch(each -> each.holder() instanceof ManualHolder);
        Function<RotationPlan, Tracked> token =
                plan -> requireNonNull(going.get(plan.old().accessor()));
        BatchPlan batch = whole.only(goes.and(manual.negate()));
        boolean several = batch.plans().size() > 1;
        Stream<Ready> alone = Stream.concat(
                        whole.plans().stream().filter(goes.and(manual)),
                        several ? Stream.empty() : batch.plans().stream())
                .map(plan -> new Ready(plan, List.of(token.apply(plan)), plan.trialLength()));
        return Stream.concat(
                        alone,
                        several
                                ? Stream.of(new Ready(
                                        batch, batch.plans().stream().map(token).toList(), longestTrial(batch)))
                                : Stream.empty())
                .toList();
    }

    private static List<Blocker> obstacles(Schedule schedule, RotationPlan plan, History history) {
        Set<String> unseen = holdersOf(plan);
        unseen.removeAll(schedule.seen().getOrDefault(plan.old().accessor(), Set.of()));
        unseen.removeAll(vouchedFor(plan, history));
        return Stream.concat(
                        unseen.isEmpty()
                                ? Stream.empty()
                                : Stream.of(Work.newHolders(schedule, "it would go to " + PlainText.few(unseen))),
                        plan.blockers().stream())
                .toList();
    }

    /** These were given the token by its last rotation, or are remembered by name. A glob vouches for no node that has joined since. */
    private static Set<String> vouchedFor(RotationPlan plan, History history) {
        return Stream.of(
                        history.holdersGiven(plan.old().accessor()).stream(),
                        plan.terms().oldNote().holders().stream().map(Holder::toString),
                        Stream.of(Holder.KEYTURN.toString()))
                .flatMap(each -> each)
                .collect(toSet());
    }

    private static Blocker unplanned(Schedule schedule, Tracked token, BatchPlan plan) {
        return plan.skipped().stream()
                .filter(each -> token.id().equals(each.accessor()))
                .findFirst()
                .map(skipped -> new Blocker(ErrorCode.NODE_DOWN, skipped.reason(), "start that node"))
                .orElseGet(() -> new Blocker(
                        ErrorCode.AGENT_TOKEN_UNKNOWN,
                        "none of the schedule's agents is seen to have it",
                        "if its agent is gone, retire it, or: keyturn schedule approve "
                                + PlainText.shellWord(schedule.name())));
    }

    private BatchPlan plan(List<String> tokens, @Nullable Duration age) {
        boolean agents = duty.kind() == Duty.Kind.AGENTS;
        return jobs.tokens()
                .plan(
                        cluster,
                        new BatchRequest(
                                agents ? List.of() : tokens,
                                duty.agents(),
                                agents ? age : null,
                                Map.of(),
                                null,
                                duty.trial(),
                                Set.of(),
                                BatchRequest.USUAL_WAVE,
                                duty.skip(),
                                Purpose.ROTATION,
                                duty.grace()));
    }

    private Map<String, ListedToken> listed() {
        return jobs.tokens().list(cluster).all().stream()
                .filter(token -> !token.isBeyondRotation())
                .collect(Collectors.toMap(ListedToken::accessor, token -> token, (first, second) -> first));
    }

    private static Duration longestTrial(BatchPlan plan) {
        return plan.plans().stream().map(RotationPlan::trialLength).reduce(Duration.ZERO, Durations::longer);
    }

    private static Set<String> holdersOf(RotationPlan plan) {
        return plan.deliveries().stream()
                .map(each -> each.holder().toString())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** After a grace period or a pause as long as the interval, the next rotation still waits for half of one. */
    private Tracked tracked(ListedToken token, History history) {
        Instant born = history.birthOf(token);
        return new Tracked(
                token.accessor(),
                token.token().title(),
                history.endOfRotationTo(token.accessor())
                        .map(end -> end.minus(duty.every().dividedBy(2)))
                        .filter(born::isBefore)
                        .orElse(born));
    }

    /** A successor has the same lifetime, so the schedule would always come too late. */
    private void requireLastingUntilDue(AclToken token) {
        Duration needed = duty.every()
                .plus(Optional.ofNullable(duty.grace()).map(Grace::length).orElse(Duration.ZERO));
        token.lifetime().filter(lifetime -> lifetime.compareTo(needed) <= 0).ifPresent(lifetime -> {
            throw new BadInputException(
                    "'" + PlainText.shorten(token.title(), 60) + "' expires after " + Durations.roughly(lifetime)
                            + ", before it would be replaced",
                    "give the schedule a shorter interval");
        });
    }
}
