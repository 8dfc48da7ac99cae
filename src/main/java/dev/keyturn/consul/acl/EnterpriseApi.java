package dev.keyturn.consul.acl;

import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulTransport;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Consul Enterprise's namespaces and partitions. Every other call of Keyturn's sees only the default ones. */
public record EnterpriseApi(ConsulTransport consul) {
    /**
     * Returns empty for the community edition, which has no such routes. Otherwise it names all but the default ones that
     * the token may list.
     */
    public Optional<List<String>> namespacesAndPartitions() {
        return list("namespace")
                .map(namespaces -> Stream.concat(namespaces.stream(), list("partition").orElse(List.of()).stream())
                        .toList());
    }

    private Optional<List<String>> list(String kind) {
        try {
            return Optional.of(
                    consul
                            .send(ConsulCall.get(kind + "s"))
                            .list(json -> json.path("Name").asText(""))
                            .stream()
                            .filter(name -> !name.equals("default"))
                            .map(name -> kind + " " + name)
                            .toList());
        } catch (ConsulException e) {
            if (e.isAbsent()) {
                return Optional.empty();
            }
            if (e.isDenied()) {
                return Optional.of(List.of());
            }
            throw e;
        }
    }
}
