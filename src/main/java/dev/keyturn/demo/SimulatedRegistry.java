package dev.keyturn.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds one node's services and checks, on its agent and in the catalog. Each part keeps the token that registered it. */
final class SimulatedRegistry {
    /** The agent does not compare these with the catalog's, and so never mends them. */
    private static final List<String> NOT_COMPARED = List.of("ModifyIndex", "Type", "Interval", "Timeout");

    final Parts services = new Parts("Service");
    final Parts checks = new Parts("Check");

    private long index;

    /** Holds services or checks, by ID. An empty token stands for one that always works. */
    static final class Parts {
        final String noun;
        final Map<String, ObjectNode> onAgent = new TreeMap<>();
        final Map<String, ObjectNode> inCatalog = new TreeMap<>();
        final Map<String, String> tokens = new HashMap<>();
        private final Set<String> outOfSync = new TreeSet<>();

        Parts(String noun) {
            this.noun = noun;
        }

        /** Another token alone is no change, and starts no sync. */
        void put(String id, ObjectNode part, String token) {
            tokens.put(id, token);
            if (!isSame(onAgent.put(id, part), part)) {
                outOfSync.add(id);
            }
        }

        void remove(String id) {
            onAgent.remove(id);
            outOfSync.add(id);
        }
    }

    void deregister(String id) {
        for (String service : List.of(id, id + "-sidecar-proxy")) {
            services.remove(service);
            List.copyOf(checks.onAgent.values()).stream()
                    .filter(check -> check.path("ServiceID").asText().equals(service))
                    .forEach(check -> checks.remove(check.path("CheckID").asText()));
        }
    }

    /** Starts a full sync by finding where the catalog differs from the agent. */
    void compare() {
        for (Parts parts : List.of(services, checks)) {
            Stream.concat(parts.onAgent.keySet().stream(), parts.inCatalog.keySet().stream())
                    .filter(id -> !isSame(parts.onAgent.get(id), parts.inCatalog.get(id)))
                    .forEach(parts.outOfSync::add);
        }
    }

    /** Writes each change with the token of its part, and removes with the agent's own. One that is refused waits for the next full sync. */
    void syncChanges(SimulatedAcls acls, boolean mayRemove, Consumer<ObjectNode> log) {
        for (Parts parts : List.of(services, checks)) {
            for (String id : parts.outOfSync) {
                ObjectNode own = parts.onAgent.get(id);
                String token = parts.tokens.getOrDefault(id, "");
                if (own == null ? !mayRemove : !token.isEmpty() && !acls.knows(token)) {
                    String message =
                            parts.noun + (own == null ? " deregistration" : " registration") + " blocked by ACLs";
                    log.accept(SimulatedAgent.line(message).put(parts.noun.toLowerCase(Locale.ROOT), id));
                } else if (own == null) {
                    parts.inCatalog.remove(id);
                } else {
                    // A check is written together with its service.
                    Optional.ofNullable(
                                    services.onAgent.get(own.path("ServiceID").asText()))
                            .ifPresent(service -> list(services, service));
                    list(parts, own);
                }
            }
            parts.outOfSync.clear();
        }
    }

    /** Writes to the catalog. */
    void list(Parts parts, ObjectNode part) {
        String id = part.path(parts.equals(checks) ? "CheckID" : "ID").asText();
        if (!part.equals(withoutIndex(parts.inCatalog.get(id)))) {
            parts.inCatalog.put(id, part.deepCopy().put("ModifyIndex", ++index));
        }
    }

    /** Takes the body of catalog/deregister. */
    void unlist(JsonNode body) {
        services.inCatalog.remove(body.path("ServiceID").asText());
        checks.inCatalog
                .values()
                .removeIf(check -> check.path("CheckID").equals(body.path("CheckID"))
                        || check.path("ServiceID").equals(body.path("ServiceID")));
    }

    private static @Nullable JsonNode withoutIndex(@Nullable ObjectNode part) {
        return part == null ? null : part.deepCopy().without("ModifyIndex");
    }

    private static boolean isSame(@Nullable ObjectNode one, @Nullable ObjectNode other) {
        return one != null
                && other != null
                && one.deepCopy().remove(NOT_COMPARED).equals(other.deepCopy().remove(NOT_COMPARED));
    }
}
