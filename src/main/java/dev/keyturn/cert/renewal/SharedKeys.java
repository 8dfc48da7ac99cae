package dev.keyturn.cert.renewal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.host.CertAndKeyFiles;
import dev.keyturn.host.Host;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.probe.TlsProbe;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds the key files that serve several certificate files, on one node or on storage that nodes share. A new key for one would
 * break the others at their next start, so such a key stays, and is signed again.
 */
record SharedKeys(PlanDraft draft) {
    private record Use(InspectedNode node, CertNode.Leaf leaf) {
        String keyId() {
            return node.chain(leaf).get(0).key().id();
        }
    }

    /** Returns the same nodes, with those of their certificates marked that keep their key. */
    List<InspectedNode> mark(List<InspectedNode> nodes) {
        List<Use> uses = new ArrayList<>(usesOf(nodes));
        if (uses.isEmpty()) {
            return nodes;
        }
        uses.addAll(usesOf(othersServing(uses.stream().map(Use::keyId).collect(toSet()), nodes)));
        List<Use> suspects = uses.stream().collect(groupingBy(Use::keyId)).values().stream()
                .filter(alike -> alike.size() > 1)
                .flatMap(List::stream)
                .toList();
        List<CertAndKeyFiles.Inodes> inodes = FanOut.map(
                suspects, use -> use.leaf.on(draft.fleet.host(use.node.site())).inodes());
        Map<String, Set<String>> certificates = new HashMap<>();
        for (int i = 0; i < suspects.size(); i++) {
            certificates
                    .computeIfAbsent(suspects.get(i).keyId() + inodes.get(i).key(), key -> new HashSet<>())
                    .add(inodes.get(i).certificate());
        }
        List<Use> sharing = IntStream.range(0, suspects.size())
                .filter(i -> requireNonNull(certificates.get(
                                        suspects.get(i).keyId() + inodes.get(i).key()))
                                .size()
                        > 1)
                .mapToObj(suspects::get)
                .toList();
        return nodes.stream()
                .map(node -> node.with(node.site().leaves().stream()
                        .map(leaf -> sharing.contains(new Use(node, leaf)) ? keeping(node, leaf) : leaf)
                        .toList()))
                .toList();
    }

    private CertNode.Leaf keeping(InspectedNode node, CertNode.Leaf leaf) {
        CertNode site = node.site();
        Host.KeyFile key =
                draft.fleet.host(site).readPublic(List.of(leaf.key())).keys().get(leaf.key());
        String obstacle = "";
        if (draft.request.stolen() != null) {
            obstacle = "it may be the stolen one";
        } else if (key == null || key.publicPem().isBlank()) {
            obstacle = "there is no working openssl to sign with it";
        } else if (key.mode().matches(".{6}r..")) {
            obstacle = "every user can read it";
        }
        if (!obstacle.isEmpty()) {
            node.obstacles()
                    .put(
                            leaf.certificate(),
                            new Blocker(
                                    ErrorCode.FILE_UNUSABLE,
                                    leaf.key() + " on " + site.name()
                                            + " serves other certificate files too, so it cannot be replaced. Nor can it stay: "
                                            + obstacle,
                                    "give each certificate its own copy of the key"));
        }
        return leaf.keepingKey();
    }

    /** A node that is not part of the plan may depend on the same file. */
    private List<InspectedNode> othersServing(Set<String> keyIds, List<InspectedNode> nodes) {
        Set<NodeId> planned = nodes.stream().map(node -> node.site().id()).collect(toSet());
        List<CertNode> others = draft.census.sites().stream()
                .filter(site -> !planned.contains(site.id())
                        && !site.byHand()
                        && !draft.request.isStolen(site)
                        && !draft.census.down().containsKey(site.name()))
                .toList();
        PlanDraft aside = draft.aside();
        return FanOut.map(
                        others,
                        TlsProbe.WIDTH,
                        site -> draft.fleet.look(draft.fleet.ports(site)).handshakes().values().stream()
                                        .anyMatch(port -> keyIds.contains(
                                                port.leaf().key().id()))
                                ? new NodeInspection(aside, site).run()
                                : Optional.<InspectedNode>empty())
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private static List<Use> usesOf(List<InspectedNode> nodes) {
        return nodes.stream()
                .filter(node -> !node.site().byHand())
                .flatMap(node -> node.site().leaves().stream()
                        .filter(leaf -> !leaf.key().isEmpty())
                        .map(leaf -> new Use(node, leaf)))
                .toList();
    }
}
