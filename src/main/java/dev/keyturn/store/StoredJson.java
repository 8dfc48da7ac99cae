package dev.keyturn.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.store.file.PreferencesException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** Turns stored values into JSON and back. Jackson's messages quote the content, so no error here has a cause. */
public final class StoredJson {
    private static final JsonMapper JSON = JsonMapper.builder()
            .addModule(new JavaTimeModule())
            .addModule(new SimpleModule()
                    .addSerializer(Secret.class, new SecretWriter())
                    .addDeserializer(Secret.class, new SecretReader()))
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
            throw new PreferencesException(
                    ErrorCode.NEWER_FORMAT,
                    "the '" + section + "' section of the preferences was written by a newer Keyturn",
                    "upgrade Keyturn",
                    false);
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

    private static final class SecretWriter extends JsonSerializer<Secret> {
        @Override
        public void serialize(Secret secret, JsonGenerator out, SerializerProvider provider) throws IOException {
            out.writeString(secret.reveal());
        }
    }

    private static final class SecretReader extends JsonDeserializer<Secret> {
        @Override
        public Secret deserialize(JsonParser in, DeserializationContext context) throws IOException {
            return Secret.of(in.getText());
        }
    }
}
