package dev.keyturn.token.trial;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.route.UnapprovedCommands;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.delivery.Places;
import dev.keyturn.token.holder.CommandHolder;
import dev.keyturn.token.holder.FileHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.Holder.Stage;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.holder.ServicesHolder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.ReplicationProof;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TrialMarkers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The delivery phase: stores, then one node, then the other nodes, then commands one by one, then people, and last the restarts. */
public final class HolderDelivery {

    /** Each mostly waits for its agent's sync. This stays under half of the 200 connections that Consul allows one client. */
    private static final int AGENTS_AT_ONCE = 96;

    private final RotationRun run;
    private final Map<NodeId, Node> nodes;

    public HolderDelivery(RotationRun run) {
        this.run = run;
        this.nodes = run.around.nodes();
    }

    /** Returns when every holder has the incoming secret; otherwise throws the reason to pause. */
    public void serveAll() {
        serve(due(Stage.STORES));
        serve(due(Stage.VALUES));
        List<Delivery> due = due(Stage.NODES);
        Optional<NodeId> canary =
                select(each -> each.isSettled() && each.holder().stage() == Stage.NODES)
                                .isEmpty()
                        ? firstThatAnswers(due)
                        : Optional.empty();
        serve(due.stream()
                .filter(each -> canary.equals(Optional.ofNullable(each.node())))
                .toList());
        serve(due.stream()
                .filter(each -> !canary.equals(Optional.ofNullable(each.node())))
                .toList());
        TrialMarkers.clear(run);
        new ReplicationProof(run).ofDelivery();
        serveInTurn(Stage.COMMANDS);
        serve(due(Stage.KEYTURN));
        serve(due(Stage.PEOPLE));
        List<Delivery> manual = due(Stage.PEOPLE);
        if (!manual.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.MANUAL_HOLDER,
                    "waiting for you to place " + run.now().incoming().words() + "'s secret: "
                            + PlainText.few(manual, each -> each.holder().argument()),
                    "confirm each place once it has the secret");
        }
        serveInTurn(Stage.RESTARTS);
    }

    private void serveInTurn(Stage stage) {
        for (Delivery each : due(stage)) {
            synchronized (run.around.restarts()) {
                serve(List.of(each));
            }
        }
    }

    /** Throws if a holder has not been served. This is the last guard before a deletion. */
    static void requireSettled(RotationRun run) {
        List<Holder> open = run.now().deliveries().stream()
                .filter(each -> !each.isSettled())
                .map(Delivery::holder)
                .toList();
        if (!open.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.HOLDER_FAILED,
                    run.now().outgoing().words() + " has not been removed, because " + Holder.few(open)
                            + " has not been served",
                    "resume, or roll back");
        }
    }

    /** A secondary that replicated with a revoked token learns of the successor only by using it. */
    public void serveReplicationSlots() {
        serve(select(each -> !each.isSettled() && each.holder().isSlot(AgentSlot.REPLICATION)));
    }

    /** A process may have registered again with the outgoing token before its restart, or left an instance behind. */
    public void sweep(LeftoverTokenScan disks) {
        List<Node> left = disks.withLeftovers();
        List<Delivery> again = select(each -> each.holder() instanceof ServicesHolder
                && each.result() != Result.CONFIRMED
                && left.contains(nodes.get(each.node())));
        if (!again.isEmpty()) {
            serve(again);
            disks.read();
        }
        disks.requireNoneLeft();
    }

    /** A client matters less than a server. A node that is known to be down would hold the others up. */
    private Optional<NodeId> firstThatAnswers(List<Delivery> due) {
        return due.stream()
                .map(Delivery::node)
                .distinct()
                .flatMap(id -> Stream.ofNullable(nodes.get(id)))
                .sorted(Comparator.comparing(node -> node.member().server()))
                .filter(node -> due.stream()
                                .anyMatch(
                                        each -> node.id().equals(each.node()) && !(each.holder() instanceof FileHolder))
                        ? run.cluster().agentIfReachable(node).isPresent()
                        : node.member().alive())
                .map(Node::id)
                .findFirst();
    }

    /** One journal write announces the whole wave. Nodes are served side by side, each node's places in turn. */
    private void serve(List<Delivery> wave) {
        if (wave.isEmpty()) {
            return;
        }
        run.cancellation.check();
        run.doing("Delivering to "
                + (wave.size() > 3
                        ? PlainText.count(wave.size(), "holder")
                        : PlainText.few(wave, each -> each.holder().toString())));
        run.commit(edit -> {
            edit.phase = Rotation.Phase.DELIVER;
            for (Delivery delivery : wave) {
                edit.delivery(delivery.begun());
                if (delivery.holder().isSlot(AgentSlot.AGENT)) {
                    edit.markers.add(run.cluster().label(requireNonNull(delivery.node())));
                }
            }
        });
        Collection<List<Delivery>> byNode = wave.stream()
                .collect(Collectors.groupingBy(each -> Optional.ofNullable(each.node())))
                .values();
        List<Delivery> failed = FanOut.map(
                        byNode,
                        wave.stream().anyMatch(this::mayNeedSsh) ? FanOut.WIDTH : AGENTS_AT_ONCE,
                        this::deliverInTurn)
                .stream()
                .flatMap(List::stream)
                .filter(each -> each.result() == Result.FAILED)
                .toList();
        if (!failed.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.HOLDER_FAILED,
                    "delivery failed for "
                            + PlainText.few(failed.stream()
                                    .map(each -> each.holder().toString())
                                    .sorted()
                                    .toList())
                            + (run.now().terms().revoked()
                                    ? ""
                                    : "; " + run.now().outgoing().words() + " has not been removed"),
                    "fix it and resume, confirm it if you have placed the secret yourself"
                            + (run.now().reverse() || run.now().terms().revoked() ? "" : ", or roll back"));
        }
    }

    private boolean mayNeedSsh(Delivery delivery) {
        Node node = nodes.get(delivery.node());
        return node == null
                || node.route().ssh() != null
                || run.cluster().hosts().covers(node);
    }
    /** A node whose file could not be changed gets nothing more, since a reload would undo it. */
    private List<Delivery> deliverInTurn(List<Delivery> places) {
        List<Delivery> served = new ArrayList<>();
        for (Delivery place : places) {
            if (served.stream()
                    .anyMatch(each -> each.node() != null
                            && each.holder() instanceof FileHolder
                            && each.result() == Result.FAILED)) {
                run.record(edit -> edit.delivery(place));
            } else {
                served.add(deliver(place));
            }
        }
        return served;
    }

    private Delivery deliver(Delivery before) {
        run.cancellation.check();
        DeliveryOutcome outcome;
        try {
            outcome = leftAsItIs(before)
                    .or(() -> unapproved(before.holder()))
                    .orElseGet(() -> new Places(run.around, nodes).of(before).deliver(run, before.touched()));
        } catch (KeyturnException e) {
            outcome = DeliveryOutcome.failed(e, DeliveryOutcome.Effect.WRITTEN);
        }
        if (outcome.result() == Result.FAILED) {
            if (run.cancellation.isCancelled() && before.holder() instanceof CommandHolder) {
                run.warn(
                        before.holder()
                                + " was interrupted before its result was known. Look at what it restarts; resuming runs it again.");
            }
            run.cancellation.check();
        }
        Delivery after = select(before::isSamePlace)
                .get(0)
                .ended(
                        outcome,
                        switch (outcome.effect()) {
                            case WRITTEN -> true;
                            case NOTHING_WRITTEN -> before.touched();
                            case TAKEN_BACK -> false;
                        });
        run.record(edit -> edit.delivery(after));
        return after;
    }

    /** Where a holder had no token that works, a rollback can only put back what it has seen there. */
    private Optional<DeliveryOutcome> leftAsItIs(Delivery delivery) {
        return Optional.of(DeliveryOutcome.of(Result.CONFIRMED, "left as it is, since there is no token to give back"))
                .filter(outcome -> !run.now().hasIncomingToken()
                        && !delivery.holder().isContent()
                        && delivery.displaced() == null);
    }

    /** A plan refuses such a command too, but a revocation has no plan. */
    private Optional<DeliveryOutcome> unapproved(Holder holder) {
        try {
            if (holder instanceof CommandHolder) {
                // By the holders as they were given, since the delivery has its fields filled in.
                run.now().terms().holders().stream()
                        .filter(each -> each instanceof CommandHolder)
                        .map(Holder::argument)
                        .forEach(run.around.preferences().get(UnapprovedCommands.SECTION)::require);
            }
            if (holder instanceof RestartHolder) {
                run.around
                        .preferences()
                        .get(UnapprovedCommands.SECTION)
                        .require(RestartHolder.command(holder.argument()));
            }
            return Optional.empty();
        } catch (KeyturnException e) {
            return Optional.of(DeliveryOutcome.failed(e, DeliveryOutcome.Effect.NOTHING_WRITTEN));
        }
    }

    /** Files and values that were served before a pause are served again, since a playbook may have reverted them. */
    private List<Delivery> due(Stage stage) {
        return select(each -> each.holder().stage() == stage
                && (!each.isSettled()
                        || (each.result() != Result.CONFIRMED && each.holder().isContent())));
    }

    private List<Delivery> select(Predicate<Delivery> wanted) {
        return run.now().deliveries().stream().filter(wanted).toList();
    }
}
