package dev.keyturn.consul.acl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.consul.client.ConsulReply;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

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
        return Stream.of(Kind.values())
                .flatMap(kind -> owner.path(kind.field).valueStream().map(link -> of(kind, link)))
                .toList();
    }

    static Grant of(Kind kind, JsonNode link) {
        String variable = link.path("TemplateVariables").path("Name").asText("");
        String name = link.path(kind.nameField).asText("") + (variable.isEmpty() ? "" : " (" + variable + ")");
        return new Grant(kind, name, link.path("ID").asText(""));
    }

    /** A policy or a role is the same after it has been renamed. */
    public boolean isSame(Grant other) {
        return kind == other.kind && (id.isEmpty() ? name.equals(other.name) : id.equals(other.id));
    }

    /** Returns it as a token has it. */
    ObjectNode link(String datacenter) {
        ObjectNode link = ConsulReply.object().put(kind.nameField, name);
        return kind == Kind.NODE_IDENTITY
                ? link.put("Datacenter", datacenter)
                : id.isEmpty() ? link : link.put("ID", id);
    }

    /** Names a policy by its name alone, any other kind with the kind before it. */
    public String label() {
        return kind == Kind.POLICY ? name : kind.words() + " " + name;
    }
}
