package dev.keyturn.consul.acl;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Names one source of a token's rights. */
public record Grant(Kind kind, String name, String id) {
    /** These are the kinds that Consul has had so far. */
    public enum Kind {
        POLICY("Policies", "Name"),
        ROLE("Roles", "Name"),
        SERVICE_IDENTITY("ServiceIdentities", "ServiceName"),
        NODE_IDENTITY("NodeIdentities", "NodeName"),
        TEMPLATED_POLICY("TemplatedPolicies", "TemplateName");

        final String field;
        private final String nameField;

        Kind(String field, String nameField) {
            this.field = field;
            this.nameField = nameField;
        }

        public String words() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** Returns the grants of a token or a role. */
    static List<Grant> of(JsonNode owner) {
        List<Grant> grants = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            for (JsonNode link : owner.path(kind.field)) {
                String variable = link.path("TemplateVariables").path("Name").asText("");
                String name = link.path(kind.nameField).asText("") + (variable.isEmpty() ? "" : " (" + variable + ")");
                grants.add(new Grant(kind, name, link.path("ID").asText("")));
            }
        }
        return List.copyOf(grants);
    }

    /** Names a policy by its name alone, any other kind with the kind before it. */
    public String label() {
        return kind == Kind.POLICY ? name : kind.words() + " " + name;
    }
}
