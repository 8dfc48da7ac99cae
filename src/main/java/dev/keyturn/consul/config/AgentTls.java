package dev.keyturn.consul.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.TlsEndpoint;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Holds an agent's TLS settings. It tells paths only, and never its key's. A port of 0 or less is switched off.
 *
 * @param authorities the CA files and folders
 * @param certificates its own files, by the ports that serve them
 * @param grpcPort the one that speaks TLS
 * @param grpcHosts the addresses that it is bound to; empty if it is wherever the API is
 */
public record AgentTls(
        List<String> authorities,
        Map<Port, String> certificates,
        int grpcPort,
        List<String> grpcHosts,
        boolean verifiesServerName) {
    /** Tells where an agent serves a certificate. */
    public enum Port {
        HTTPS("HTTPS"),
        RPC("InternalRPC"),
        GRPC("GRPC");

        private final String section;

        Port(String section) {
            this.section = section;
        }

        public String word() {
            return this == GRPC ? "gRPC" : name();
        }
    }

    /** Consul 1.7 has one set of files for all ports, and TLS on gRPC whenever it has HTTPS. */
    static AgentTls of(JsonNode debug) {
        Set<String> authorities = new LinkedHashSet<>();
        Map<Port, String> certificates = new EnumMap<>(Port.class);
        for (Port port : Port.values()) {
            JsonNode settings = debug.has("TLS") ? debug.path("TLS").path(port.section) : debug;
            authorities.add(settings.path("CAFile").asText(""));
            authorities.add(settings.path("CAPath").asText(""));
            certificates.put(port, settings.path("CertFile").asText(""));
        }
        authorities.remove("");
        certificates.values().removeIf(String::isEmpty);
        int grpc = debug.has("GRPCTLSPort")
                ? debug.path("GRPCTLSPort").asInt()
                : debug.path("HTTPSPort").asInt() > 0 ? debug.path("GRPCPort").asInt() : 0;
        JsonNode bound = debug.path(debug.has("GRPCTLSPort") ? "GRPCTLSAddrs" : "GRPCAddrs");
        List<String> hosts = hostsOf(bound);
        List<String> apiHosts = hostsOf(debug.path("HTTPSAddrs"));
        boolean besideApi = hosts.stream().anyMatch(host -> host.matches("[0.:]+"))
                || (!apiHosts.isEmpty() && hosts.containsAll(apiHosts));
        return new AgentTls(
                List.copyOf(authorities),
                certificates,
                hosts.isEmpty() && !bound.isEmpty() ? 0 : grpc,
                besideApi ? List.of() : hosts,
                debug.path("VerifyServerHostname").asBoolean()
                        || debug.at("/TLS/InternalRPC/VerifyServerHostname").asBoolean());
    }

    /**
     * Returns where the gRPC port is dialled, given where the API is. Returns empty if it is off, or bound only to a
     * loopback that is not the one on which the API is reached.
     */
    public Optional<TlsEndpoint> grpc(String apiHost) {
        Optional<String> host = grpcHosts.isEmpty() || grpcHosts.contains(apiHost)
                ? Optional.of(apiHost)
                : grpcHosts.stream()
                        .filter(each -> !Endpoint.isLoopback(each) || Endpoint.isLoopback(apiHost))
                        .findFirst();
        return host.filter(each -> grpcPort > 0)
                .map(each -> new TlsEndpoint(each, grpcPort, TlsEndpoint.Preamble.NONE, null));
    }

    /** Returns the hosts of such addresses as {@code tcp://10.0.0.1:8503}. A Unix socket has none. */
    static List<String> hostsOf(JsonNode addresses) {
        return addresses
                .valueStream()
                .map(JsonNode::asText)
                .filter(address -> address.startsWith("tcp://"))
                .flatMap(address ->
                        TlsEndpoint.parse(address.substring("tcp://".length()), TlsEndpoint.Preamble.NONE).stream())
                .map(TlsEndpoint::host)
                .toList();
    }
}
