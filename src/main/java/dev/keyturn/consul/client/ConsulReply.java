package dev.keyturn.consul.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.net.http.HttpPeer;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Holds a successful reply. */
public record ConsulReply(String source, HttpPeer.Reply reply) {
    private static final ObjectMapper JSON = new ObjectMapper();

    public JsonNode json() {
        return parse(reply.body()).orElseThrow(this::notConsul);
    }

    /** Returns an array's elements. Consul writes an empty one as null at times. */
    public Stream<JsonNode> elements() {
        JsonNode array = json();
        if (!array.isArray() && !array.isNull()) {
            throw notConsul();
        }
        return array.valueStream();
    }

    public List<JsonNode> list() {
        return elements().toList();
    }

    public <T> List<T> list(Function<JsonNode, T> element) {
        return elements().map(element).toList();
    }

    /** Returns the index for a blocking query to wait beyond. It is at least 1, since with 0 the query would not wait. */
    public long index() {
        String text = requireNonNullElse(reply.headers().get("X-Consul-Index"), "");
        return text.matches("\\d{1,18}") ? Math.max(1, Long.parseLong(text)) : 1;
    }

    /** Returns when it was sent, by the agent's clock. */
    public Optional<Instant> time() {
        return Optional.ofNullable(reply.headers().getInstant("Date"));
    }

    /** Consul 1.11 and later say when they left something out; older ones do not. */
    public boolean wasFiltered() {
        return "true".equals(reply.headers().get("X-Consul-Results-Filtered-By-ACLs"));
    }

    /** Under translate_wan_addrs, what is in another datacenter is shown with its WAN address. */
    public boolean translatesAddresses() {
        return "true".equals(reply.headers().get("X-Consul-Translate-Addresses"));
    }

    public static Optional<JsonNode> parse(byte[] bytes) {
        try {
            return Optional.of(JSON.readTree(bytes)).filter(tree -> !tree.isMissingNode());
        } catch (IOException e) {
            // Dropped, because Jackson's message quotes the text, which may hold a secret.
            return Optional.empty();
        }
    }

    /** Returns the texts in an array, or none if it is missing. */
    public static List<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asText).toList();
    }

    public static ObjectNode object() {
        return JSON.createObjectNode();
    }

    public static ArrayNode array() {
        return JSON.createArrayNode();
    }

    public KeyturnException notConsul() {
        return new KeyturnException(
                ErrorCode.NOT_CONSUL, source + " does not answer as Consul does", "check the address and port");
    }
}
