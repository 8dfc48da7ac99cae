package dev.keyturn.cockroach;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds what a node's metrics say of it. They need no login.
 *
 * @param expiries by file name. For a file with several certificates it is the first one's
 * @param clients the users that have lately signed in to SQL there with a certificate
 * @param hidesClients there are such users, and it does not say which, since its child metrics are off
 * @param licence the time left, which is negative once it has ended; null where there is none
 * @param liveNodes 0 where it does not say
 */
public record NodeMetrics(
        int nodeId,
        String address,
        String sqlAddress,
        String version,
        Map<String, Instant> expiries,
        List<Client> clients,
        boolean hidesClients,
        @Nullable Duration licence,
        int liveNodes) {
    private static final String EXPIRATION = "security_certificate_expiration_";
    private static final String CLIENTS = EXPIRATION + "client";
    private static final String NODE_ID = "node_id";
    private static final String BUILD = "build_timestamp";
    private static final String LICENCE = "seconds_until_enterprise_license_expiry";
    private static final String LIVE_NODES = "liveness_livenodes";
    private static final Pattern LINE =
            Pattern.compile("(" + String.join("|", EXPIRATION + "\\w+", NODE_ID, BUILD, LICENCE, LIVE_NODES)
                    + ")(?:\\{(.*)})? (-?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d+)?)(?: \\d+)?");
    private static final Pattern LABEL = Pattern.compile("(\\w+)=\"([^\"]*)\"");

    /**
     * The earliest end among the certificates that a SQL user has presented. No file on the node need have it.
     *
     * @param virtualCluster empty for the system's
     */
    public record Client(String user, String virtualCluster, Instant end) {}

    private record Sample(String name, Map<String, String> labels, double value) {
        String label(String key) {
            return labels.getOrDefault(key, "");
        }

        String virtualCluster() {
            return label("tenant").equals(CookieText.SYSTEM) ? "" : label("tenant");
        }
    }

    /** Parses the Prometheus text format. Lines that are not understood are passed over. */
    static NodeMetrics parse(String text) {
        // Each virtual cluster in the process repeats some gauges with values of its own. The system's come first.
        List<Sample> samples = text.lines()
                .map(line -> LINE.matcher(line.strip()))
                .filter(Matcher::matches)
                .map(NodeMetrics::sample)
                .sorted(Comparator.comparing(Sample::virtualCluster))
                .toList();
        Map<String, Sample> own = new HashMap<>();
        samples.forEach(sample -> own.putIfAbsent(sample.name(), sample));
        Map<String, Instant> expiries = new TreeMap<>();
        own.forEach((name, sample) -> addExpiry(expiries, name, sample.value()));
        List<Client> clients = samples.stream()
                .filter(sample ->
                        sample.name().equals(CLIENTS) && sample.labels().containsKey("sql_user"))
                .flatMap(
                        sample -> end(sample.value())
                                .map(end -> new Client(sample.label("sql_user"), sample.virtualCluster(), end))
                                .stream())
                .toList();
        Sample absent = new Sample("", Map.of(), 0);
        Sample node = own.getOrDefault(NODE_ID, absent);
        double licence = own.getOrDefault(LICENCE, absent).value();
        return new NodeMetrics(
                (int) node.value(),
                node.label("advertise_addr"),
                node.labels().getOrDefault("sql_addr", node.label("advertise_addr")),
                own.getOrDefault(BUILD, absent).label("tag"),
                expiries,
                clients,
                clients.isEmpty()
                        && samples.stream().anyMatch(sample -> sample.name().equals(CLIENTS) && sample.value() > 0),
                licence == 0 || Math.abs(licence) > 1e11 ? null : Duration.ofSeconds((long) licence),
                (int) own.getOrDefault(LIVE_NODES, absent).value());
    }

    /** Reads the same gauges under the names that the list of nodes has for them. */
    static Map<String, Instant> expiriesIn(JsonNode metrics) {
        Map<String, Instant> expiries = new TreeMap<>();
        metrics.properties()
                .forEach(metric -> addExpiry(
                        expiries,
                        metric.getKey().replaceAll("[.-]", "_"),
                        metric.getValue().asDouble()));
        return expiries;
    }

    private static Sample sample(Matcher line) {
        Map<String, String> labels = new HashMap<>();
        if (line.group(2) != null) {
            LABEL.matcher(line.group(2)).results().forEach(label -> labels.put(label.group(1), label.group(2)));
        }
        return new Sample(line.group(1), labels, Double.parseDouble(line.group(3)));
    }

    /** The gauge of clients is about no file, and without a user's label it is a meaningless sum. */
    private static void addExpiry(Map<String, Instant> expiries, String name, double seconds) {
        if (name.startsWith(EXPIRATION) && !name.equals(CLIENTS)) {
            end(seconds).ifPresent(end -> expiries.put(CertFile.ofGauge(name.substring(EXPIRATION.length())), end));
        }
    }

    /** Zero means absent. */
    private static Optional<Instant> end(double seconds) {
        return seconds > 0 && seconds < 1e12 ? Optional.of(Instant.ofEpochSecond((long) seconds)) : Optional.empty();
    }
}
