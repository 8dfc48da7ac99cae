package dev.keyturn.base;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An object for {@code --json}. Its keys are spelled out where it is built, because scripts depend on them. */
public final class Json {
    /** Takes the text of a whole object. */
    public interface Output {
        void printJson(String text);
    }

    @JsonValue
    private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

    public Json put(String key, @Nullable Object value) {
        fields.put(key, value instanceof Instant time ? PlainText.rfc3339(time) : value);
        return this;
    }

    public Json errors(List<NotChecked> unchecked) {
        return put(
                "errors",
                unchecked.stream()
                        .map(each -> new Json().put("source", each.source()).put("message", each.message()))
                        .toList());
    }

    public void printTo(Output output) {
        try {
            // Escaping all but ASCII keeps a terminal from obeying what a description holds.
            output.printJson(JsonMapper.builder()
                    .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                    .build()
                    .writerWithDefaultPrettyPrinter()
                    .writeValueAsString(this));
        } catch (JsonProcessingException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns the value under a key if it is a text. */
    public @Nullable String text(String key) {
        return fields.get(key) instanceof String text ? text : null;
    }
}
