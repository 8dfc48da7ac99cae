package dev.keyturn.token.stores;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One value in the JSON that a store's program has printed. Asking for a part that it lacks gives an empty one. */
record Printed(@Nullable Object value) {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    static Printed parse(String text) {
        try {
            return new Printed(JSON.readValue(text, Object.class));
        } catch (JacksonException e) {
            // Jackson's message would quote a secret.
            throw new KeyturnException(
                    ErrorCode.STORE_UNUSABLE,
                    "the store's program did not print JSON",
                    "check that it works in a shell here");
        }
    }

    Printed at(String... path) {
        Object part = value;
        for (String name : path) {
            part = part instanceof Map<?, ?> map ? map.get(name) : null;
        }
        return new Printed(part);
    }

    boolean isPresent() {
        return value != null;
    }

    String text(String... path) {
        return Objects.toString(at(path).value, "");
    }

    List<Printed> elements(String... path) {
        return at(path).value instanceof List<?> list
                ? list.stream().map(Printed::new).toList()
                : List.of();
    }

    Map<String, Printed> fields() {
        Map<String, Printed> fields = new LinkedHashMap<>();
        if (value instanceof Map<?, ?> map) {
            map.forEach((name, part) -> fields.put(name.toString(), new Printed(part)));
        }
        return fields;
    }

    /** Returns a copy in which that field has another value, and all others are as they were. */
    Printed with(String name, Printed next) {
        Map<Object, @Nullable Object> fields = new LinkedHashMap<>(value instanceof Map<?, ?> map ? map : Map.of());
        fields.put(name, next.value);
        return new Printed(fields);
    }

    String json() {
        try {
            return JSON.writeValueAsString(value);
        } catch (JacksonException e) {
            throw new IllegalStateException("what was read as JSON cannot be written");
        }
    }
}
