package dev.keyturn.demo;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.demo.SimulatedCall.Refused;
import dev.keyturn.demo.SimulatedCall.Reply;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** Simulates prepared queries. Running one checks its token, and finds nothing. */
final class SimulatedQueries {
    private final SimulatedAcls acls;
    private final Map<String, ObjectNode> queries = new TreeMap<>();

    SimulatedQueries(SimulatedAcls acls) {
        this.acls = acls;
    }

    Reply answer(SimulatedCall call, String caller) {
        List<String> path = List.of(call.path().split("/", -1));
        if (call.method().equals("GET") && path.size() == 1) {
            return Reply.of(acls.allows(caller, "acl", "", "write") ? queries.values() : List.of());
        }
        String id = path.size() == 1 ? UUID.randomUUID().toString() : path.get(1);
        if (path.size() > 1 && !queries.containsKey(id)) {
            throw new Refused(404, "Query not found");
        }
        switch (call.method()) {
            case "GET" -> {
                String token = requireNonNull(queries.get(id)).path("Token").asText("");
                acls.resolve(token.isEmpty() ? caller : token);
            }
            case "DELETE" -> queries.remove(id);
            default -> queries.put(id, ((ObjectNode) call.json()).put("ID", id));
        }
        return Reply.of(Map.of("ID", id));
    }
}
