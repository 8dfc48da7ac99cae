package dev.keyturn.consul;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.PlainText;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line of an agent's log that tells of something refused because of a token.
 *
 * @param subject the same for every line about the same thing: a registration's ID, a request, or the agent's work
 */
public record Refusal(Cause cause, String subject, String words) {
    /** A query parameter, ignored by Consul, on the calls with which any Keyturn asks about a token that may not exist. */
    static final String OWN_PROBE = "keyturn-probe";

    private static final Pattern TOKEN_LOOKUP =
            Pattern.compile("/v1/(acl/(token|policy|role)/(?!self).+|internal/acl/authorize)");

    private static final Pattern CHECK_UPDATE =
            Pattern.compile("\\w+ /v1/agent/check/(?:pass|warn|fail|update)/(.+) from .*");

    /** Which kind of token leads to the line. */
    public enum Cause {
        /** One that does not exist. */
        UNKNOWN_TOKEN,
        /** One that exists and lacks the right. */
        DENIED,
        /** Either: the agent logs the same words for both. */
        EITHER
    }

    /** The agent has run a full sync, and was not allowed to write its node. */
    public boolean isDeniedNodeSync() {
        return subject.startsWith("Node info update blocked");
    }

    /** The agent could not write a service or a check, whose ID is the subject, with the token that registered it. */
    public boolean isBlockedSync() {
        return cause == Cause.EITHER;
    }

    /** The token in the agent's own slot was refused. */
    public boolean isAgentsOwn() {
        return !isBlockedSync()
                && (isDeniedNodeSync()
                        || subject.startsWith("Coordinate update")
                        || subject.startsWith("failed to sync"));
    }

    /** A request such as those with which consul-esm keeps its lock and reads its work. */
    public boolean fitsEsm() {
        return subject.matches("\\w+ /v1/(session/|kv/consul-esm/).*");
    }

    /** The service or check that could not be synced, or whose process was refused in reporting its status. */
    public Optional<String> part() {
        Matcher update = CHECK_UPDATE.matcher(subject);
        return isBlockedSync()
                ? Optional.of(subject)
                : update.matches() ? Optional.of(update.group(1)) : Optional.empty();
    }

    static Optional<Refusal> of(String line) {
        return ConsulReply.parse(line.getBytes(UTF_8)).flatMap(Refusal::of);
    }

    private static Optional<Refusal> of(JsonNode json) {
        String message = json.path("@message").asText("");
        String error = json.path("error").asText("");
        if (message.contains("blocked by ACLs")) {
            String id = json.path(json.has("check") ? "check" : "service").asText("");
            // The agent's own updates say this only when denied; with a deleted token they say "ACL not found".
            return Optional.of(
                    id.isEmpty()
                            ? new Refusal(Cause.DENIED, message, message)
                            : new Refusal(Cause.EITHER, id, message + ": " + id));
        }
        boolean unknown = error.contains("ACL not found");
        if (!unknown && !error.contains("Permission denied")) {
            return Optional.empty();
        }
        Cause cause = unknown ? Cause.UNKNOWN_TOKEN : Cause.DENIED;
        String reason = unknown ? " (ACL not found)" : " (Permission denied)";
        String method = json.path("method").asText("");
        if (json.has("url")) {
            String path = json.path("url").asText("").replaceFirst("\\?.*", "");
            String request = method + " " + PlainText.hideSecrets(path) + " from "
                    + json.path("from").asText("").replaceFirst(":\\d+$", "");
            // Looking up a deleted token, as Keyturn itself does, fails in the same words as using one.
            return TOKEN_LOOKUP.matcher(path).matches()
                            || json.path("url").asText("").contains("&" + OWN_PROBE + "=")
                    ? Optional.empty()
                    : Optional.of(new Refusal(cause, request, "refused " + request + reason));
        }
        if (message.startsWith("RPC failed")) {
            // Whatever made the call logs a clearer line, except for certificate renewal.
            return method.startsWith("ConnectCA.")
                    ? Optional.of(new Refusal(cause, method, "a certificate request failed" + reason))
                    : Optional.empty();
        }
        return Optional.of(new Refusal(cause, message, PlainText.hideSecrets(message) + reason));
    }
}
