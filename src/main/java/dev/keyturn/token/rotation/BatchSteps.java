package dev.keyturn.token.rotation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.Change;
import dev.keyturn.procedure.Claims;
import dev.keyturn.procedure.Event;
import dev.keyturn.procedure.Execution;
import dev.keyturn.procedure.Steps;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.ServicesHolder;
import dev.keyturn.token.journal.Batch;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.plan.ResumePlanner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Takes a batch through its waves. A wave that pauses stops those after it. */
final class BatchSteps implements Steps<Batch> {
    private final RotationContext around;
    private final Execution<Batch> execution;
    private final RotationProcedure procedure;
    private final List<Rotation> atStart;
    private Resumption forAll = Resumption.AS_IT_IS;
    private volatile String wave = "";

    BatchSteps(
            RotationContext around, Execution<Batch> execution, RotationProcedure procedure, List<Rotation> members) {
        this.around = around;
        this.execution = execution;
        this.procedure = procedure;
        this.atStart = members;
    }

    @Override
    public void requireSameCluster() {
        atStart.get(0).requireSameCluster(around.cluster().identity());
    }

    @Override
    public Optional<Claims.Request> claim() {
        return Optional.of(new Claims.Request(
                around.cluster(),
                atStart.stream().flatMap(each -> each.accessors().stream()).toList(),
                atStart.stream().anyMatch(Rotation::isExposed)));
    }

    @Override
    public Change<Batch> resume(Resumption change) {
        return share(execution.journal().reverse(), change);
    }

    @Override
    public Change<Batch> turnBack(Resumption change) {
        return share(true, change);
    }

    @Override
    public List<Plan> preview(Resumption change) {
        return shares(execution.journal().reverse(), change).entrySet().stream()
                .<Plan>map(share -> ResumePlanner.plan(run(share.getKey()), share.getValue()))
                .toList();
    }

    @Override
    public void close() {
        around.cluster().close();
    }

    /** Journals what the administrator brings to the rotations that it concerns. */
    private Change<Batch> share(boolean reverse, Resumption change) {
        forAll = Resumption.AS_IT_IS.accepting(change.accepted()).withTrial(change.trial());
        RotationRecords records = around.records();
        // One member's resume may change the journal of the next.
        shares(reverse, change).forEach((member, share) -> ResumeChange.begin(run(records.choose(member.id())), share));
        return Change.of(batch -> batch.withSkipLimit(requireNonNullElse(change.skip(), batch.skipLimit())));
    }

    private Map<Rotation, Resumption> shares(boolean reverse, Resumption change) {
        List<Rotation> begun = members().stream()
                .filter(each ->
                        !each.isFinished() && each.reverse() == reverse && (each.issued() || each.pause() != null))
                .toList();
        return new BatchShares(execution.journal().id(), around.nodes()).of(change, begun);
    }

    @Override
    public boolean run() {
        Batch batch = execution.journal();
        boolean waiting = false;
        if (!GracePeriod.holds(members(), around.records(), execution.time())) {
            FanOut.forEach(members(), member -> GracePeriod.end(run(member)));
        }
        for (List<Integer> stage : stages(batch)) {
            wave = (stage.size() == 1
                            ? "Wave " + (stage.get(0) + 1)
                            : "Waves " + (stage.get(0) + 1) + " to " + (stage.get(stage.size() - 1) + 1))
                    + " of " + batch.waves().size() + ": ";
            Map<List<?>, List<List<RotationRun>>> alike = new LinkedHashMap<>();
            for (int index : stage) {
                runsOf(batch, index).stream()
                        .sorted(Comparator.comparing(run -> run.now().reverse()))
                        .collect(Collectors.groupingBy(BatchSteps::likeness, LinkedHashMap::new, Collectors.toList()))
                        .forEach((key, runs) -> alike.computeIfAbsent(key, any -> new ArrayList<>())
                                .add(runs));
            }
            for (List<List<RotationRun>> waves : alike.values()) {
                RotationDriver driver = new RotationDriver(
                        waves, Batch.deadAmong(execution.journal().skipped()));
                if (!driver.toEnd() && !driver.isWaiting()) {
                    return false;
                }
                waiting |= driver.isWaiting();
            }
        }
        if (waiting) {
            execution.mark(Event.WAITING, Change.none());
        }
        return !waiting;
    }

    /** Returns the waves' indexes, in order. The first has a trial of its own. The others share one, unless its length was chosen. All are served before a grace period, and share it. */
    private List<List<Integer>> stages(Batch batch) {
        int count = batch.waves().size();
        List<Integer> order = IntStream.range(0, count)
                .mapToObj(step -> batch.reverse() ? count - 1 - step : step)
                .toList();
        if (!batch.reverse() && GracePeriod.holds(members(), around.records(), execution.time())) {
            return List.of(order);
        }
        boolean chosen =
                members().stream().allMatch(each -> each.terms().amended(forAll).trial() != null);
        return chosen || count == 1
                ? order.stream().map(List::of).toList()
                : List.of(order.subList(0, 1), order.subList(1, count));
    }

    private List<RotationRun> runsOf(Batch batch, int index) {
        List<Rotation> members = members().stream()
                .filter(each -> batch.waves().get(index).contains(each.id()))
                .toList();
        return (batch.reverse()
                        ? members.stream().flatMap(each -> reversed(each).stream())
                        : alive(members).stream().map(this::onward))
                .toList();
    }

    /** One that was turned around by itself, or given another length, goes its own way. */
    private static List<?> likeness(RotationRun run) {
        Rotation rotation = run.now();
        return List.of(
                rotation.reverse(),
                Optional.ofNullable(rotation.terms().trial()),
                rotation.terms().removal(rotation.old().token()));
    }

    /** Returns the unfinished ones, less those whose node has died since the plan as far as the limit allows. */
    private List<Rotation> alive(List<Rotation> members) {
        List<Rotation> open =
                members.stream().filter(each -> !each.isFinished()).toList();
        Batch batch = execution.journal();
        if (batch.skipLimit() == 0) {
            return open;
        }
        Map<NodeId, Node> nodes = around.nodes();
        List<List<String>> down = FanOut.map(open, member -> deadNodesOf(member, nodes));
        Set<String> dead = Batch.deadAmong(batch.skipped());
        List<Rotation> going = new ArrayList<>();
        for (int i = 0; i < open.size(); i++) {
            Rotation member = open.get(i);
            if (down.get(i).isEmpty()
                    || Stream.concat(dead.stream(), down.get(i).stream())
                                    .distinct()
                                    .count()
                            > batch.skipLimit()) {
                going.add(member);
                continue;
            }
            dead.addAll(down.get(i));
            down.get(i)
                    .forEach(node -> skip(new Batch.Skipped(
                            node, member.old().accessor(), member.title(), node + " cannot be reached")));
            // Rolling it back takes its successor away again, from a store too.
            RotationRun run = run(member);
            run.execution.turnBack(RollbackChange.of(run, Resumption.AS_IT_IS.withTrial(Duration.ZERO)));
            going.add(run.now());
        }
        return going;
    }

    /** Returns none if a dead one may have the successor already, since neither token could then be taken away. */
    private List<String> deadNodesOf(Rotation member, Map<NodeId, Node> nodes) {
        List<NodeId> dead = member.deliveries().stream()
                .filter(each -> !member.reverse()
                        && (each.holder() instanceof AgentHolder || each.holder() instanceof ServicesHolder))
                .map(each -> requireNonNull(each.node()))
                .distinct()
                .filter(node -> Optional.ofNullable(nodes.get(node))
                        .flatMap(around.cluster()::agentIfReachable)
                        .isEmpty())
                .toList();
        return member.deliveries().stream()
                        .anyMatch(each -> each.touched() && each.node() != null && dead.contains(each.node()))
                ? List.of()
                : dead.stream().map(around.cluster()::label).toList();
    }

    private RotationRun onward(Rotation member) {
        RotationRun run = run(member);
        if (member.pause() != null || !forAll.equals(Resumption.AS_IT_IS)) {
            ResumeChange.begin(run, forAll);
        }
        return run;
    }

    private Optional<RotationRun> reversed(Rotation member) {
        if (member.reverse()) {
            return member.isFinished() ? Optional.empty() : Optional.of(onward(member));
        }
        RotationRun run = run(member);
        try {
            run.execution.turnBack(RollbackChange.of(run, forAll));
            return Optional.of(run);
        } catch (KeyturnException e) {
            if (e.code() != ErrorCode.ROLLBACK_IMPOSSIBLE) {
                throw e;
            }
            skip(new Batch.Skipped(null, member.old().accessor(), member.title(), e.getMessage()));
            return Optional.empty();
        }
    }

    private void skip(Batch.Skipped skipped) {
        execution.commit(Change.<Batch>of(batch -> batch.skipping(skipped))
                .with(execution.activity(
                        "batch-skipped", "Left '" + skipped.title() + "' as it is: " + skipped.reason())));
    }

    private RotationRun run(Rotation member) {
        return new RotationRun(around, execution.member(procedure, member, () -> wave));
    }

    private List<Rotation> members() {
        return around.records().membersOf(execution.journal());
    }
}
