package dev.keyturn.consul.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulReply;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Holds a line of an agent's log that tells of something refused because of a token.
 *
 * @param subject the same for every line about the same thing: a registration's ID, a request, or the agent's work
 * @param deniedTo the accessor of the token that lacked a right, or "anonymous"; empty where the line does not say
 */
public record LoggedRefusal(Kind kind, Cause cause, String subject, String words, String deniedTo) {
    private static final Pattern DENIED_TOKEN = Pattern.compile("AccessorID '([^']+)'|(anonymous) token");

    /** This is the subject of every failed DNS query. */
    public static final String DNS = "DNS";

    private static final Pattern CHECK_UPDATE =
            Pattern.compile("\\w+ /v1/agent/check/(?:pass|warn|fail|update)/(.+) from .*");
    private static final Pattern DNS_CALL = Pattern.compile(
            "Health.ServiceNodes|Catalog.(NodeServices|ListNodes|ServiceNodes|VirtualIPForService)|PreparedQuery.Execute");
    /** The lines of different proxies, watches and caches are told apart by these fields. */
    private static final List<String> DETAILS = List.of("service_id", "proxy", "id", "cache-type", "type");

    /** Tells what was refused. */
    public enum Kind {
        /** The agent could not write a service or a check, whose ID is the subject, with the token that registered it. */
        REGISTRATION,
        /** The agent could not write its node during a full sync. */
        NODE_SYNC,
        /** Other work failed with the token in the agent slot. */
        AGENT,
        /** A request to the agent's API was refused. */
        REQUEST,
        /** A call to the servers failed, of the kind that DNS makes. Current releases log nothing else when a query fails. */
        LOOKUP,
        /** Some other call to the servers failed. Whatever made it logs a clearer line. */
        CALL,
        /** A request was refused that a Keyturn had marked as one that may be. */
        PROBE,
        /** The agent could not fetch something that a proxy needs. The line may not say which proxy, or may be about the agent's own needs. */
        FETCH,
        OTHER
    }

    /** Tells which kind of token leads to the line. */
    public enum Cause {
        /** The token does not exist. */
        UNKNOWN_TOKEN,
        /** The token exists and lacks the right. */
        DENIED,
        /** It may be either, since the agent logs the same words for both. */
        EITHER
    }

    LoggedRefusal(Kind kind, Cause cause, String subject, String words) {
        this(kind, cause, subject, words, "");
    }

    /** Returns whether it may tell of a client that has this token, and lacks a right. */
    public boolean mayDeny(String accessor) {
        return cause == Cause.DENIED
                && Set.of(Kind.REQUEST, Kind.FETCH, Kind.OTHER).contains(kind)
                && (deniedTo.isEmpty() || deniedTo.equals(accessor));
    }

    public boolean isDeniedNodeSync() {
        return kind == Kind.NODE_SYNC;
    }

    public boolean isBlockedSync() {
        return kind == Kind.REGISTRATION;
    }

    /** Returns whether the token in the agent's own slot was refused. */
    public boolean isAgentsOwn() {
        return kind == Kind.NODE_SYNC || kind == Kind.AGENT;
    }

    /** Returns whether it is a request such as those with which consul-esm keeps its lock, finds its work and reports it. */
    public boolean fitsEsm() {
        return subject.matches(
                "\\w+ /v1/(session/|kv/consul-esm/|txn |coordinate/|catalog/node|health/(state|node)/|(health|catalog)/service/consul-esm ).*");
    }

    /** Returns the address that a request came from. */
    public String sender() {
        return subject.substring(subject.lastIndexOf(' ') + 1);
    }

    /** Returns whether it is a request for which the agent makes the same calls as for a DNS query. */
    boolean isLookupOverHttp() {
        return kind == Kind.REQUEST && subject.matches("GET /v1/(health|catalog|query)/.*");
    }

    /** Returns the service or check that could not be synced, or whose process was refused in reporting its status. */
    public Optional<String> part() {
        Matcher update = CHECK_UPDATE.matcher(subject);
        return isBlockedSync()
                ? Optional.of(subject)
                : update.matches() ? Optional.of(update.group(1)) : Optional.empty();
    }

    static Optional<LoggedRefusal> of(String line, boolean deregistersWithOwnToken) {
        return ConsulReply.parse(line.getBytes(UTF_8))
                .flatMap(json -> of(json, deregistersWithOwnToken)
                        .map(refusal -> refusal.naming(json.path("error").asText(""))));
    }

    private LoggedRefusal naming(String error) {
        Matcher token = DENIED_TOKEN.matcher(error);
        return token.find()
                ? new LoggedRefusal(kind, cause, subject, words, requireNonNullElse(token.group(1), token.group(2)))
                : this;
    }

    private static Optional<LoggedRefusal> of(JsonNode json, boolean deregistersWithOwnToken) {
        String message = json.path("@message").asText("");
        if (message.contains("blocked by ACLs")) {
            String id = json.path(json.has("check") ? "check" : "service").asText("");
            if (id.isEmpty() || (deregistersWithOwnToken && message.contains("deregistration"))) {
                // The agent's own work says this when it is denied.
                // With a deleted token it fails earlier, in other words.
                return Optional.of(new LoggedRefusal(
                        message.startsWith("Node info") ? Kind.NODE_SYNC : Kind.AGENT, Cause.DENIED, message, message));
            }
            return Optional.of(new LoggedRefusal(Kind.REGISTRATION, Cause.EITHER, id, message + ": " + id));
        }
        // "subscribe call failed" has no such field, and rightly counts for nothing: an agent keeps a subscription
        // with its token for 20 minutes after the last client has gone.
        // A client that is still there gets a line of its own.
        String error = json.path("error").asText("");
        boolean unknown = error.contains("ACL not found");
        if (!unknown && !error.contains("Permission denied")) {
            return Optional.empty();
        }
        Cause cause = unknown ? Cause.UNKNOWN_TOKEN : Cause.DENIED;
        String reason = unknown ? " (ACL not found)" : " (Permission denied)";
        if (json.has("url")) {
            return Optional.of(ofRequest(json, cause, reason));
        }
        if (message.startsWith("RPC failed")) {
            return Optional.of(ofCall(json.path("method").asText(""), cause, reason));
        }
        String subject = PlainText.hideSecrets(Stream.concat(
                        Stream.of(message),
                        DETAILS.stream().map(field -> json.path(field).asText("")))
                .filter(text -> !text.isEmpty())
                .collect(joining(" ")));
        return Optional.of(new LoggedRefusal(kindOfWork(message, json), cause, subject, subject + reason));
    }

    private static Kind kindOfWork(String message, JsonNode json) {
        if (message.startsWith("Coordinate update") || message.startsWith("failed to sync")) {
            return Kind.AGENT;
        }
        return json.has("service_id") || json.has("proxy") || json.has("cache-type") ? Kind.FETCH : Kind.OTHER;
    }

    private static LoggedRefusal ofRequest(JsonNode json, Cause cause, String reason) {
        String url = json.path("url").asText("");
        String path = url.replaceFirst("\\?.*", "");
        String request = json.path("method").asText("") + " " + PlainText.hideSecrets(path) + " from "
                + json.path("from").asText("").replaceFirst(":\\d+$", "");
        boolean probe =
                url.contains("&" + ConsulCall.OWN_PROBE + "=") || url.contains("?" + ConsulCall.OWN_PROBE + "=");
        return new LoggedRefusal(probe ? Kind.PROBE : Kind.REQUEST, cause, request, "refused " + request + reason);
    }

    private static LoggedRefusal ofCall(String method, Cause cause, String reason) {
        if (DNS_CALL.matcher(method).matches()) {
            return new LoggedRefusal(Kind.LOOKUP, cause, DNS, "a DNS query failed" + reason);
        }
        return method.startsWith("ConnectCA.")
                ? new LoggedRefusal(Kind.FETCH, cause, method, "a certificate request failed" + reason)
                : new LoggedRefusal(Kind.CALL, cause, method, method + " failed" + reason);
    }
}
