package dev.keyturn.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.activity.CommandLines;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Worded;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One thing that people are told. It holds no secret.
 *
 * @param accessors of the tokens that it is about, where those are several or have no rotation yet
 */
public record Notification(
        Event event,
        String text,
        @Nullable String cluster,
        Instant time,
        @Nullable String rotation,
        @Nullable String oldAccessor,
        @Nullable String newAccessor,
        List<String> accessors) {
    private static final int LONGEST_TEXT = 3000;

    /** The words are a promise to scripts. */
    public enum Event implements Worded {
        DONE,
        ROLLED_BACK,
        WAITING,
        PAUSED,
        BLOCKED,
        OVERDUE,
        EXPIRING,
        DAMAGE,
        TEST
    }

    public static Notification of(Event event, String text, @Nullable String cluster, Instant time) {
        return new Notification(event, text, cluster, time, null, null, null, List.of());
    }

    public Notification about(List<String> tokens) {
        return new Notification(event, text, cluster, time, rotation, oldAccessor, newAccessor, tokens);
    }

    /** Returns it as Slack and Mattermost take it. A key that does not apply is left out. The ID is the same at each try. */
    public Json json() {
        String shown = inert(PlainText.shorten(PlainText.line(CommandLines.shortened(text)), LONGEST_TEXT));
        Json json = new Json()
                .put(
                        "id",
                        UUID.nameUUIDFromBytes((time + " " + cluster + " " + shown).getBytes(UTF_8))
                                .toString())
                .put("text", shown)
                .put("event", event.word())
                .put("cluster", cluster)
                .put("time", time);
        Optional.ofNullable(rotation).ifPresent(id -> json.put("rotation", id));
        Optional.ofNullable(oldAccessor).ifPresent(id -> json.put("oldAccessor", id));
        Optional.ofNullable(newAccessor).ifPresent(id -> json.put("newAccessor", id));
        return accessors.isEmpty() ? json : json.put("accessors", accessors);
    }

    /** Keeps a token's description from calling a whole channel, or posing as a link. A space of no width breaks each pattern. */
    private static String inert(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replaceAll("(?<![A-Za-z0-9])@(?=\\w)", "@\u200b")
                .replace("](", "]\u200b(");
    }
}
