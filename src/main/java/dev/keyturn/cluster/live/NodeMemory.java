package dev.keyturn.cluster.live;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cockroach.CockroachNode;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Sections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Notes the nodes that one connection sees, so that they can be mended when the cluster cannot be asked. It writes once, when
 * the connection closes, and only if something has changed.
 */
public final class NodeMemory {
    private final Preferences preferences;
    private final Cluster cluster;
    private final Map<String, UnaryOperator<KnownNodes>> sightings = new LinkedHashMap<>();

    public NodeMemory(Preferences preferences, Cluster cluster) {
        this.preferences = preferences;
        this.cluster = cluster;
    }

    public KnownNodes known() {
        return updated(preferences);
    }

    public void sawFolder(NodeId node, String folder) {
        note("folder " + node, known -> known.withFolder(node, folder));
    }

    /** The view names the datacenters that were listed. */
    void sawAgents(String view, List<Node> listed) {
        note("agents " + view, known -> known.withAgents(listed));
    }

    void sawNodes(List<CockroachNode> listed, boolean complete) {
        note("nodes " + complete, known -> known.withNodes(listed, complete));
    }

    void save() {
        try {
            if (isSaved(preferences) && !known().equals(KnownNodes.of(preferences, cluster.name()))) {
                preferences.update(draft -> {
                    if (isSaved(draft)) {
                        draft.put(KnownNodes.TABLE, cluster.name(), updated(draft));
                    }
                });
            }
        } catch (KeyturnException e) {
            Logger.getLogger(NodeMemory.class.getName()).log(Level.WARNING, "the nodes could not be remembered", e);
        }
    }

    /** Settings that are only being tested may lead to another cluster. */
    private boolean isSaved(Sections sections) {
        return ClusterDirectory.of(sections)
                .find(cluster.name())
                .filter(saved ->
                        saved.addresses().equals(cluster.addresses()) && Objects.equals(saved.via(), cluster.via()))
                .isPresent();
    }

    private KnownNodes updated(Sections sections) {
        KnownNodes known = KnownNodes.of(sections, cluster.name());
        for (UnaryOperator<KnownNodes> sighting : noted()) {
            known = sighting.apply(known);
        }
        return known;
    }

    private synchronized List<UnaryOperator<KnownNodes>> noted() {
        return List.copyOf(sightings.values());
    }

    private synchronized void note(String subject, UnaryOperator<KnownNodes> sighting) {
        sightings.put(subject, sighting);
    }
}
