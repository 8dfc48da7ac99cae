package dev.keyturn.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.keyturn.base.Secret;
import dev.keyturn.store.file.PreferencesException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** Turns stored values into JSON and back. Jackson's messages quote the content, so no error here has a cause. */
public final class StoredJson {
    private static final JsonMapper JSON = JsonMapper.builder()
            .addModule(new JavaTimeModule())
            .addMixIn(Secret.class, SecretAsText.class)
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS, SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .build();

    private StoredJson() {}

    public static byte[] write(Object value) {
        try {
            return JSON.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static <T> T read(String section, byte[] json, Class<T> type) {
        try {
            return JSON.readValue(json, type);
        } catch (IOException e) {
            throw PreferencesException.newer(
                    "the '" + section + "' section of the preferences was written by a newer Keyturn");
        }
    }

    /** Parses the plaintext of a file of format 1, which is an object of sections. */
    public static ObjectNode sections(Path file, byte[] plain) {
        try {
            return JSON.readValue(new String(plain, UTF_8), ObjectNode.class);
        } catch (IOException e) {
            throw PreferencesException.damaged(file, "its content is not JSON");
        }
    }

    static <T> T section(Path file, byte[] plain, Section<T> section) {
        JsonNode value = sections(file, plain).get(section.name());
        return value == null ? section.empty() : read(section.name(), write(value), section.type());
    }

    /** Only this mapper knows these annotations of {@link Secret}, so no other can write one. */
    private interface SecretAsText {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        static Secret of(String value) {
            return Secret.of(value);
        }

        @JsonValue
        String reveal();
    }
}
