package dev.keyturn.consul;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * An agent's TLS settings. It tells paths only, and never its key's. A port of 0 or less is switched off.
 *
 * @param authorities the CA files and folders
 * @param certificates its own files, by the ports that serve them
 * @param grpcPort the one that speaks TLS
 */
public record AgentTls(
        List<String> authorities, Map<Port, String> certificates, int grpcPort, boolean verifiesServerName) {
    /** Where an agent serves a certificate. */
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
            Stream.of("CAFile", "CAPath")
                    .map(field -> settings.path(field).asText(""))
                    .filter(path -> !path.isEmpty())
                    .forEach(authorities::add);
            Optional.of(settings.path("CertFile").asText(""))
                    .filter(path -> !path.isEmpty())
                    .ifPresent(path -> certificates.put(port, path));
        }
        int grpc = debug.has("GRPCTLSPort")
                ? debug.path("GRPCTLSPort").asInt()
                : debug.path("HTTPSPort").asInt() > 0 ? debug.path("GRPCPort").asInt() : 0;
        return new AgentTls(
                List.copyOf(authorities),
                certificates,
                grpc,
                debug.path("VerifyServerHostname").asBoolean()
                        || debug.at("/TLS/InternalRPC/VerifyServerHostname").asBoolean());
    }
}
