package dev.keyturn.tokens;

import static java.util.stream.Collectors.joining;

import dev.keyturn.consul.AclToken;
import dev.keyturn.consul.Grant;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A token with what Keyturn knows about it. */
public record ListedToken(AclToken token, TokenNote note, Set<Mark> marks) {
    public String accessor() {
        return token.accessor();
    }

    /** When its secret came into being. */
    public Optional<Instant> created() {
        return Optional.ofNullable(note.born()).or(token::created);
    }

    public List<Holder> holders() {
        return is(Mark.OWN)
                ? Stream.concat(note.holders().stream(), Stream.of(Holder.KEYTURN))
                        .toList()
                : note.holders();
    }

    public boolean is(Mark mark) {
        return marks.contains(mark);
    }

    /** All that a search looks through, in lower case. */
    public String searchText() {
        return Stream.of(
                        Stream.of(accessor(), token.description()),
                        token.grants().stream().map(Grant::label),
                        holders().stream().map(Holder::toString),
                        marks.stream().map(Mark::word))
                .flatMap(Function.identity())
                .collect(joining("\n"))
                .toLowerCase(Locale.ROOT);
    }

    /** A test of {@link #searchText} for every word of the query. */
    public static Predicate<String> search(String query) {
        List<String> words = List.of(query.strip().toLowerCase(Locale.ROOT).split("\\s+", -1));
        return text -> words.stream().allMatch(text::contains);
    }
}
