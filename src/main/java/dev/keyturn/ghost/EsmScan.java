package dev.keyturn.ghost;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.catalog.ConsulSession;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.service.Esm;
import dev.keyturn.consul.service.HealthCheck;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Scans for what is particular to consul-esm: instances with no agent, and the external nodes that a ghost keeps to itself. */
final class EsmScan {
    private final ConsulCluster cluster;
    private final List<NotChecked> unchecked;
    private final List<HealthCheck> suspects = new ArrayList<>();

    EsmScan(ConsulCluster cluster, List<NotChecked> unchecked) {
        this.cluster = cluster;
        this.unchecked = unchecked;
    }

    /** An older server stores an instance's session check and never drives it, so it passes on after the session has ended. */
    void begin() {

        List<HealthCheck> open = cluster.catalog().checks().stream()
                .filter(Esm::isSessionCheck)
                .filter(check -> check.isPassing() || QuarantineRepair.isMark(check))
                .toList();
        suspects.addAll(open);
        List<Permission> needed = open.stream()
                .map(check -> Permission.read("session", check.node()))
                .distinct()
                .toList();
        for (Permission right : cluster.lacking(needed)) {
            unchecked.add(
                    new NotChecked(right.segment(), "Keyturn's token lacks session:read on this agentless consul-esm"));
            suspects.removeIf(check -> check.node().equals(right.segment()));
        }
        lookAgain();
    }

    void lookAgain() {
        if (!suspects.isEmpty()) {
            Set<String> withSession = cluster.catalog().sessions().stream()
                    .map(ConsulSession::node)
                    .collect(toSet());
            suspects.removeIf(check -> withSession.contains(check.node()));
        }
    }

    int suspects() {
        return suspects.size();
    }

    List<Ghost> conclude() {
        List<Ghost> ghosts = new ArrayList<>();
        String evidence =
                "This consul-esm runs without an agent, and the session that stands for its health has ended. The catalog still lists it as ";
        for (HealthCheck check : suspects) {
            cluster.catalog()
                    .registrations(check.node())
                    .find(check.service())
                    .filter(each -> each.isPassing() || QuarantineRepair.holds(each))
                    .ifPresent(each -> ghosts.add(
                            new Ghost(check.node(), each, Ghost.Kind.ORPHAN, List.of(evidence + each.status() + "."))));
        }
        return ghosts;
    }

    /** The leader deals work by the catalog, so a ghost keeps its share for as long as it is listed as passing. */
    Ghost withWork(Ghost ghost) {
        if (!ghost.registration().isEsm()
                || ghost.kind() == Ghost.Kind.HIDDEN
                || !ghost.registration().isPassing()) {
            return ghost;
        }
        String key = Esm.workKey(ghost.id());
        if (!cluster.may(Permission.read("key", key))) {
            unchecked.add(new NotChecked(
                    ghost.id(), "its external nodes are unknown: Keyturn's token lacks key:read on " + key));
            return ghost;
        }
        Optional<List<String>> work = Esm.work(cluster.around(ghost.node()).kv().get(key));
        return ghost.with(
                work.map(nodes -> nodes.isEmpty()
                                ? "No external node is dealt to it."
                                : "The consul-esm leader still deals it "
                                        + PlainText.count(nodes.size(), "external node")
                                        + ", which no other instance checks.")
                        .orElse("There is no list of its external nodes at " + key + "."),
                work.orElse(List.of()));
    }
}
