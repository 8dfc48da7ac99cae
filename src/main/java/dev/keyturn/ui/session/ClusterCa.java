package dev.keyturn.ui.session;

import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.consul.tls.ConsulTlsChecks;
import java.util.Optional;
import java.util.stream.Stream;

/** Names one of a cluster's two CAs: the one in its nodes' files, or Consul's Connect CA. */
public record ClusterCa(String cluster, CertRotation.Kind kind) {
    public static ClusterCa inFiles(String cluster) {
        return new ClusterCa(cluster, CertRotation.Kind.CA);
    }

    /** Returns the CA that this certificate is, or comes from. Of several clusters that share it, the chosen one goes first. */
    public static Optional<ClusterCa> of(InventoryItem item, Inventory inventory, Session session) {
        Stream<String> trusting = inventory.nodes().stream()
                .filter(node -> node.roots().contains(item.id()))
                .map(NodeTrust::cluster);
        return session.preferredOf(
                        Stream.concat(trusting, item.sightings().stream().map(Sighting::cluster)))
                .map(name ->
                        isFromConnect(item, name) ? new ClusterCa(name, CertRotation.Kind.CONNECT) : inFiles(name));
    }

    /** Consul publishes no other certificates than Connect's. */
    private static boolean isFromConnect(InventoryItem item, String cluster) {
        return item.certificate().filter(ConsulTlsChecks::isAutomatic).isPresent()
                || item.sightings().stream()
                        .anyMatch(each -> each.cluster().equals(cluster) && each.how() == Sighting.How.PUBLISHED);
    }
}
