package dev.keyturn.consul.client;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Carries a call to one agent, or to a federation. In a federation, a node goes by a label that tells its datacenter. */
public interface ConsulTransport {
    /** Identifies a node by its own name. An empty datacenter is the one that calls go to anyway. */
    record Located(String datacenter, String node) {}

    ConsulReply send(ConsulCall call);

    /** Reads a route that takes no parameters. Each further segment is encoded whole. */
    default ConsulReply get(String route, String... segments) {
        return send(ConsulCall.get(route, segments));
    }

    /** Reads a route of that datacenter. An empty name means the one that calls go to anyway. */
    default ConsulReply getIn(String datacenter, String route) {
        return send(ConsulCall.get(route).in(datacenter));
    }

    /** Sends the call, and returns empty if Consul refuses it in the expected way. Any other failure is thrown. */
    default Optional<ConsulReply> trySend(ConsulCall call, Predicate<ConsulException> expected) {
        try {
            return Optional.of(send(call));
        } catch (ConsulException e) {
            if (expected.test(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Returns the datacenters that a question about all nodes goes to. */
    default List<String> covered() {
        return List.of("");
    }

    default Located locate(String label) {
        return new Located("", label);
    }

    default String label(String datacenter, String node) {
        return node;
    }
}
