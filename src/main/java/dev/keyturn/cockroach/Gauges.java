package dev.keyturn.cockroach;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a node's metrics say of it. They need no login.
 *
 * @param expiries by file name. For a file with several certificates it is the first one's
 * @param licence the time left, which is negative once it has ended; null where there is none
 * @param liveNodes 0 where it does not say
 */
public record Gauges(
        int nodeId,
        String address,
        String sqlAddress,
        String version,
        Map<String, Instant> expiries,
        @Nullable Duration licence,
        int liveNodes) {
    private static final String EXPIRATION = "security_certificate_expiration_";
    private static final Pattern LINE = Pattern.compile("(\\w+)(?:\\{(.*)})? (-?[\\d.]+(?:[eE][+-]?\\d+)?)(?: \\d+)?");
    private static final Pattern LABEL = Pattern.compile("(\\w+)=\"([^\"]*)\"");

    /** From the Prometheus text format. Lines that are not understood are passed over. */
    public static Gauges parse(String text) {
        Map<String, Double> values = new HashMap<>();
        Map<String, String> identity = new HashMap<>();
        Map<String, Instant> expiries = new TreeMap<>();
        text.lines()
                .map(String::strip)
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .filter(line -> isNumber(line.group(3)))
                .forEach(line -> {
                    String name = line.group(1);
                    double value = Double.parseDouble(line.group(3));
                    values.put(name, value);
                    Map<String, String> labels = new HashMap<>();
                    if (line.group(2) != null
                            && (name.startsWith(EXPIRATION)
                                    || name.equals("node_id")
                                    || name.equals("build_timestamp"))) {
                        LABEL.matcher(line.group(2))
                                .results()
                                .forEach(label -> labels.put(label.group(1), label.group(2)));
                    }
                    if (name.startsWith(EXPIRATION)) {
                        addExpiry(expiries, name.substring(EXPIRATION.length()), labels.get("sql_user"), value);
                    } else {
                        identity.putAll(labels);
                    }
                });
        double licence = values.getOrDefault("seconds_until_enterprise_license_expiry", 0.0);
        String address = identity.getOrDefault("advertise_addr", "");
        return new Gauges(
                values.getOrDefault("node_id", 0.0).intValue(),
                address,
                identity.getOrDefault("sql_addr", address),
                identity.getOrDefault("tag", ""),
                expiries,
                licence == 0 || Math.abs(licence) > 1e11 ? null : Duration.ofSeconds((long) licence),
                values.getOrDefault("liveness_livenodes", 0.0).intValue());
    }

    /** The same gauges under the names that the list of nodes has for them. */
    static Map<String, Instant> expiriesIn(JsonNode metrics) {
        Map<String, Instant> expiries = new TreeMap<>();
        metrics.properties().forEach(metric -> {
            String name = metric.getKey().replaceAll("[.-]", "_");
            if (name.startsWith(EXPIRATION)) {
                addExpiry(
                        expiries,
                        name.substring(EXPIRATION.length()),
                        null,
                        metric.getValue().asDouble());
            }
        });
        return expiries;
    }

    /** Zero means absent, and the gauge of clients without a user's label is a meaningless sum. */
    private static void addExpiry(Map<String, Instant> expiries, String suffix, @Nullable String user, double seconds) {
        if (seconds > 0 && seconds < 1e12 && (user != null || !suffix.equals("client"))) {
            expiries.put(
                    user == null ? CertFile.ofGauge(suffix) : "client." + user + ".crt",
                    Instant.ofEpochSecond((long) seconds));
        }
    }

    private static boolean isNumber(String text) {
        return text.matches("-?(\\d+\\.?\\d*|\\.\\d+)([eE].*)?");
    }
}
