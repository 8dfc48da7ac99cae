package dev.keyturn.consul;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.KeyturnException;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes to the catalog past the agent. The agent undoes them at its next full sync, if its tokens let it. */
public final class CatalogEdits {
    private static final int CAS_TRIES = 8;
    /** What a transaction keeps of a check. It refuses or blanks every other field. */
    private static final Set<String> CHECK_IN_TXN = Set.of(
            "Node",
            "CheckID",
            "Name",
            "Status",
            "Notes",
            "Output",
            "ServiceID",
            "ServiceName",
            "ServiceTags",
            "Namespace",
            "Partition",
            "PeerName",
            "CreateIndex",
            "ModifyIndex");
    /** What a transaction keeps of a node. */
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

    private final ConsulTransport consul;
    private final CatalogApi catalog;

    public CatalogEdits(ConsulTransport consul) {
        this.consul = consul;
        this.catalog = new CatalogApi(consul);
    }

    /** Adds a NodeMeta key, which the node's agent erases at its next full sync if its token lets it. */
    public void mark(String node, String key) {
        if (!changeMeta(node, meta -> meta.put(key, "probe"))) {
            throw CatalogApi.notInCatalog(node);
        }
    }

    public void unmark(String node, String key) {
        changeMeta(node, meta -> meta.remove(key));
    }

    /**
     * Adds the key to each check's notes, with check-and-set so that no newer status is overwritten. The marker carries the
     * fields that a transaction loses. The agent writes them again when it erases the marker, and so does Keyturn.
     */
    public void markChecks(String node, Set<String> ids, String key) {
        boolean raced = !ids.isEmpty();
        for (int attempt = 0; raced && attempt < CAS_TRIES; attempt++) {
            raced = false;
            for (ObjectNode check : catalog.checksOf(node)) {
                String notes = check.path("Notes").asText("");
                if (ids.contains(check.path("CheckID").asText()) && !notes.contains(key)) {
                    String lost = Base64.getEncoder()
                            .encodeToString(check.deepCopy()
                                    .remove(CHECK_IN_TXN)
                                    .toString()
                                    .getBytes(UTF_8));
                    raced |= !cas(
                            node,
                            "Check",
                            check.retain(CHECK_IN_TXN).put("Notes", notes + " [" + key + " " + lost + "]"));
                }
            }
        }
    }

    /** Takes the key out of the checks' notes, and writes the status that the agent has for each, where one is given. */
    public void unmarkChecks(String node, String key, Function<String, Optional<String>> agentStatus) {
        Pattern marker = Pattern.compile(" \\[" + Pattern.quote(key) + " ([^\\]]*)]");
        for (ObjectNode check : catalog.checksOf(node)) {
            Matcher found = marker.matcher(check.path("Notes").asText(""));
            if (found.find()) {
                check.setAll(carriedBy(found.group(1)));
                check.put("Notes", found.replaceAll(""));
                agentStatus.apply(check.path("CheckID").asText()).ifPresent(status -> check.put("Status", status));
                register(node, "Check", check);
            }
        }
    }

    /** The fields are JSON in base64, which starts with "eyJ". A rotation that was stored in format 1 may have left just the check's type. */
    private static ObjectNode carriedBy(String text) {
        return text.matches("eyJ[A-Za-z0-9+/]+=*")
                        && ConsulReply.parse(Base64.getMimeDecoder().decode(text))
                                        .orElse(null)
                                instanceof ObjectNode fields
                ? fields
                : ConsulReply.object().put("Type", text);
    }

    /**
     * Adds the key to a service's metadata, or takes it out. A transaction would strip the service's proxy and tagged
     * addresses, so there is no check-and-set: the caller sees to it that this has not brought back one that just left.
     */
    public void markService(String node, String id, String key, boolean marked) {
        if (catalog.node(node).path("Services").path(id) instanceof ObjectNode service
                && service.path("Meta").has(key) != marked) {
            if (marked) {
                metaOf(service).put(key, "probe");
            } else if (metaOf(service).without(key).isEmpty()) {
                service.remove("Meta");
            }
            register(node, "Service", service);
        }
    }

    /** Sets a check's status and notes, and creates it for the service if there is none. */
    public void setCheck(String node, String serviceId, String checkId, String status, String notes) {
        ObjectNode check = catalog.checksOf(node).stream()
                .filter(each -> each.path("CheckID").asText().equals(checkId))
                .findFirst()
                .orElseGet(() -> ConsulReply.object()
                        .put("CheckID", checkId)
                        .put("Name", checkId)
                        .put("ServiceID", serviceId));
        register(node, "Check", check.put("Status", status).put("Notes", notes));
    }

    /** With its checks. */
    public void deregisterService(String node, String id) {
        deregister(node, "ServiceID", id);
    }

    public void deregisterCheck(String node, String id) {
        deregister(node, "CheckID", id);
    }

    /** With everything on it. */
    public void deregisterNode(String node) {
        consul.send(ConsulCall.put("catalog/deregister").json(naming(node)));
    }

    private void deregister(String node, String field, String id) {
        if (id.isEmpty()) {
            throw new IllegalArgumentException("Consul takes an empty ID to mean the whole node");
        }
        consul.send(ConsulCall.put("catalog/deregister").json(naming(node).put(field, id)));
    }

    private void register(String node, String field, ObjectNode part) {
        try {
            WholeEntries.send(
                    consul,
                    ConsulCall.put("catalog/register"),
                    naming(node).put("SkipNodeUpdate", true).set(field, part));
        } catch (ConsulException e) {
            // The check's service has been deregistered since it was read, and the check with it.
            if (!e.says("Missing service registration") && !e.says("Unknown service")) {
                throw e;
            }
        }
    }

    /** Sends the whole node back, with check-and-set unless that would lose a field, as it does a locality. */
    private boolean changeMeta(String node, Consumer<ObjectNode> change) {
        for (int attempt = 0; attempt < CAS_TRIES; attempt++) {
            if (!(catalog.node(node).path("Node") instanceof ObjectNode entry)) {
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
                WholeEntries.send(consul, ConsulCall.put("catalog/register"), entry.setAll(naming(node)));
                return true;
            }
            if (cas(node, "Node", entry)) {
                return true;
            }
        }
        throw new KeyturnException(
                "overwritten", "something else keeps writing the catalog's entry of " + node, "try again");
    }

    /** False if somebody else wrote first. */
    private boolean cas(String node, String type, ObjectNode entry) {
        ArrayNode operations = ConsulReply.array();
        operations.addObject().putObject(type).put("Verb", "cas").set(type, entry);
        try {
            consul.send(ConsulCall.put("txn")
                    .json(operations)
                    .in(consul.locate(node).datacenter()));
            return true;
        } catch (ConsulException e) {
            if (e.status() != 409 || e.isDenied()) {
                throw e;
            }
            return false;
        }
    }

    /** These routes take the datacenter from the body. */
    private ObjectNode naming(String label) {
        ConsulTransport.Located located = consul.locate(label);
        ObjectNode body = ConsulReply.object().put("Node", located.node());
        return located.datacenter().isEmpty() ? body : body.put("Datacenter", located.datacenter());
    }

    private static ObjectNode metaOf(ObjectNode entry) {
        return entry.path("Meta") instanceof ObjectNode present ? present : entry.putObject("Meta");
    }
}
