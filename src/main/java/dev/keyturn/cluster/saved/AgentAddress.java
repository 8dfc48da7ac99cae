package dev.keyturn.cluster.saved;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.net.Endpoint;
import java.util.List;

/** Describes an exception to the port rule: {@code NODES=HOST:PORT}, or {@code NODES=:PORT} to keep each member's address. */
public record AgentAddress(List<NodePattern> nodes, String address) {

    static AgentAddress parse(String typed) {
        int equals = typed.indexOf('=');
        if (equals < 0) {
            throw new BadInputException(
                    "'" + typed + "' is not an agent address", "write NODES=HOST:PORT, NODES=:PORT or NODES=URL");
        }
        AgentAddress parsed = new AgentAddress(
                NodePattern.parseList(typed.substring(0, equals)),
                typed.substring(equals + 1).strip());
        parsed.endpoint("node", "127.0.0.1", ConsulForm.HTTPS_PORT);
        return parsed;
    }

    public boolean covers(NodeId node) {
        boolean fillable = !address.contains("{node}") || NodeTemplate.isPlain(node.name());
        return fillable && nodes.stream().anyMatch(pattern -> pattern.matches(node));
    }

    public Endpoint endpoint(String node, String memberAddress, int defaultPort) {
        String host = memberAddress.contains(":") ? "[" + memberAddress + "]" : memberAddress;
        String filled = (address.matches(":\\d+") ? "{address}" + address : address)
                .replace("{address}", host)
                .replace("{node}", node);
        return Endpoint.parse(filled, defaultPort);
    }

    @Override
    public String toString() {
        return nodes.stream().map(NodePattern::text).collect(joining(",")) + "=" + address;
    }
}
