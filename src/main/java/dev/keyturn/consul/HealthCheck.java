package dev.keyturn.consul;

import com.fasterxml.jackson.databind.JsonNode;

/** A check's state, in the catalog or on its agent. The service is empty for a node's own check. */
public record HealthCheck(String node, String id, String service, String status) {
    static HealthCheck of(JsonNode json) {
        return new HealthCheck(
                json.path("Node").asText(""),
                json.path("CheckID").asText(""),
                json.path("ServiceID").asText(""),
                json.path("Status").asText(""));
    }

    public boolean isPassing() {
        return status.equals("passing");
    }

    public boolean isNodeLiveness() {
        return id.equals("serfHealth");
    }
}
