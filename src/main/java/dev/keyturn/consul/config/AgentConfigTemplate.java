package dev.keyturn.consul.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.tls.ConsulProfiles;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.x509.HostNames;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Takes an existing agent's settings as the pattern for a new one. Consul 1.7 has them flat; later versions nest some. */
public final class AgentConfigTemplate {
    public static final String CONFIG = "00-keyturn.json";
    public static final String CERTIFICATE = "agent.pem";
    public static final String KEY = "agent-key.pem";

    private static final Map<String, String> PORTS = Map.ofEntries(
            Map.entry("https", "HTTPSPort"),
            Map.entry("http", "HTTPPort"),
            Map.entry("dns", "DNSPort"),
            Map.entry("serf_lan", "SerfPortLAN"),
            Map.entry("server", "ServerPort"),
            Map.entry("grpc", "GRPCPort"),
            Map.entry("grpc_tls", "GRPCTLSPort"));

    private final JsonNode self;
    private final JsonNode debug;

    public AgentConfigTemplate(JsonNode self) {
        this.self = self;
        this.debug = self.path("DebugConfig");
    }

    public ConsulProfiles profiles() {
        AgentInfo info = AgentInfo.of(self);
        return new ConsulProfiles(info.datacenter(), info.domain());
    }

    public boolean encryptsGossip() {
        return self.at("/Stats/serf_lan/encrypted").asText("").equals("true");
    }

    /** Returns whether it is a server that signs for clients, or a client that it signed for. */
    public boolean hasAutoEncrypt() {
        return debug.path("AutoEncryptAllowTLS").asBoolean()
                || debug.path("AutoEncryptTLS").asBoolean();
    }

    /**
     * Returns a client's configuration with no secret and no path in it yet. Without a certificate of its own it uses
     * auto_encrypt.
     */
    public String draft(String node, List<String> hosts, boolean ownCertificate) {
        ConsulProfiles profiles = profiles();
        ObjectNode config = ConsulReply.object()
                .put("node_name", node)
                .put("datacenter", profiles.datacenter())
                .put("domain", profiles.domain());
        text("PrimaryDatacenter").ifPresent(name -> config.put("primary_datacenter", name));
        config.put("disable_update_check", debug.path("DisableUpdateCheck").asBoolean());
        if (debug.has("TLS")) {
            config.putObject("tls");
        }
        tlsSection(config, "internal_rpc")
                .put("verify_outgoing", tls("InternalRPC", "VerifyOutgoing") || !ownCertificate)
                .put("verify_server_hostname", tls("InternalRPC", "VerifyServerHostname"));
        ObjectNode ports = config.putObject("ports");
        new TreeMap<>(PORTS)
                .forEach((port, setting) ->
                        text(setting).ifPresent(number -> ports.put(port, Integer.parseInt(number))));
        boolean guarded = debug.path("VerifyIncomingHTTPS").asBoolean() || tls("HTTPS", "VerifyIncoming");
        if (guarded && ownCertificate) {
            tlsSection(config, "https").put(config.has("tls") ? "verify_incoming" : "verify_incoming_https", true);
        }
        if (ports.path("grpc_tls").asInt() > 0) {
            tlsSection(config, "grpc")
                    .put("use_auto_cert", !ownCertificate)
                    .put("verify_incoming", tls("GRPC", "VerifyIncoming"));
        }
        hosts.stream().filter(HostNames::isAddress).findFirst().ifPresent(address -> {
            if (Endpoint.isLoopback(address)) {
                config.put("client_addr", address);
            } else if (servesHttpsBeyondLoopback() && (ownCertificate || !guarded)) {
                config.putObject("addresses").put("https", "127.0.0.1 " + address);
            }
        });
        if (!ownCertificate) {
            ObjectNode auto = config.putObject("auto_encrypt").put("tls", true);
            hosts.forEach(host -> auto.withArrayProperty(HostNames.isAddress(host) ? "ip_san" : "dns_san")
                    .add(host));
        }
        config.putObject("connect").put("enabled", debug.path("ConnectEnabled").asBoolean());
        ObjectNode acl = config.putObject("acl").put("enabled", true).put("enable_token_persistence", true);
        acl.put("default_policy", text("ACLDefaultPolicy").orElse("deny"));
        text("ACLDownPolicy").ifPresent(policy -> acl.put("down_policy", policy));
        text("ACLTokenTTL").ifPresent(ttl -> acl.put("token_ttl", ttl));
        return config.toString();
    }

    /** Returns a server's configuration likewise. It never bootstraps, so it can only join the cluster that there is. */
    public String serverDraft(String node, List<String> hosts, List<String> wanPeers) {
        ObjectNode config = (ObjectNode)
                ConsulReply.parse(draft(node, hosts, true).getBytes(UTF_8)).orElseThrow();
        config.put("server", true);
        text("SerfPortWAN")
                .ifPresent(port -> config.withObjectProperty("ports").put("serf_wan", Integer.parseInt(port)));
        if (debug.path("VerifyIncomingRPC").asBoolean() || tls("InternalRPC", "VerifyIncoming")) {
            tlsSection(config, "internal_rpc").put(config.has("tls") ? "verify_incoming" : "verify_incoming_rpc", true);
        }
        if (debug.path("AutoEncryptAllowTLS").asBoolean()) {
            config.putObject("auto_encrypt").put("allow_tls", true);
        }
        if (debug.path("ACLTokenReplication").asBoolean()) {
            config.withObjectProperty("acl").put("enable_token_replication", true);
        }
        if (!wanPeers.isEmpty()) {
            wanPeers.forEach(config.putArray("retry_join_wan")::add);
        }
        return config.toString();
    }

    /** Returns whether it is outside the primary datacenter, where a server needs a replication token. */
    public boolean isSecondary() {
        return text("PrimaryDatacenter")
                .filter(primary -> !primary.equals(profiles().datacenter()))
                .isPresent();
    }
    /** Consul reads a relative path from wherever it was started, so the folder is the node's absolute one. */
    public static Secret complete(
            String draft, String folder, List<String> servers, @Nullable Secret gossipKey, Secret agentToken) {
        ObjectNode config =
                (ObjectNode) ConsulReply.parse(draft.getBytes(UTF_8)).orElseThrow();
        ObjectNode files = tlsSection(config, "defaults").put("ca_file", folder + "/" + ConsulProfiles.CA);
        if (!usesAutoEncrypt(config)) {
            files.put("cert_file", folder + "/" + CERTIFICATE).put("key_file", folder + "/" + KEY);
        }
        servers.forEach(config.putArray("retry_join")::add);
        if (gossipKey != null) {
            config.put("encrypt", gossipKey.reveal());
        }
        config.withObjectProperty("acl").putObject("tokens").put("agent", agentToken.reveal());
        return Secret.of(config.toPrettyString() + "\n");
    }

    /** Returns whether a configuration that {@link #complete} wrote has Consul issue the agent's certificate. */
    public static boolean usesAutoEncrypt(byte[] config) {
        return InputFiles.text(config).matches("(?s).*\"auto_encrypt\"[^}]*\"tls\".*");
    }

    private static boolean usesAutoEncrypt(ObjectNode config) {
        return config.at("/auto_encrypt/tls").asBoolean();
    }

    /** From Consul 1.12 on, TLS settings have a stanza with sections, and the flat keys are deprecated. */
    private static ObjectNode tlsSection(ObjectNode config, String name) {
        return config.has("tls") ? config.withObjectProperty("tls").withObjectProperty(name) : config;
    }

    private boolean servesHttpsBeyondLoopback() {
        return AgentTls.hostsOf(debug.path("HTTPSAddrs")).stream().anyMatch(host -> !Endpoint.isLoopback(host));
    }

    private boolean tls(String port, String setting) {
        return debug.path(setting).asBoolean()
                || debug.path("TLS").path(port).path(setting).asBoolean();
    }

    private Optional<String> text(String setting) {
        return Optional.of((debug.has(setting) ? debug : debug.path("ACLResolverSettings"))
                        .path(setting)
                        .asText(""))
                .filter(value -> !value.isEmpty());
    }
}
