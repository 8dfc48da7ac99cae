package dev.keyturn.consul.acl;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * A policy or a role.
 *
 * @param grants what a role contains; none for a policy
 */
public record GrantSource(Grant grant, String description, List<Grant> grants) {
    static GrantSource of(Grant.Kind kind, JsonNode json) {
        return new GrantSource(
                new Grant(kind, json.path("Name").asText(""), json.path("ID").asText("")),
                json.path("Description").asText(""),
                Grant.of(json));
    }
}
