package dev.keyturn.token.journal;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Result;
import dev.keyturn.consul.acl.ReplicationApi;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.PauseException;
import dev.keyturn.token.holder.Holder;
import java.time.Duration;
import java.util.List;

/** Shows that secondary datacenters follow, by a change that they have to fetch with the token they have now. */
public record ReplicationProof(RotationRun run) {
    /** Proves the delivery, once every server of a secondary has been given the incoming token. */
    public void ofDelivery() {
        List<Delivery> set = run.now().deliveries().stream()
                .filter(each -> each.holder().isSlot(AgentSlot.REPLICATION) && each.result() == Result.DELIVERED)
                .toList();
        List<String> secondaries = secondaries().stream()
                .filter(name -> set.stream()
                        .anyMatch(
                                each -> requireNonNull(each.node()).datacenter().equals(name)))
                .toList();
        List<String> behind = behind(secondaries, run.pace().proof());
        if (!behind.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.NOT_REPLICATED,
                    String.join(" and ", behind) + " did not copy a change after being given "
                            + run.now().incoming().words(),
                    "check its ACL replication, then resume or roll back");
        }
        set.stream()
                .filter(each -> secondaries.contains(requireNonNull(each.node()).datacenter()))
                .forEach(each -> run.record(edit -> edit.delivery(each.ended(
                        DeliveryOutcome.of(
                                Result.PROVEN,
                                "with this token on all its servers, "
                                        + requireNonNull(each.node()).datacenter()
                                        + " copied a change from the primary"),
                        true))));
    }

    /** Returns those that might be replicating with one of the outgoing tokens, which must still exist. */
    public List<String> atRisk() {
        return !run.cluster().isFederated()
                        || run.now().old().token().isLocal()
                        || run.cluster()
                                .acl()
                                .allowedToAny(run.outgoingSecrets(), List.of(Permission.read("acl", "")))
                                .isEmpty()
                ? List.of()
                : secondaries();
    }

    /** Checks that they still follow after the removal. Throws the reason to pause. */
    public void ofRemoval(List<String> secondaries) {
        List<String> behind = behind(secondaries, run.pace().proof());
        if (!behind.isEmpty()) {
            throw new PauseException(new Pause(
                    ErrorCode.REPLICATION_STOPPED,
                    String.join(" and ", behind) + " stopped replicating when "
                            + run.now().outgoing().words() + " was removed",
                    "add its servers' replication slots as holders, and resume",
                    behind.stream()
                            .flatMap(name -> run.cluster().only(name).nodes().stream())
                            .filter(node -> node.member().server())
                            .map(node -> Holder.agent(node.name(), AgentSlot.REPLICATION))
                            .toList()));
        }
    }

    /** Returns those that do not copy a change in that time. */
    public List<String> stopped(Duration patience) {
        return behind(secondaries(), patience);
    }

    private List<String> secondaries() {
        return run.cluster().isFederated()
                ? run.cluster().datacenters().stream()
                        .filter(run.cluster().replication()::follows)
                        .toList()
                : List.of();
    }

    private List<String> behind(List<String> secondaries, Duration patience) {
        if (secondaries.isEmpty()) {
            return List.of();
        }
        String probe = run.now().markerKey();
        ReplicationApi replication = run.cluster().replication();
        run.doing("Watching a change replicate to " + String.join(" and ", secondaries));
        // With any marker on record, the probe is cleared away too.
        run.commit(edit -> edit.markers.addAll(secondaries));
        // One from before a crash would prove nothing.
        run.cluster().acl().deletePolicy(probe);
        run.cancellation.waitUntil(
                run.pace().patience(), () -> secondaries.stream().noneMatch(name -> replication.hasProbe(name, probe)));
        List<String> stale = secondaries.stream()
                .filter(name -> replication.hasProbe(name, probe))
                .toList();
        replication.placeProbe(probe);
        run.cancellation.waitUntil(
                patience, () -> secondaries.stream().allMatch(name -> replication.hasProbe(name, probe)));
        List<String> behind = secondaries.stream()
                .filter(name -> stale.contains(name) || !replication.hasProbe(name, probe))
                .toList();
        run.cluster().acl().deletePolicy(probe);
        run.record(edit -> secondaries.forEach(edit.markers::remove));
        return behind;
    }
}
