package dev.keyturn.consul.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Writes to the catalog past the agent. The agent undoes them at its next full sync, if its tokens let it. */
public record CatalogEdits(ConsulTransport consul) {
    static final int CAS_TRIES = 8;
    /** A transaction keeps only these fields of a node. */
    private static final Set<String> NODE_IN_TXN = Set.of(
            "ID",
            "Node",
            "Address",
            "Datacenter",
            "TaggedAddresses",
            "Meta",
            "Partition",
            "PeerName",
            "CreateIndex",
            "ModifyIndex");

    /** Adds a NodeMeta key, which the node's agent erases at its next full sync if its token lets it. */
    public void mark(String node, String key) {
        if (!changeMeta(node, meta -> meta.put(key, "probe"))) {
            throw at(node).notInCatalog();
        }
    }

    public void unmark(String node, String key) {
        changeMeta(node, meta -> meta.remove(key));
    }

    /** Returns the marker of that name on the node's services and checks. */
    public RegistrationMarkers markers(String node, String key) {
        return new RegistrationMarkers(at(node), key);
    }

    /** Sets a check's status and notes, and creates it for the service if there is none. */
    public void setCheck(String node, String serviceId, String checkId, String status, String notes) {
        ObjectNode check = at(node).checks().stream()
                .filter(each -> each.path("CheckID").asText().equals(checkId))
                .findFirst()
                .orElseGet(() -> ConsulReply.object()
                        .put("CheckID", checkId)
                        .put("Name", checkId)
                        .put("ServiceID", serviceId));
        at(node).register("Check", check.put("Status", status).put("Notes", notes));
    }

    /** Deregisters the service together with its checks. */
    public void deregisterService(String node, String id) {
        deregister(node, "ServiceID", id);
    }

    public void deregisterCheck(String node, String id) {
        deregister(node, "CheckID", id);
    }

    /** Deregisters the node together with everything on it. */
    public void deregisterNode(String node) {
        consul.send(ConsulCall.put("catalog/deregister").json(at(node).naming()));
    }

    private void deregister(String node, String field, String id) {
        if (id.isEmpty()) {
            throw new IllegalArgumentException("Consul takes an empty ID to mean the whole node");
        }
        consul.send(ConsulCall.put("catalog/deregister").json(at(node).naming().put(field, id)));
    }

    /** Sends the whole node back, with check-and-set unless that would lose a field, as it does a locality. */
    private boolean changeMeta(String node, Consumer<ObjectNode> change) {
        for (int attempt = 0; attempt < CAS_TRIES; attempt++) {
            if (!(at(node).read().path("Node") instanceof ObjectNode entry)) {
                return false;
            }
            ObjectNode meta = metaOf(entry);
            ObjectNode before = meta.deepCopy();
            change.accept(meta);
            if (meta.equals(before)) {
                return true;
            }
            if (!entry.deepCopy().remove(NODE_IN_TXN).isEmpty()) {
                entry.set("NodeMeta", meta);
                entry.remove(List.of("Meta", "CreateIndex", "ModifyIndex"));
                at(node).register(entry.setAll(at(node).naming()));
                return true;
            }
            if (at(node).cas("Node", List.of(entry))) {
                return true;
            }
        }
        throw new KeyturnException(
                ErrorCode.OVERWRITTEN, "something else keeps writing the catalog's entry of " + node, "try again");
    }

    private CatalogNode at(String label) {
        return new CatalogNode(consul, label);
    }

    static ObjectNode metaOf(ObjectNode entry) {
        return entry.path("Meta") instanceof ObjectNode present ? present : entry.putObject("Meta");
    }
}
