package dev.keyturn.cluster.live;

import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends calls about all datacenters, or about one, by way of the servers at the cluster's address.
 *
 * @param only the one datacenter, or null for all
 * @param direct the servers of that one datacenter, for what Consul does not forward
 */
record DatacenterTransport(
        ConsulTransport servers,
        Datacenters datacenters,
        @Nullable String only,
        Supplier<ConsulTransport> direct,
        RequestCache memory)
        implements ConsulTransport {
    @Override
    public ConsulReply send(ConsulCall call) {
        if (only != null && datacenters.isRemote(only)) {
            if (call.writesToken()) {
                return direct.get().send(call);
            }
            call.byDefaultIn(only);
        }
        return call.identity()
                .map(key -> memory.recall(key, () -> servers.send(call)))
                .orElseGet(() -> servers.send(call));
    }

    @Override
    public List<String> covered() {
        if (only != null) {
            return List.of(datacenters.isRemote(only) ? only : "");
        }
        return Stream.concat(
                        Stream.of(""),
                        datacenters.all().stream()
                                .skip(1)
                                .filter(name -> !datacenters.silent().containsKey(name)))
                .toList();
    }

    @Override
    public Located locate(String label) {
        return datacenters.locate(label);
    }

    @Override
    public String label(String datacenter, String node) {
        return datacenters.label(datacenter, node);
    }
}
