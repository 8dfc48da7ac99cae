package dev.keyturn.consul;

import com.fasterxml.jackson.databind.JsonNode;

/** An entry of the gossip member list. It does not tell the agent's API port. */
public record Member(
        String name, String id, String datacenter, String address, boolean server, boolean alive, boolean left) {
    private static final int ALIVE = 1;
    private static final int LEFT = 3;

    static Member of(JsonNode json) {
        JsonNode tags = json.path("Tags");
        int status = json.path("Status").asInt();
        return new Member(
                json.path("Name").asText(""),
                tags.path("id").asText(""),
                tags.path("dc").asText(""),
                json.path("Addr").asText(""),
                tags.path("role").asText("").equals("consul"),
                status == ALIVE,
                status == LEFT);
    }
}
