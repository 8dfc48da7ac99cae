package dev.keyturn.consul.service;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * Holds a check's state, in the catalog or on its agent. The index is 0 on an agent.
 *
 * @param service the service's ID; empty for a node's own check
 */
public record HealthCheck(
        String node,
        String id,
        String service,
        String type,
        String status,
        String notes,
        String output,

        long modifyIndex) {
    private static final String SERVICE_MAINTENANCE = "_service_maintenance:";

    public static HealthCheck of(JsonNode json) {
        return of(json, json.path("Node").asText(""));
    }

    public static HealthCheck of(JsonNode json, String node) {
        return new HealthCheck(
                node,
                json.path("CheckID").asText(""),
                json.path("ServiceID").asText(""),
                json.path("Type").asText(""),
                json.path("Status").asText(""),
                json.path("Notes").asText(""),
                json.path("Output").asText(""),
                json.path("ModifyIndex").asLong());
    }

    /** Returns the ID of the check that maintenance mode adds to a service or, for an empty ID, to the node. */
    public static String maintenanceOf(String serviceId) {
        return serviceId.isEmpty() ? "_node_maintenance" : SERVICE_MAINTENANCE + serviceId;
    }

    public boolean isPassing() {
        return status.equals("passing");
    }

    public boolean isCritical() {
        return status.equals("critical");
    }

    public boolean isNodeLiveness() {
        return id.equals("serfHealth");
    }

    public boolean isAlias() {
        return type.equals("alias");
    }

    public boolean isMaintenance() {
        return id.equals(maintenanceOf(service));
    }
}
