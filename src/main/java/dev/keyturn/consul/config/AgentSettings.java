package dev.keyturn.consul.config;

import dev.keyturn.base.Secret;
import dev.keyturn.pki.x509.HostNames;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Holds what an agent's command line and files say of its name and TLS, for where the agent hides it or cannot be asked. */
public final class AgentSettings {
    private static final int USUAL_RPC_PORT = 8300;
    private static final Map<String, String> FLAGS =
            Map.of("node", "node_name", "datacenter", "datacenter", "server", "server", "encrypt", "encrypt");

    private final Map<String, String> values = new HashMap<>();
    private boolean hasTlsBlock;

    /** The files come in the order in which the agent loads them. */
    public AgentSettings(List<String> arguments, List<String> files) {
        files.forEach(this::load);
        for (int i = 0; i < arguments.size(); i++) {
            String[] parts = arguments.get(i).replaceFirst("^--?", "").split("=", 2);
            String setting = arguments.get(i).startsWith("-") ? FLAGS.get(parts[0]) : null;
            if (setting != null) {
                values.put(
                        setting,
                        parts.length == 2
                                ? parts[1]
                                : setting.equals("server") || i + 1 == arguments.size()
                                        ? "true"
                                        : arguments.get(i + 1));
            }
        }
        new AgentFlags(arguments).fragments().forEach(this::load);
    }

    /** A deprecated TLS key stands for its successor, unless the same file has that too. */
    private void load(String text) {
        Map<String, String> file = new HashMap<>();
        HclScanner.of(text)
                .forEach(block -> block.values()
                        .forEach((key, value) ->
                                file.put(block.path().isEmpty() ? key : block.path() + "." + key, value)));
        hasTlsBlock |= file.containsKey("tls.defaults.cert_file");
        Stream.of("ca_file", "ca_path", "cert_file", "key_file")
                .forEach(key -> Optional.ofNullable(file.remove(key))
                        .ifPresent(value -> file.putIfAbsent("tls.defaults." + key, value)));
        values.putAll(file);
    }

    /** Returns empty where it goes by its machine's name. */
    public String node() {
        return values.getOrDefault("node_name", "");
    }

    public String datacenter() {
        return values.getOrDefault("datacenter", "dc1");
    }

    public boolean isServer() {
        return "true".equals(values.get("server"));
    }

    /** Returns the gossip key that it starts with if its data directory has none, or an empty one. */
    public Secret gossipKey() {
        return Secret.of(values.getOrDefault("encrypt", ""));
    }

    public boolean persistsTokens() {
        return "true".equals(values.get("acl.enable_token_persistence"));
    }

    public int rpcPort() {
        return port("server", USUAL_RPC_PORT);
    }

    public int httpsPort() {
        return port("https", 0);
    }

    public AgentTls tls() {
        Set<String> authorities = new LinkedHashSet<>();
        Map<AgentTls.Port, String> certificates = new EnumMap<>(AgentTls.Port.class);
        for (AgentTls.Port port : AgentTls.Port.values()) {
            Stream.of("ca_file", "ca_path")
                    .flatMap(key -> setting(port, key).stream())
                    .forEach(authorities::add);
            setting(port, "cert_file").ifPresent(path -> certificates.put(port, path));
        }
        return new AgentTls(
                List.copyOf(authorities),
                certificates,
                port("grpc_tls", httpsPort() > 0 && !hasTlsBlock ? port("grpc", 0) : 0),
                Stream.of(values.getOrDefault("addresses.grpc_tls", "").split(" ", -1))
                        .filter(host -> HostNames.isAddress(host) && !host.matches("[0.:]+"))
                        .toList(),
                false);
    }

    public Optional<String> keyFile(AgentTls.Port port) {
        return setting(port, "key_file");
    }

    private Optional<String> setting(AgentTls.Port port, String key) {
        String section =
                port == AgentTls.Port.RPC ? "internal_rpc" : port.name().toLowerCase(Locale.ROOT);
        return Stream.of("tls." + section + ".", "tls.defaults.")
                .map(prefix -> values.getOrDefault(prefix + key, ""))
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    private int port(String name, int usual) {
        String value = values.getOrDefault("ports." + name, "");
        return value.matches("-?\\d{1,5}") ? Integer.parseInt(value) : usual;
    }
}
