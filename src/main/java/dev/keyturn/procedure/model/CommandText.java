package dev.keyturn.procedure.model;

import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Writes one of Keyturn's own commands, for a POSIX shell. */
public final class CommandText {
    private final List<String> words = new ArrayList<>(List.of("keyturn"));

    public CommandText(String... command) {
        words.addAll(List.of(command));
    }

    public CommandText words(List<String> more) {
        words.addAll(more);
        return this;
    }

    /** A null leaves the option out, and a collection repeats it. */
    public CommandText option(String name, @Nullable Object value) {
        if (value instanceof Collection<?> values) {
            values.forEach(each -> option(name, each));
        } else if (value != null) {
            words(List.of(name, value instanceof Duration length ? Durations.format(length) : value.toString()));
        }
        return this;
    }

    public CommandText flag(String name, boolean given) {
        return words(given ? List.of(name) : List.of());
    }

    public CommandText accepting(Set<ErrorCode> codes) {
        return option("--accept", new TreeSet<>(codes));
    }

    @Override
    public String toString() {
        return PlainText.shellLine(words);
    }
}
