package dev.keyturn.preferences;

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
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.keyturn.base.Secret;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/** The preferences inside an update. All its changes are written together, or none is. */
public final class Draft implements Sections {
    private static final JsonMapper JSON = JsonMapper.builder()
            .addModule(new JavaTimeModule())
            .addModule(new SimpleModule()
                    .addSerializer(Secret.class, new SecretWriter())
                    .addDeserializer(Secret.class, new SecretReader()))
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS, SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .build();

    private final Map<String, JsonNode> stored;
    private final Map<String, Object> decoded;
    private boolean changed;

    private Draft(Map<String, JsonNode> stored, Map<String, Object> decoded) {
        this.stored = new TreeMap<>(stored);
        this.decoded = new ConcurrentHashMap<>(decoded);
    }

    static Draft empty() {
        return new Draft(Map.of(), Map.of());
    }

    static Draft decode(Path file, byte[] plain) {
        try {
            Draft draft = empty();
            JSON.readTree(plain).properties().forEach(entry -> draft.stored.put(entry.getKey(), entry.getValue()));
            return draft;
        } catch (IOException e) {
            // Jackson's messages quote the content, so here and below the cause is dropped.
            throw PreferencesException.damaged(file, "its content is not JSON");
        }
    }

    @Override
    public <T> T get(Section<T> section) {
        JsonNode tree = stored.get(section.name());
        if (tree == null) {
            return section.empty();
        }
        return section.type().cast(decoded.computeIfAbsent(section.name(), name -> {
            try {
                return JSON.treeToValue(tree, section.type());
            } catch (IOException e) {
                throw new PreferencesException(
                        PreferencesException.Reason.NEWER_FORMAT,
                        "the '" + name + "' section of the preferences was written by a newer Keyturn",
                        "upgrade Keyturn",
                        false);
            }
        }));
    }

    public <T> void change(Section<T> section, UnaryOperator<T> change) {
        T before = get(section);
        T after = change.apply(before);
        if (!before.equals(after)) {
            stored.put(section.name(), JSON.valueToTree(after));
            decoded.put(section.name(), after);
            changed = true;
        }
    }

    Draft copy() {
        return new Draft(stored, decoded);
    }

    boolean isChanged() {
        return changed;
    }

    byte[] encode() {
        try {
            return JSON.writeValueAsBytes(stored);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
