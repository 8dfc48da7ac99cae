package dev.keyturn.lab;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The JSON of {@code cert inspect} and {@code cert scan}. */
public record Certs(JsonNode json) {
    public Certs(Admin.Result result) {
        this(result.json());
    }

    public static String facts(JsonNode certificate) {
        return Stream.of("sha256", "notBefore", "notAfter")
                .map(key -> certificate.path(key).asText())
                .collect(joining(" "));
    }

    /** Each as its severity and code. */
    public static List<String> findings(JsonNode certificate) {
        return certificate
                .path("findings")
                .valueStream()
                .map(each ->
                        each.path("severity").asText() + " " + each.path("code").asText())
                .toList();
    }

    public List<JsonNode> all() {
        return json.path("certificates").valueStream().toList();
    }

    public JsonNode named(String name) {
        return only(each -> each.path("name").asText().equals(name), name);
    }

    /** The first, which of a chain is the leaf, with a source that starts so. */
    public JsonNode at(String source) {
        List<JsonNode> found = all().stream()
                .filter(each -> each.path("sources")
                        .valueStream()
                        .anyMatch(place -> place.asText().startsWith(source)))
                .toList();
        assertThat(found).as(source + " in " + json).isNotEmpty();
        return found.stream()
                .filter(each -> !each.path("kind").asText().equals("authority"))
                .findFirst()
                .orElse(found.get(0));
    }

    public JsonNode node(String name) {
        return json.path("nodes")
                .valueStream()
                .filter(each -> each.path("node").asText().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** Of all certificates. */
    public List<String> findings() {
        return all().stream().flatMap(each -> findings(each).stream()).toList();
    }

    public List<String> notChecked() {
        return json.path("errors").findValuesAsText("source");
    }

    private JsonNode only(Predicate<JsonNode> wanted, String what) {
        List<JsonNode> found = all().stream().filter(wanted).toList();
        assertThat(found).as(what + " in " + json).hasSize(1);
        return found.get(0);
    }
}
