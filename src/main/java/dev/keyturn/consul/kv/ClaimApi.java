package dev.keyturn.consul.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** Reads and writes what workstations tell each other through Consul's KV. None of it is secret. */
public record ClaimApi(ConsulTransport consul) {
    public static final String PREFIX = "keyturn/";

    private static final String ROTATIONS = PREFIX + "rotations/";
    private static final String REVOKED = PREFIX + "revoked/";

    /**
     * Tells of an unfinished rotation.
     *
     * @param tokens accessors, old and new
     * @param order which of two came first
     */
    public record Claim(
            String id,
            String who,
            String workstation,
            List<String> tokens,
            String phase,
            Instant updated,
            String datacenter,
            long order) {}

    /** Reads the claims from every datacenter, since a colleague may sign in at another. What is not a claim is passed over. */
    public List<Claim> all() {
        List<Claim> claims = new ArrayList<>();
        for (String datacenter : consul.covered()) {
            ConsulCall call =
                    ConsulCall.get("kv/" + ROTATIONS).query("recurse", "").query("consistent", "");
            for (JsonNode entry : read(call.in(datacenter))) {
                byte[] value = Base64.getDecoder().decode(entry.path("Value").asText(""));
                if (ConsulReply.parse(value).orElse(null) instanceof ObjectNode json) {
                    claims.add(new Claim(
                            entry.path("Key").asText().substring(ROTATIONS.length()),
                            json.path("who").asText(""),
                            json.path("workstation").asText(""),
                            ConsulReply.texts(json.path("tokens")),
                            json.path("phase").asText(""),
                            time(json.path("updated").asText("")),
                            datacenter,
                            entry.path("CreateIndex").asLong()));
                }
            }
        }
        return claims;
    }

    public void write(String id, String who, String workstation, List<String> tokens, String phase, Instant now) {
        ObjectNode json = ConsulReply.object()
                .put("who", who)
                .put("workstation", workstation)
                .put("phase", phase)
                .put("updated", PlainText.rfc3339(now));
        tokens.forEach(json.putArray("tokens")::add);
        consul.send(ConsulCall.put("kv/" + ROTATIONS + id).json(json));
    }

    public void remove(String id, String datacenter) {
        consul.send(ConsulCall.delete("kv/" + ROTATIONS + id).in(datacenter));
    }

    /**
     * Marks a token by its secret's SHA-256, so that no colleague's rollback brings it back. Each datacenter gets the mark,
     * since any may be cut off later.
     */
    public void markRevoked(String hash, Instant now) {
        byte[] time = PlainText.rfc3339(now).getBytes(UTF_8);
        for (String datacenter : consul.covered()) {
            consul.send(ConsulCall.put("kv/" + REVOKED + hash).bytes(time).in(datacenter));
        }
    }

    /** Throws if Keyturn may not read that, since a refusal is no answer. */
    public boolean isRevoked(String hash) {
        return consul.covered().stream().anyMatch(datacenter -> {
            try {
                return !consul.getIn(datacenter, "kv/" + REVOKED + hash).list().isEmpty();
            } catch (ConsulException e) {
                if (e.status() == 404) {
                    return false;
                }
                throw !e.isDenied()
                        ? e
                        : new KeyturnException(
                                ErrorCode.ROLLBACK_IMPOSSIBLE,
                                "Keyturn cannot tell whether a colleague has revoked the old token: it lacks key:read on "
                                        + REVOKED,
                                "give its token that right, then roll back",
                                e);
            }
        });
    }

    private List<JsonNode> read(ConsulCall call) {
        return consul.trySend(call, e -> e.status() == 404 || e.isDenied()).stream()
                .flatMap(ConsulReply::elements)
                .toList();
    }

    private static Instant time(String text) {
        try {
            return Instant.parse(text);
        } catch (DateTimeParseException e) {
            return Instant.EPOCH;
        }
    }
}
