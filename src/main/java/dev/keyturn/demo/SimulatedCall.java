package dev.keyturn.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Holds a request to a simulated agent. The path has no {@code /v1/}, and the token is empty if none was sent. */
public record SimulatedCall(
        String node, String method, String path, Map<String, String> query, String token, String body) {
    static final ObjectMapper JSON = new ObjectMapper();

    /** Holds the simulation's answer to a call. */
    public record Reply(int status, String body) {
        static Reply of(@Nullable Object value) {
            return new Reply(200, JSON.valueToTree(value).toString());
        }
    }

    /** Stands between the network and the simulation, to make it misbehave. Throwing drops the connection. */
    public interface Fault {
        Reply apply(SimulatedCall call, Function<SimulatedCall, Reply> simulation);
    }

    /** Changes a line of an agent's log on its way to a reader whose stream is that old. An empty line is a lost one. */
    public interface LogFault {
        String apply(String line, Duration streamAge);
    }

    /** Ends a call with an error. */
    static final class Refused extends RuntimeException {
        final int status;

        Refused(int status, String message) {
            super(message);
            this.status = status;
        }
    }

    /** Consul refuses a body that has a field which its route does not know. */
    static void refuseFields(JsonNode body, Predicate<String> unknown) {
        body.propertyStream().map(Map.Entry::getKey).filter(unknown).findFirst().ifPresent(field -> {
            throw new Refused(400, "Request decode failed: json: unknown field \"" + field + "\"");
        });
    }

    public SimulatedCall withBody(String next) {
        return new SimulatedCall(node, method, path, query, token, next);
    }

    JsonNode json() {
        try {
            return JSON.readTree(body);
        } catch (IOException e) {
            throw new Refused(400, "Request decode failed");
        }
    }

    /** Returns what follows a route's prefix. */
    String after(String prefix) {
        return path.substring(prefix.length());
    }

    @Override
    public String toString() {
        return method + " " + path;
    }
}
