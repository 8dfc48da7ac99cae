package dev.keyturn.ui.common;

import dev.keyturn.consul.ConsulPeers;
import dev.keyturn.inventory.Inventory;
import dev.keyturn.inventory.Item;
import dev.keyturn.inventory.NodeTrust;
import dev.keyturn.inventory.Sighting;
import dev.keyturn.renewal.CertRotation;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Names one of a cluster's two CAs: the one in its nodes' files, or Consul's Connect CA. */
public record ClusterCa(String cluster, CertRotation.Kind kind) {
    public static ClusterCa inFiles(String cluster) {
        return new ClusterCa(cluster, CertRotation.Kind.CA);
    }

    /** Returns the CA that this certificate is, or comes from. Of several clusters that share it, the chosen one goes first. */
    public static Optional<ClusterCa> of(Item item, Inventory inventory, Session session) {
        return Stream.concat(
                        inventory.nodes().stream()
                                .filter(node -> node.roots().contains(item.id()))
                                .map(NodeTrust::cluster),
                        item.sightings().stream().map(Sighting::cluster))
                .filter(session.clusterNames()::contains)
                .min(Comparator.comparing(name -> !name.equals(session.cluster.get())))
                .map(name ->
                        isFromConnect(item, name) ? new ClusterCa(name, CertRotation.Kind.CONNECT) : inFiles(name));
    }

    /** Consul publishes no other certificates than Connect's. */
    private static boolean isFromConnect(Item item, String cluster) {
        return item.certificate().filter(ConsulPeers::isAutomatic).isPresent()
                || item.sightings().stream()
                        .anyMatch(each -> each.cluster().equals(cluster) && each.how() == Sighting.How.PUBLISHED);
    }
}
