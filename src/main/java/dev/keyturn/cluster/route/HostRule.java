package dev.keyturn.cluster.route;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cluster.saved.ConnectionForm;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.cluster.saved.NodeTemplate;
import dev.keyturn.host.HostLogin;
import dev.keyturn.net.Endpoint;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says how some nodes' machines are reached. {@code {node}} and {@code {address}} may stand in every value.
 *
 * @param ssh null where the agents run on this workstation
 * @param dataDir null to ask the agent
 * @param configDirs files or folders; none to go by the agent's command line
 * @param certsDir a CockroachDB node's; null to go by its command line
 * @param api the node's API as the node itself reaches it; null to dial it from here
 * @param search folders and files to search for tokens, besides the usual ones
 * @param reload a shell command in place of Consul's reload call, or of SIGHUP
 */
public record HostRule(
        List<NodePattern> nodes,
        @Nullable String ssh,
        boolean sudo,
        @Nullable String dataDir,
        List<String> configDirs,
        @Nullable String certsDir,
        @Nullable String api,
        @Nullable String reload,
        List<String> search) {
    /** A stored rule may have no places to search. */
    public HostRule {
        search = requireNonNullElse(search, List.of());
    }

    /** Checks what was typed. A blank folder counts as none. */
    public static HostRule of(
            String nodes,
            @Nullable String ssh,
            boolean sudo,
            String dataDir,
            List<String> configDirs,
            String certsDir) {
        String destination = ssh == null ? null : ssh.strip();
        if (nodes.isBlank()) {
            throw new BadInputException("no nodes were named", "write names or globs, like n1,web-* or *");
        }
        if ("".equals(destination)) {
            throw new BadInputException("no ssh destination was given", "write one like ops@{address}");
        }
        if (destination != null) {
            requireKnownFields(destination);
            ConnectionForm.requireNoTokenAsDestination(destination);
        }
        List<NodePattern> patterns = NodePattern.parseList(nodes);
        String data = dataDir.isBlank() ? null : folder(dataDir, ssh == null);
        List<String> places = folders(configDirs, ssh == null);
        String certs = certsDir.isBlank() ? null : folder(certsDir, ssh == null);
        HostRule rule = new HostRule(patterns, destination, sudo, data, places, certs, null, null, List.of());
        rule.login("node", "192.0.2.1");
        return rule;
    }

    /** A blank text means that the API is dialled from this machine. */
    public HostRule withApi(String typed) {
        requireKnownFields(typed);
        HostRule rule = new HostRule(
                nodes,
                ssh,
                sudo,
                dataDir,
                configDirs,
                certsDir,
                typed.isBlank() ? null : typed.strip(),
                reload,
                search);
        rule.route(new NodeAddress(new NodeId("", "node"), "192.0.2.1"), ConsulForm.HTTPS_PORT);
        return rule;
    }

    /** A blank text means that the server reloads in its own way. */
    public HostRule withReload(String typed) {
        return new HostRule(
                nodes, ssh, sudo, dataDir, configDirs, certsDir, api, typed.isBlank() ? null : typed.strip(), search);
    }

    /** A blank path counts as none. */
    public HostRule withSearch(List<String> typed) {
        return new HostRule(nodes, ssh, sudo, dataDir, configDirs, certsDir, api, reload, folders(typed, ssh == null));
    }

    /** Returns nothing if the rule names no API. Throws if the node's name cannot be filled in. */
    Optional<Route> route(NodeAddress node, int usualPort) {
        String address = node.address().contains(":") ? "[{address}]" : "{address}";
        return Optional.ofNullable(api)
                .map(url -> new Route(
                        Endpoint.parse(node.fill(url.replace("{address}", address)), usualPort),
                        Route.Origin.ON_HOST,
                        login(node.name(), node.address()).ssh()));
    }

    public String nodesText() {
        return nodes.stream().map(NodePattern::text).collect(joining(","));
    }

    /** Describes the way in, for people to read. */
    public String access() {
        return (ssh == null ? "local" : "ssh " + ssh)
                + (sudo ? ", with sudo" : "")
                + (api == null ? "" : ", API at " + api)
                + (reload == null ? "" : ", with a reload command");
    }

    boolean covers(NodeId node) {
        return nodes.stream().anyMatch(pattern -> pattern.matches(node));
    }

    boolean namesExactly(NodeId node) {
        return nodes.stream()
                .anyMatch(pattern ->
                        pattern.text().equals(node.name()) || pattern.text().equals(node.toString()));
    }

    public HostLogin login(String node, String address) {
        return new HostLogin(ssh == null ? null : NodeTemplate.fill(ssh, node, address), sudo);
    }

    private static List<String> folders(List<String> typed, boolean local) {
        return typed.stream()
                .filter(each -> !each.isBlank())
                .map(each -> folder(each, local))
                .distinct()
                .toList();
    }

    private static String folder(String typed, boolean local) {
        requireKnownFields(typed);
        String path = local ? InputFiles.path(typed.strip()).toAbsolutePath().toString() : typed.strip();
        if (!path.startsWith("/") || path.chars().anyMatch(Character::isISOControl)) {
            throw new BadInputException(
                    "'" + typed + "' is not an absolute path", "write it as the node has it, like /opt/consul");
        }
        return path.replaceFirst("(?<=.)/+$", "");
    }

    private static void requireKnownFields(String typed) {
        if (NodeTemplate.fill(typed, "n", "a").matches("(?s).*[{}].*")) {
            throw new BadInputException(
                    "'" + typed + "' has a field that Keyturn does not know",
                    "only {node} and {address} are filled in");
        }
    }
}
