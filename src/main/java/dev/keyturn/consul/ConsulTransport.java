package dev.keyturn.consul;

import java.util.List;

/** Whatever carries a call to Consul: one agent, or a federation. In a federation, a node goes by a label that tells its datacenter. */
public interface ConsulTransport {
    /** A node by its own name. An empty datacenter is the one that calls go to anyway. */
    record Located(String datacenter, String node) {}

    ConsulReply send(ConsulCall call);

    /** The datacenters that a question about all nodes goes to. */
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
