package dev.keyturn.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.base.WriteObserver;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.store.file.MigrationTest;
import dev.keyturn.store.file.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionTest {
    private static final Section<Words> WORDS = new Section<>("words", Words.class, new Words(List.of()));
    private static final Section<String> TEXT = new Section<>("te\"xt", String.class, "");
    private static final Section<Integer> NUMBER = new Section<>("z", Integer.class, 0);
    private static final Table<String> TABLE = new Table<>("z", String.class);

    @TempDir
    Path home;

    record Words(List<String> all) {}

    @Property(tries = 200, seed = "8")
    void sectionsThatNobodyReadsComeThroughAMigrationAndAnUpdateWhole(
            @ForAll List<@StringLength(max = 30) String> words, @ForAll String text, @ForAll int number)
            throws IOException {
        StateFolder folder = new StateFolder(Files.createTempDirectory("keyturn-draft"));
        String odd = text + "}\\\"\ud83d\udd11\ud83d";
        try {
            MigrationTest.writeFormatOne(
                    folder, Map.of(WORDS.name(), new Words(words), TEXT.name(), odd, NUMBER.name(), number));

            open(folder).update(draft -> draft.change(new Section<>("other", Boolean.class, false), empty -> true));

            Preferences third = open(folder);
            assertThat(third.get(WORDS).all()).isEqualTo(words);
            assertThat(third.get(TEXT)).isEqualTo(odd);
            assertThat(third.get(NUMBER)).isEqualTo(number);
        } finally {
            Io.deleteTree(folder.path());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "{\"a\":", "{\"a\":{\"b\":[1,}}", "{\"a\":1", "{\"a\":\"b}"})
    void whatIsNoJsonObjectIsDamage(String content) {
        assertThatThrownBy(() -> StoredJson.sections(Path.of("file"), content.getBytes(UTF_8)))
                .hasMessageContaining("is damaged");
    }

    @Test
    void aTableBehavesLikeAMapInTheOrderOfFirstInsertion() {
        StateFolder folder = new StateFolder(home);
        List<Preferences> both = List.of(open(folder), open(folder));
        both.get(0).update(draft -> draft.change(NUMBER, none -> 7));
        Map<String, String> model = new LinkedHashMap<>();
        Random random = new Random(1);
        for (int update = 0; update < 100; update++) {
            both.get(random.nextInt(2)).update(draft -> {
                for (int step = 0; step < 6; step++) {
                    String key = "k" + random.nextInt(12);
                    switch (random.nextInt(8)) {
                        case 0, 1 -> {
                            draft.remove(TABLE, key);
                            model.remove(key);
                        }
                        case 2 -> {
                            draft.keepNewest(TABLE, 5);
                            model.keySet().stream()
                                    .limit(Math.max(0, model.size() - 5))
                                    .toList()
                                    .forEach(model::remove);
                        }
                        default -> {
                            model.put(key, key + " " + random.nextInt(3));
                            draft.put(TABLE, key, model.get(key));
                        }
                    }
                    assertThat(draft.all(TABLE))
                            .containsExactlyElementsOf(model.values())
                            .hasSize(draft.size(TABLE));
                    assertThat(draft.find(TABLE, key)).isEqualTo(Optional.ofNullable(model.get(key)));
                }
            });
            both.forEach(each -> assertThat(each.all(TABLE)).containsExactlyElementsOf(model.values()));
        }
        assertThat(open(folder).get(NUMBER)).isEqualTo(7);
    }

    @Test
    void anEqualValueIsNotWrittenAndADecodedOneOutlastsOtherWrites() {
        StateFolder folder = new StateFolder(home);
        Preferences writer = open(folder);
        writer.update(draft -> draft.put(TABLE, "a", "one"));
        Preferences reader = open(folder);
        String decoded = reader.find(TABLE, "a").orElseThrow();
        List<String> before = Sql.dump(folder.database());

        reader.update(draft -> {
            draft.put(TABLE, "a", "one");
            draft.remove(TABLE, "absent");
        });
        assertThat(Sql.dump(folder.database())).isEqualTo(before);

        writer.update(draft -> draft.put(TABLE, "b", "two"));
        assertThat(reader.all(TABLE)).containsExactly("one", "two").first().isSameAs(decoded);
    }

    @Test
    void onlyTheRowThatIsAskedForIsDecoded() {
        StateFolder folder = new StateFolder(home);
        open(folder).update(draft -> {
            draft.put(TABLE, "text", "one");
            draft.put(new Table<>(TABLE.name(), Words.class), "other", new Words(List.of()));
        });

        assertThat(open(folder).find(TABLE, "text")).contains("one");
        assertThatThrownBy(() -> open(folder).all(TABLE)).hasMessageContaining("written by a newer Keyturn");
    }

    private static Preferences open(StateFolder folder) {
        return Preferences.open(folder, Admin.PASSPHRASE, Admin.CHEAP, WriteObserver.logging());
    }
}
