package dev.keyturn.consul;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;

/** Under translate_wan_addrs, Consul shows another datacenter's node and services with their WAN addresses in place of the stored ones. */
record WanAddresses(ConsulTransport consul, ConsulTransport.Located node) {
    /** Puts the stored addresses into a reply of catalog/node. A service that has gone meanwhile is taken out. */
    void undoIn(ObjectNode reply) {
        if (reply.at("/Node/TaggedAddresses/lan").isTextual()) {
            reply.withObjectProperty("Node").set("Address", reply.at("/Node/TaggedAddresses/lan"));
        }
        if (reply.path("Services") instanceof ObjectNode services) {
            for (JsonNode shown :
                    services.valueStream().filter(WanAddresses::mayBeTranslated).toList()) {
                String id = shown.path("ID").asText();
                stored(id)
                        .ifPresentOrElse(
                                stored -> services.withObjectProperty(id)
                                        .put("Address", stored.path("Address").asText(""))
                                        .put("Port", stored.path("Port").asInt()),
                                () -> services.remove(id));
            }
        }
    }

    /** An agent tags a service with its own address as both the LAN and the WAN one, and that needs no second look. */
    private static boolean mayBeTranslated(JsonNode service) {
        JsonNode tagged = service.path("TaggedAddresses");
        return tagged.has("wan")
                || !tagged.path("lan_ipv4").equals(tagged.path("wan_ipv4"))
                || !tagged.path("lan_ipv6").equals(tagged.path("wan_ipv6"));
    }

    /** A transaction's results are never translated. */
    private Optional<JsonNode> stored(String id) {
        ArrayNode operations = ConsulReply.array();
        operations
                .addObject()
                .putObject("Service")
                .put("Verb", "get")
                .put("Node", node.node())
                .putObject("Service")
                .put("ID", id);
        try {
            return Optional.of(
                    consul.send(ConsulCall.readingTxn().json(operations).in(node.datacenter()))
                            .json()
                            .at("/Results/0/Service"));
        } catch (ConsulException e) {
            if (e.status() != 409 || e.isDenied()) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
