package dev.keyturn.cockroach;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Flags;
import dev.keyturn.net.Endpoint;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A node of a CockroachDB cluster. Each address is {@code HOST:PORT}.
 * @param id 0 for a node that the administrator has named, and that has not said who it is
 * @param httpAddress empty where it cannot be told, or is for the node's own loopback alone
 * @param certsDir as its command line has it, or empty
 * @param expiries its gauges, by file name. A dead node keeps its last ones
 * @param skipsKeyCheck it reports that its environment lifts the {@link KeyPermissionRule}
 */
public record CockroachNode(
        int id,
        String name,
        String address,
        String sqlAddress,
        String httpAddress,
        String certsDir,
        Map<String, Instant> expiries,
        String version,
        NodeIdentity identity,
        boolean skipsKeyCheck) {
    private static final String USUAL_HTTP_PORT = "8080";

    /** Returns a node that was reached at this address, and describes itself. */
    public static CockroachNode of(NodeMetrics gauges, Endpoint reached) {
        return new CockroachNode(
                gauges.nodeId(),
                "n" + gauges.nodeId(),
                gauges.address(),
                gauges.sqlAddress(),
                reached.authority(),
                "",
                gauges.expiries(),
                gauges.version(),
                NodeIdentity.UNKNOWN,
                false);
    }

    static CockroachNode of(JsonNode status) {
        JsonNode description = status.path("desc");
        List<String> arguments =
                status.path("args").valueStream().map(JsonNode::asText).toList();
        String address = description.at("/address/addressField").asText("");
        String sql = description.at("/sqlAddress/addressField").asText("");
        String advertised = description.at("/httpAddress/addressField").asText("");
        return new CockroachNode(
                description.path("nodeId").asInt(),
                "n" + description.path("nodeId").asInt(),
                address,
                sql.isEmpty() ? address : sql,
                httpAddress(arguments, hostOf(address), advertised),
                flag(arguments, "certs-dir"),
                NodeMetrics.expiriesIn(status.path("metrics")),
                description.path("buildTag").asText(""),
                NodeIdentity.of(arguments),
                status.path("env")
                        .valueStream()
                        .map(each -> each.asText().split("=", 2))
                        .anyMatch(pair -> pair.length == 2
                                && pair[0].equals(KeyPermissionRule.VARIABLE)
                                && KeyPermissionRule.isLiftedBy(pair[1])));
    }

    /** Returns a node that cannot be asked, from its command line. Without that, only its first address is known. */
    public static CockroachNode named(String name, String address, List<String> arguments) {
        String sqlPort = Stream.of("advertise-sql-addr", "sql-addr")
                .map(each -> flag(arguments, each))
                .filter(each -> each.matches(".*:\\d+"))
                .map(each -> each.replaceFirst(".*:", ":"))
                .findFirst()
                .orElse("");
        return new CockroachNode(
                0,
                name,
                address,
                sqlPort.isEmpty() ? address : hostOf(address) + sqlPort,
                arguments.isEmpty() ? "" : httpAddress(arguments, hostOf(address), ""),
                flag(arguments, "certs-dir"),
                Map.of(),
                "",
                NodeIdentity.of(arguments),
                false);
    }

    /** Returns whether both stand for one node, by its ID or by its address. */
    public boolean isSameAs(CockroachNode other) {
        return (id != 0 && id == other.id) || address.equals(other.address);
    }

    /** Returns the host that its peers dial, and so the one that its certificate must name. */
    public String host() {
        return hostOf(address).replaceAll("[\\[\\]]", "");
    }

    public CockroachNode reachedAt(Endpoint endpoint, NodeMetrics fresh) {
        return new CockroachNode(
                id,
                name,
                address,
                sqlAddress,
                endpoint.authority(),
                certsDir,
                fresh.expiries(),
                version,
                identity,
                skipsKeyCheck);
    }

    /** Returns the value of a flag on a command line, in either form, or empty if it is not there. */
    public static String flag(List<String> arguments, String name) {
        List<String> values = Flags.values(arguments, "--" + Pattern.quote(name));
        return values.isEmpty() ? "" : values.get(values.size() - 1);
    }

    /** Older versions advertise none. Newer ones advertise one even for a port that listens on loopback alone. */
    private static String httpAddress(List<String> arguments, String nodeHost, String advertised) {
        if (!advertised.isEmpty() && !flag(arguments, "advertise-http-addr").isEmpty()) {
            return advertised;
        }
        String given = flag(arguments, "http-addr");
        String host = given.isEmpty() ? flag(arguments, "http-host") : hostOf(given);
        String port = given.matches(".*:\\d+") ? given.replaceFirst(".*:", "") : flag(arguments, "http-port");
        if (arguments.stream().anyMatch(word -> word.matches("--unencrypted-localhost-http(=true)?"))
                || (isLoopback(host) && !isLoopback(nodeHost))) {
            return "";
        }
        if (!advertised.isEmpty() || port.equals("0")) {
            return advertised;
        }
        return (Set.of("", "0.0.0.0", "[::]").contains(host) ? nodeHost : host) + ":"
                + (port.isEmpty() ? USUAL_HTTP_PORT : port);
    }

    private static boolean isLoopback(String host) {
        return Endpoint.isLoopback(host.replaceAll("[\\[\\]]", ""));
    }

    private static String hostOf(String address) {
        return address.replaceFirst(":\\d*$", "");
    }
}
