package dev.keyturn.consul.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.consul.client.ConsulReply;

/** Under translate_wan_addrs, Consul shows another datacenter's node and services with their WAN addresses in place of the stored ones. */
record WanAddresses(CatalogTxn txn) {
    /** Puts the stored addresses into a reply of catalog/node. A service that has gone meanwhile is taken out. */
    void undoIn(ObjectNode reply) {
        if (reply.at("/Node/TaggedAddresses/lan").isTextual()) {
            reply.withObjectProperty("Node").set("Address", reply.at("/Node/TaggedAddresses/lan"));
        }
        if (reply.path("Services") instanceof ObjectNode services) {
            for (JsonNode shown :
                    services.valueStream().filter(WanAddresses::mayBeTranslated).toList()) {
                String id = shown.path("ID").asText();
                txn.stored(ConsulReply.object().put("ID", id))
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
}
