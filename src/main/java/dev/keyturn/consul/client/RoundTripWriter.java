package dev.keyturn.consul.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Sends back what Consul gave out, with every field. A release may give out a field that it does not take, so one that
 * it refuses by name is left out, but only if it is unset and nothing is lost by that.
 */
public final class RoundTripWriter {
    private static final Pattern UNKNOWN_FIELD = Pattern.compile("unknown field \"(\\w+)\"");
    /** The keys of these objects are the user's own, and never fields of Consul's. */
    private static final Set<String> FREE_FORM = Set.of("Meta", "NodeMeta", "Config", "Header", "TaggedAddresses");

    private RoundTripWriter() {}

    public static void send(ConsulTransport consul, ConsulCall call, ObjectNode entry) {
        ObjectNode body = entry.deepCopy();
        while (true) {
            try {
                consul.send(call.json(body));
                return;
            } catch (ConsulException e) {
                Matcher refused = UNKNOWN_FIELD.matcher(e.text());
                if (e.status() != 400 || !refused.find() || !removeUnset(body, refused.group(1))) {
                    throw e;
                }
            }
        }
    }

    /** Returns whether any field was removed. */
    private static boolean removeUnset(JsonNode value, String name) {
        boolean removed = false;
        if (value instanceof ObjectNode object) {
            removed = object.properties().removeIf(field -> field.getKey().equals(name) && isUnset(field.getValue()));
            for (Map.Entry<String, JsonNode> field : object.properties()) {
                removed |= !FREE_FORM.contains(field.getKey()) && removeUnset(field.getValue(), name);
            }
        } else {
            for (JsonNode element : value) {
                removed |= removeUnset(element, name);
            }
        }
        return removed;
    }

    private static boolean isUnset(JsonNode value) {
        return value.isEmpty() && (value.isTextual() ? value.asText().isEmpty() : value.asDouble() == 0);
    }
}
