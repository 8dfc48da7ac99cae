package dev.keyturn.cockroach;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.net.Endpoint;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * A node of a CockroachDB cluster. Each address is {@code HOST:PORT}.
 *
 * @param httpAddress empty where it cannot be told, or is for the node's own loopback alone
 * @param certsDir as its command line has it, or empty
 * @param expiries its gauges, by file name. A dead node keeps its last ones
 */
public record CockroachNode(
        int id, String address, String sqlAddress, String httpAddress, String certsDir, Map<String, Instant> expiries) {
    private static final String USUAL_HTTP_PORT = "8080";

    /** A node that was reached at this address, and describes itself. */
    public static CockroachNode of(Gauges gauges, Endpoint reached) {
        return new CockroachNode(
                gauges.nodeId(), gauges.address(), gauges.sqlAddress(), reached.authority(), "", gauges.expiries());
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
                address,
                sql.isEmpty() ? address : sql,
                advertised.isEmpty() ? httpAddress(arguments, hostOf(address)) : advertised,
                flag(arguments, "certs-dir"),
                Gauges.expiriesIn(status.path("metrics")));
    }

    public String name() {
        return "n" + id;
    }

    /** The host that its peers dial, and so the one that its certificate must name. */
    public String host() {
        return hostOf(address).replaceAll("[\\[\\]]", "");
    }

    public CockroachNode reachedAt(Endpoint endpoint, Gauges fresh) {
        return new CockroachNode(id, address, sqlAddress, endpoint.authority(), certsDir, fresh.expiries());
    }

    /** The value of a flag on a command line, in either form; empty if it is not there. */
    public static String flag(List<String> arguments, String name) {
        String value = "";
        for (int i = 0; i < arguments.size(); i++) {
            if (arguments.get(i).startsWith("--" + name + "=")) {
                value = arguments.get(i).substring(name.length() + 3);
            } else if (arguments.get(i).equals("--" + name) && i + 1 < arguments.size()) {
                value = arguments.get(i + 1);
            }
        }
        return value;
    }

    /** Older versions leave it out of the node's description. */
    private static String httpAddress(List<String> arguments, String advertisedHost) {
        String given = flag(arguments, "http-addr");
        String host = given.isEmpty() ? flag(arguments, "http-host") : hostOf(given);
        String port = given.matches(".*:\\d+") ? given.replaceFirst(".*:", "") : flag(arguments, "http-port");
        UnaryOperator<String> bare = name -> name.replaceAll("[\\[\\]]", "");
        if (port.equals("0")
                || (Endpoint.isLoopback(bare.apply(host)) && !Endpoint.isLoopback(bare.apply(advertisedHost)))) {
            return "";
        }
        return (Set.of("", "0.0.0.0", "[::]").contains(host) ? advertisedHost : host) + ":"
                + (port.isEmpty() ? USUAL_HTTP_PORT : port);
    }

    private static String hostOf(String address) {
        return address.replaceFirst(":\\d*$", "");
    }
}
