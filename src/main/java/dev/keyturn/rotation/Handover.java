package dev.keyturn.rotation;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.Node;
import dev.keyturn.cluster.NodeId;
import dev.keyturn.consul.AgentSlot;
import dev.keyturn.net.FanOut;
import dev.keyturn.tokens.Holder;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The delivery phase: stores, then one agent, then the other agents, then commands one by one, then people. */
final class Handover {
    private final Run run;
    private final Map<NodeId, Node> nodes;

    Handover(Run run) {
        this.run = run;
        this.nodes = Place.byId(run.cluster().nodes());
    }

    /** Returns when every holder has the incoming secret; otherwise throws the reason to pause. */
    void serveAll() {
        // Stores that were served before a pause are looked at again, since a playbook may have reverted them.
        serve(select(each -> each.result() != Delivery.Result.CONFIRMED, Holder.Kind.KV, Holder.Kind.FILE));
        if (select(Delivery::isSettled, Holder.Kind.AGENT).isEmpty()) {
            open(Holder.Kind.AGENT).stream()
                    .filter(each -> place(each) instanceof AgentPlace agent && agent.answers())
                    .findFirst()
                    .ifPresent(canary ->
                            serve(select(each -> Objects.equals(each.node(), canary.node()), Holder.Kind.AGENT)));
        }
        serve(open(Holder.Kind.AGENT));
        Markers.clear(run);
        open(Holder.Kind.RUN).forEach(command -> serve(List.of(command)));
        serve(open(Holder.Kind.KEYTURN));
        List<Delivery> manual = open(Holder.Kind.MANUAL);
        serve(manual);
        if (!manual.isEmpty()) {
            throw new KeyturnException(
                    Pause.MANUAL,
                    "waiting for you to place " + run.now().incoming().words() + "'s secret: "
                            + PlainText.few(manual.stream()
                                    .map(each -> each.holder().argument())
                                    .toList()),
                    "confirm each place once it has the secret");
        }
    }

    /** One journal write announces the whole wave. Nodes are served side by side, each node's places in turn. */
    private void serve(List<Delivery> wave) {
        if (wave.isEmpty()) {
            return;
        }
        run.cancellation.check();
        run.doing("Delivering to "
                + PlainText.few(
                        wave.stream().map(each -> each.holder().toString()).toList()));
        run.commit(edit -> {
            edit.phase = Rotation.Phase.DELIVER;
            for (Delivery delivery : wave) {
                edit.delivery(delivery.begun());
                if (delivery.node() != null && delivery.holder().slot() == AgentSlot.AGENT) {
                    edit.markers.add(delivery.node().name());
                }
            }
        });
        Collection<List<Delivery>> byNode = wave.stream()
                .collect(Collectors.groupingBy(each -> Optional.ofNullable(each.node())))
                .values();
        List<Delivery> failed = FanOut.map(
                        byNode, places -> places.stream().map(this::deliver).toList())
                .stream()
                .flatMap(List::stream)
                .filter(each -> each.result() == Delivery.Result.FAILED)
                .toList();
        if (!failed.isEmpty()) {
            throw new KeyturnException(
                    Pause.HOLDER_FAILED,
                    "delivery failed for "
                            + PlainText.few(failed.stream()
                                    .map(each -> each.holder().toString())
                                    .sorted()
                                    .toList()) + "; " + run.now().outgoing().words() + " has not been removed",
                    "mend it and resume, confirm it if you have placed the secret yourself"
                            + (run.now().reverse() ? "" : ", or roll back"));
        }
    }

    private Delivery deliver(Delivery before) {
        run.cancellation.check();
        Outcome outcome;
        try {
            outcome = place(before).deliver(run, before.touched());
        } catch (KeyturnException e) {
            outcome = Outcome.failed(e, Outcome.Effect.WRITTEN);
        }
        if (outcome.result() == Delivery.Result.FAILED) {
            run.cancellation.check();
        }
        Delivery after = before.ended(
                outcome,
                switch (outcome.effect()) {
                    case WRITTEN -> true;
                    case NOTHING_WRITTEN -> before.touched();
                    case TAKEN_BACK -> false;
                });
        run.record(edit -> edit.delivery(after));
        return after;
    }

    private Place place(Delivery delivery) {
        return Place.of(delivery, nodes, run.around);
    }

    private List<Delivery> open(Holder.Kind kind) {
        return select(each -> !each.isSettled(), kind);
    }

    private List<Delivery> select(Predicate<Delivery> wanted, Holder.Kind... kinds) {
        return run.now().deliveries().stream()
                .filter(each -> List.of(kinds).contains(each.holder().kind()))
                .filter(wanted)
                .toList();
    }
}
