package dev.keyturn.consul.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputLimit;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes one request, before it has a destination. */
public final class ConsulCall {
    /** Consul ignores this query parameter, which marks the calls that any Keyturn expects to be refused. */
    public static final String OWN_PROBE = "keyturn-probe";

    private static final Pattern UNTIDY = Pattern.compile("//|/\\.\\.?(/|\\z)");

    public final String method;
    final List<String> path;
    final Map<String, String> query = new LinkedHashMap<>();
    byte @Nullable [] body;

    @Nullable
    Secret token;

    int replyLimit = InputLimit.REPLY.bytes();

    Duration extraTime = Duration.ZERO;

    private boolean onlyReads;
    private boolean healthAsStatus;

    private ConsulCall(String method, String route, String... more) {
        this.method = method;
        this.path =
                Stream.concat(Stream.of(route.split("/", -1)), Stream.of(more)).toList();
    }

    /** The route is split at slashes; each further segment is encoded whole. */
    public static ConsulCall get(String route, String... segments) {
        return new ConsulCall("GET", route, segments);
    }

    public static ConsulCall put(String route, String... segments) {
        return new ConsulCall("PUT", route, segments).bytes(new byte[0]);
    }

    /** Returns a transaction that changes nothing, although its method is PUT. */
    public static ConsulCall readingTxn() {
        ConsulCall call = put("txn");
        call.onlyReads = true;
        return call;
    }

    public static ConsulCall post(String route) {
        return new ConsulCall("POST", route);
    }

    public static ConsulCall delete(String route, String... segments) {
        return new ConsulCall("DELETE", route, segments);
    }

    public ConsulCall query(String name, String value) {
        query.put(name, value);
        return this;
    }

    /** Marks the call as one whose refusal, in an agent's log, tells of no damage. */
    public ConsulCall asProbe() {
        return query(OWN_PROBE, "");
    }

    /** An empty name changes nothing. */
    public ConsulCall in(String datacenter) {
        return datacenter.isEmpty() ? this : query("dc", datacenter);
    }

    public void byDefaultIn(String datacenter) {
        query.putIfAbsent("dc", datacenter);
    }

    /** Consul 1.7 does not forward these to the datacenter that is asked for, and would write a local token where it is. */
    public boolean writesToken() {
        return isWrite()
                && path.size() > 1
                && path.get(0).equals("acl")
                && path.get(1).equals("token");
    }

    /** Returns a key that is equal for two reads that get the same answer, or empty for any other call. */
    public Optional<String> identity() {
        return method.equals("GET") && token == null ? Optional.of(path + " " + query) : Optional.empty();
    }

    public ConsulCall json(JsonNode content) {
        return bytes(content.toString().getBytes(UTF_8));
    }

    public ConsulCall bytes(byte[] content) {
        body = content;
        return this;
    }

    /** Has the call sent with this token in place of Keyturn's own. An empty one sends none. */
    public ConsulCall as(Secret caller) {
        token = caller;
        return this;
    }

    public ConsulCall limit(int bytes) {
        replyLimit = bytes;
        return this;
    }

    public ConsulCall allowing(Duration more) {
        extraTime = more;
        return this;
    }

    /** Marks a route that gives its answer with status 429 for a warning, and with 503 for what is critical. */
    public ConsulCall withHealthAsStatus() {
        healthAsStatus = true;
        return this;
    }

    /** A rate limit or a proxy has those two statuses too, and no such answer. */
    boolean isAnsweredBy(int status, byte[] reply) {
        return status == 200
                || (healthAsStatus
                        && (status == 429 || status == 503)
                        && ConsulReply.parse(reply)
                                .filter(json -> json.has("AggregatedStatus"))
                                .isPresent());
    }

    /** Consul's router may tidy "//", "/./" and "/../" out of a path, even if escaped, and redirect to what is left. */
    public boolean isAddressable() {
        return !UNTIDY.matcher("/" + String.join("/", path)).find();
    }

    boolean isWrite() {
        return !onlyReads
                && (method.equals("PUT")
                        || method.equals("DELETE")
                        || (method.equals("POST") && path.get(0).equals("operator")));
    }

    @Override
    public String toString() {
        return method + " /v1/" + String.join("/", path);
    }
}
