package dev.keyturn.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.demo.SimulatedCall.Refused;
import dev.keyturn.demo.SimulatedCall.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Simulates transactions on nodes, services and checks. One takes fewer fields than the catalog shows, and blanks the rest. */
record SimulatedTxn(Map<String, SimulatedAgent> agents, SimulatedAcls acls) {
    private static final int MOST_OPERATIONS = 64;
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
            "Type",
            "Namespace",
            "Partition",
            "ExposedPort",
            "PeerName",
            "Definition",
            "CreateIndex",
            "ModifyIndex");

    private static final Set<String> SERVICE_KEPT =
            Set.of("ID", "Service", "Kind", "Tags", "Address", "Meta", "Port", "Weights", "EnableTagOverride");

    /** Nothing is written unless every operation can be. */
    Reply answer(JsonNode operations, String caller) {
        if (operations.size() > MOST_OPERATIONS) {
            throw new Refused(413, "Transaction contains too many operations");
        }
        List<Runnable> writes = new ArrayList<>();
        List<Object> results = new ArrayList<>();
        for (JsonNode operation : operations) {
            if (operation.at("/Check/Check") instanceof ObjectNode check) {
                writes.add(casCheck(check));
            } else if (operation.at("/Service/Service") instanceof ObjectNode service) {
                SimulatedRegistry registry = agent(operation.path("Service")).registry;
                JsonNode listed =
                        registry.services.inCatalog.get(service.path("ID").asText());
                if (operation.at("/Service/Verb").asText().equals("get") && listed != null) {
                    results.add(Map.of("Service", listed));
                } else {
                    requireCurrent(listed, service);
                    writes.add(() -> registry.list(
                            registry.services, service.retain(SERVICE_KEPT).put("PeerName", "")));
                }
            } else {
                writes.add(casNode(operation.at("/Node/Node"), caller));
            }
        }
        writes.forEach(Runnable::run);
        return Reply.of(Map.of("Results", results));
    }

    private Runnable casCheck(ObjectNode sent) {
        SimulatedCall.refuseFields(sent, field -> !CHECK_IN_TXN.contains(field));
        SimulatedRegistry registry = agent(sent).registry;
        requireCurrent(registry.checks.inCatalog.get(sent.path("CheckID").asText()), sent);
        return () -> registry.list(
                registry.checks, sent.put("Type", "").put("Interval", "").put("Timeout", ""));
    }

    private Runnable casNode(JsonNode sent, String caller) {
        SimulatedAgent node = agent(sent);
        requireCurrent(node.entry, sent);
        acls.require(caller, "node", node.name, "write");
        return () -> {
            node.entry.remove("Locality");
            node.setMeta(sent.path("Meta"));
        };
    }

    private SimulatedAgent agent(JsonNode naming) {
        return Optional.ofNullable(agents.get(naming.path("Node").asText()))
                .orElseThrow(() -> new Refused(409, "index is stale"));
    }

    private static void requireCurrent(@Nullable JsonNode listed, JsonNode sent) {
        if (listed == null
                || listed.path("ModifyIndex").asLong()
                        != sent.path("ModifyIndex").asLong()) {
            throw new Refused(409, "index is stale");
        }
    }
}
