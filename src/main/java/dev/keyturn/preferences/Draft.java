package dev.keyturn.preferences;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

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

    private final Map<String, Part> parts;
    private boolean changed;

    /** One section, as text, as a value, or both. Each is made from the other when it is first needed. */
    private static final class Part {
        private @Nullable String text;
        private @Nullable Object value;

        Part(@Nullable String text, @Nullable Object value) {
            this.text = text;
            this.value = value;
        }

        @com.fasterxml.jackson.annotation.JsonCreator
        static Part of(String text) {
            return new Part(text, null);
        }

        synchronized Object value(Class<?> type) throws IOException {
            if (value == null) {
                value = JSON.readValue(text, type);
            }
            return value;
        }

        @com.fasterxml.jackson.annotation.JsonValue
        synchronized String text() throws IOException {
            if (text == null) {
                // Written as bytes, half of a surrogate pair is escaped and so survives.
                text = new String(JSON.writeValueAsBytes(value), UTF_8);
            }
            return text;
        }
    }

    private Draft(Map<String, Part> parts) {
        this.parts = new TreeMap<>(parts);
    }

    static Draft empty() {
        return new Draft(Map.of());
    }

    static Draft decode(Path file, byte[] plain) {
        String text = new String(plain, UTF_8);
        try (JsonParser in = JSON.createParser(text.toCharArray())) {
            Draft draft = empty();
            if (in.nextToken() != JsonToken.START_OBJECT) {
                throw new IOException("no object");
            }
            for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
                in.nextToken();
                int start = (int) in.currentTokenLocation().getCharOffset();
                in.skipChildren().finishToken();
                draft.parts.put(
                        name,
                        new Part(
                                text.substring(start, (int) in.currentLocation().getCharOffset()), null));
            }
            return draft;
        } catch (IOException e) {
            // Jackson's messages quote the content, so here and below the cause is dropped.
            throw PreferencesException.damaged(file, "its content is not JSON");
        }
    }

    @Override
    public <T> T get(Section<T> section) {
        Part part = parts.get(section.name());
        return part == null ? section.empty() : decode(section.name(), part, section.type());
    }

    @Override
    public <T> Optional<T> find(Table<T> table, String key) {
        return Optional.ofNullable(rows(table).get(key)).map(part -> decode(table.name(), part, table.type()));
    }

    @Override
    public <T> List<T> all(Table<T> table) {
        return rows(table).values().stream()
                .map(part -> decode(table.name(), part, table.type()))
                .toList();
    }

    public int size(Table<?> table) {
        return rows(table).size();
    }

    public <T> void put(Table<T> table, String key, T value) {
        if (!find(table, key).equals(Optional.of(value))) {
            Map<String, Part> rows = new LinkedHashMap<>(rows(table));
            rows.put(key, new Part(null, value));
            change(section(table), before -> new Rows(rows));
        }
    }

    public void remove(Table<?> table, String key) {
        Map<String, Part> rows = new LinkedHashMap<>(rows(table));
        rows.remove(key);
        change(section(table), before -> new Rows(rows));
    }

    private record Rows(Map<String, Part> rows) {}

    private Map<String, Part> rows(Table<?> table) {
        return get(section(table)).rows();
    }

    private static Section<Rows> section(Table<?> table) {
        return new Section<>(table.name(), Rows.class, new Rows(Map.of()));
    }

    private static <T> T decode(String name, Part part, Class<T> type) {
        try {
            return type.cast(part.value(type));
        } catch (IOException e) {
            throw new PreferencesException(
                    PreferencesException.Reason.NEWER_FORMAT,
                    "the '" + name + "' section of the preferences was written by a newer Keyturn",
                    "upgrade Keyturn",
                    false);
        }
    }

    public <T> void change(Section<T> section, UnaryOperator<T> change) {
        T before = get(section);
        T after = change.apply(before);
        if (!before.equals(after)) {
            parts.put(section.name(), new Part(null, after));
            changed = true;
        }
    }

    Draft copy() {
        return new Draft(parts);
    }

    boolean isChanged() {
        return changed;
    }

    byte[] encode() {
        try {
            StringJoiner all = new StringJoiner(",", "{", "}");
            for (Map.Entry<String, Part> each : parts.entrySet()) {
                all.add(JSON.writeValueAsString(each.getKey()) + ":"
                        + each.getValue().text());
            }
            return all.toString().getBytes(UTF_8);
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
