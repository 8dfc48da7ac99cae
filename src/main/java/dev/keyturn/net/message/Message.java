package dev.keyturn.net.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Holds what Keyturn's own listeners take and give: one line for each field, with its name, a space, and its text in base64. A shell can read and write that. */
public final class Message {
    private static final Pattern LINE = Pattern.compile("([!-~]{1,100})(?: ([A-Za-z0-9+/=]*+))?");

    private final Map<String, String> fields = new LinkedHashMap<>();

    public static Message parse(byte[] bytes) {
        Message message = new Message();
        for (String line : new String(bytes, ISO_8859_1)
                .lines()
                .filter(each -> !each.isEmpty())
                .toList()) {
            Matcher parts = LINE.matcher(line);
            if (!parts.matches() || message.fields.containsKey(parts.group(1))) {
                throw malformed("a line is not a new name with base64 after it");
            }
            try {
                message.put(
                        parts.group(1),
                        new String(Base64.getDecoder().decode(requireNonNullElse(parts.group(2), "")), UTF_8));
            } catch (IllegalArgumentException e) {
                throw malformed("a value is not base64");
            }
        }
        return message;
    }

    public Message put(String name, String value) {
        fields.put(name, value);
        return this;
    }

    public String get(String name) {
        return find(name).orElseThrow(() -> malformed("it has no " + name));
    }

    public Optional<String> find(String name) {
        return Optional.ofNullable(fields.get(name));
    }

    /** Returns the fields' names in the order in which they came. */
    public List<String> names() {
        return List.copyOf(fields.keySet());
    }

    public byte[] encode() {
        return fields.entrySet().stream()
                .map(field -> field.getKey() + " "
                        + Base64.getEncoder().encodeToString(field.getValue().getBytes(UTF_8)) + "\n")
                .collect(joining())
                .getBytes(UTF_8);
    }

    private static BadInputException malformed(String why) {
        return new BadInputException("the message is malformed: " + why, "check that both sides are Keyturn");
    }
}
