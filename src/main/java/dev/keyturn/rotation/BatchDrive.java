package dev.keyturn.rotation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.Node;
import dev.keyturn.cluster.NodeId;
import dev.keyturn.net.FanOut;
import dev.keyturn.tokens.Holder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a batch through its waves. A wave that pauses stops those after it. */
final class BatchDrive {
    private final Surroundings around;
    private final String id;
    private final RotationListener listener;
    private final Cancellation cancellation;
    private Resumption forAll = Resumption.AS_IT_IS;
    private volatile String wave = "";

    BatchDrive(Surroundings around, String id, RotationListener told, Cancellation cancellation) {
        this.around = around;
        this.id = id;
        this.cancellation = cancellation;
        this.listener = new RotationListener() {
            @Override
            public void changed(Rotation rotation) {
                told.changed(rotation);
            }

            @Override
            public void doing(String status) {
                told.doing(wave + status);
            }
        };
    }

    /** Journals the direction, and what the administrator brings to the rotations that it concerns. */
    BatchDrive turn(boolean reverse, Resumption change, @Nullable Integer skip) {
        BatchStatus status = status();
        if (reverse && !status.batch().reverse()) {
            List<KeyturnException> refusals = status.members().stream()
                    .flatMap(each -> refusalOfRollback(each).stream())
                    .toList();
            if (refusals.size() == status.members().size()) {
                throw refusals.get(0);
            }
        }
        forAll = new Resumption(List.of(), List.of(), change.accepted(), change.trial(), false);
        shares(reverse, change).forEach((member, share) -> Continuation.begin(run(member), share));
        change(
                batch -> batch.going(reverse, false, requireNonNullElse(skip, batch.skipLimit())),
                reverse ? "batch-rollback" : "batch-resumed",
                reverse ? "Began to roll the batch back" : "Resumed the batch");
        return this;
    }

    /** What each rotation that the change concerns would deliver. */
    List<ResumePlan> preview(Resumption change) {
        return shares(status().batch().reverse(), change).entrySet().stream()
                .map(share -> ResumePlanner.plan(run(share.getKey()), share.getValue()))
                .toList();
    }

    private Map<Rotation, Resumption> shares(boolean reverse, Resumption change) {
        List<Rotation> begun = status().members().stream()
                .filter(each ->
                        !each.isFinished() && each.reverse() == reverse && (each.issued() || each.pause() != null))
                .toList();
        return new BatchShares(id, Place.byId(around.cluster().nodes())).of(change, begun);
    }

    BatchStatus toEnd() {
        Batch batch = status().batch();
        for (List<Integer> stage : stages(batch)) {
            wave = (stage.size() == 1
                            ? "Wave " + (stage.get(0) + 1)
                            : "Waves " + (stage.get(0) + 1) + " to " + (stage.get(stage.size() - 1) + 1))
                    + " of " + batch.waves().size() + ": ";
            Map<List<?>, List<List<Run>>> alike = new LinkedHashMap<>();
            for (int index : stage) {
                runsOf(batch, index).stream()
                        .sorted(Comparator.comparing(run -> run.now().reverse()))
                        .collect(Collectors.groupingBy(BatchDrive::likeness, LinkedHashMap::new, Collectors.toList()))
                        .forEach((key, runs) -> alike.computeIfAbsent(key, any -> new ArrayList<>())
                                .add(runs));
            }
            for (List<List<Run>> waves : alike.values()) {
                if (!new Drive(waves, Batch.deadAmong(status().batch().skipped())).toEnd()) {
                    return status();
                }
            }
        }
        change(
                present -> present.going(present.reverse(), true, present.skipLimit()),
                batch.reverse() ? "batch-rolled-back" : "batch-done",
                batch.reverse() ? "Rolled the batch back" : "Finished the batch");
        return status();
    }

    /** The waves' indexes, in order. The first has a trial of its own. The others share one, unless its length was chosen. */
    private List<List<Integer>> stages(Batch batch) {
        int count = batch.waves().size();
        List<Integer> order = IntStream.range(0, count)
                .mapToObj(step -> batch.reverse() ? count - 1 - step : step)
                .toList();
        boolean chosen = status().members().stream()
                .allMatch(each -> each.terms().amended(forAll).trial() != null);
        return chosen || count == 1
                ? order.stream().map(List::of).toList()
                : List.of(order.subList(0, 1), order.subList(1, count));
    }

    private List<Run> runsOf(Batch batch, int index) {
        List<Rotation> members = status().members().stream()
                .filter(each -> batch.waves().get(index).contains(each.id()))
                .toList();
        return (batch.reverse()
                        ? members.stream().flatMap(each -> reversed(each).stream())
                        : alive(members).stream().map(this::onward))
                .toList();
    }

    /** One that was turned around by itself, or given another length, goes its own way. */
    private static List<?> likeness(Run run) {
        Rotation rotation = run.now();
        return List.of(
                rotation.reverse(),
                Optional.ofNullable(rotation.terms().trial()),
                rotation.terms().removal(rotation.old().token()));
    }

    /** The unfinished ones, less those whose node has died since the plan as far as the limit allows. */
    private List<Rotation> alive(List<Rotation> members) {
        List<Rotation> open =
                members.stream().filter(each -> !each.isFinished()).toList();
        Batch batch = status().batch();
        if (batch.skipLimit() == 0) {
            return open;
        }
        Map<NodeId, Node> nodes = Place.byId(around.cluster().nodes());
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
            Run run = run(member);
            Rollback.begin(
                    run, member.terms().amended(new Resumption(List.of(), List.of(), Set.of(), Duration.ZERO, false)));
            going.add(run.now());
        }
        return going;
    }

    /** None if a dead one may have the successor already, since neither token could then be taken away. */
    private List<String> deadNodesOf(Rotation member, Map<NodeId, Node> nodes) {
        List<NodeId> dead = member.deliveries().stream()
                .filter(each -> !member.reverse()
                        && (each.holder().kind() == Holder.Kind.AGENT
                                || each.holder().kind() == Holder.Kind.SERVICES))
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

    private Run onward(Rotation member) {
        Run run = run(member);
        if (member.pause() != null || !forAll.equals(Resumption.AS_IT_IS)) {
            Continuation.begin(run, forAll);
        }
        return run;
    }

    private Optional<Run> reversed(Rotation member) {
        if (member.reverse()) {
            return member.isFinished() ? Optional.empty() : Optional.of(onward(member));
        }
        Run run = run(member);
        try {
            Rollback.begin(run, member.terms().amended(forAll));
            return Optional.of(run);
        } catch (KeyturnException e) {
            if (!e.code().equals(Rollback.IMPOSSIBLE)) {
                throw e;
            }
            skip(new Batch.Skipped(null, member.old().accessor(), member.title(), e.getMessage()));
            return Optional.empty();
        }
    }

    private Optional<KeyturnException> refusalOfRollback(Rotation member) {
        try {
            Rollback.requirePossible(
                    member,
                    around.preferences().get(RotationRecords.SECTION),
                    around.clock().instant());
            return Optional.empty();
        } catch (KeyturnException e) {
            return Optional.of(e);
        }
    }

    private void skip(Batch.Skipped skipped) {
        change(
                batch -> batch.skipping(skipped),
                "batch-skipped",
                "Left '" + skipped.title() + "' as it is: " + skipped.reason());
    }

    private void change(UnaryOperator<Batch> change, String action, String message) {
        Batch next = change.apply(status().batch());
        around.preferences().update(draft -> {
            draft.change(RotationRecords.SECTION, records -> records.with(next));
            Batches.log(draft, around, next, action, message);
        });
    }

    private Run run(Rotation member) {
        return new Run(around, member, listener, cancellation);
    }

    private BatchStatus status() {
        return around.preferences().get(RotationRecords.SECTION).findBatch(id).orElseThrow();
    }
}
