package dev.keyturn.preferences;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DraftTest {
    private static final Section<Words> WORDS = new Section<>("words", Words.class, new Words(List.of()));
    private static final Section<String> TEXT = new Section<>("te\"xt", String.class, "");
    private static final Section<Integer> NUMBER = new Section<>("z", Integer.class, 0);

    record Words(List<String> all) {}

    @Property(tries = 200, seed = "8")
    void sectionsThatNobodyReadsComeThroughAnUpdateWhole(
            @ForAll List<@StringLength(max = 30) String> words, @ForAll String text, @ForAll int number) {
        Draft first = Draft.empty();
        first.change(WORDS, empty -> new Words(words));
        first.change(TEXT, empty -> text + "}\\\"\ud83d\udd11\ud83d");
        first.change(NUMBER, empty -> number);

        Draft second = reopened(first).copy();
        second.change(new Section<>("other", Boolean.class, false), empty -> true);
        Draft third = reopened(second);

        assertThat(third.get(WORDS).all()).isEqualTo(words);
        assertThat(third.get(TEXT)).isEqualTo(first.get(TEXT));
        assertThat(third.get(NUMBER)).isEqualTo(number);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "{\"a\":", "{\"a\":{\"b\":[1,}}", "{\"a\":1", "{\"a\":\"b}"})
    void whatIsNoJsonObjectIsDamage(String content) {
        assertThatThrownBy(() -> Draft.decode(Path.of("file"), content.getBytes(UTF_8)))
                .hasMessageContaining("is damaged");
    }

    private static Draft reopened(Draft draft) {
        return Draft.decode(Path.of("file"), draft.encode());
    }

    @Test
    void aTableKeepsTheOrderOfFirstInsertion() {
        Table<String> table = new Table<>("table", String.class);
        Draft draft = Draft.empty();
        List.of("c", "a", "b").forEach(key -> draft.put(table, key, key));
        draft.put(table, "c", "changed");
        draft.remove(table, "a");
        Draft read = Draft.decode(Path.of("file"), draft.encode());
        assertThat(read.all(table)).containsExactly("changed", "b");
        assertThat(read.find(table, "a")).isEmpty();
        read.put(table, "b", "b");
        assertThat(read.isChanged()).isFalse();
    }
}
