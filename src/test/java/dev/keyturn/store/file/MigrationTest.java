package dev.keyturn.store.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.store.DamageTest;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.PreferencesFiles;
import dev.keyturn.store.Section;
import dev.keyturn.store.Sql;
import dev.keyturn.store.StoredJson;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

public class MigrationTest {
    private static final Section<String> NOTE = new Section<>("note", String.class, "");
    private static final int KILLED = 9;

    @TempDir
    Path home;

    private StateFolder folder;

    /** Another process, which migrates and dies at the moment that it is given. */
    public static void main(String[] arguments) {
        Preferences.open(
                new StateFolder(Path.of(arguments[0])), Admin.PASSPHRASE, Admin.CHEAP, Crash.watching(moment -> {
                    if (moment.equals(arguments[1])) {
                        Runtime.getRuntime().halt(KILLED);
                    }
                }));
    }

    public static void writeFormatOne(StateFolder folder, Map<String, ?> sections) {
        byte[] sealed = Envelope.seal(PassphraseKey.fresh(Admin.PASSPHRASE, Admin.CHEAP), StoredJson.write(sections));
        PreferencesFiles.write(folder.preferences(), sealed);
        PreferencesFiles.write(folder.spare(), sealed);
    }

    @BeforeEach
    void startInFormatOne() {
        folder = new StateFolder(home);
        writeFormatOne(folder, Map.of("note", "old"));
    }

    @Test
    void itLeavesAHeaderThatTheEarlierReaderCallsNewer() {
        assertThat(open().get(NOTE)).isEqualTo("old");

        byte[] header = InputFiles.read(folder.preferences());
        assertThat(header).hasSize(44);
        assertThat(Envelope.hasSoundChecksum(header)).isTrue();
        assertThatThrownBy(() -> new Envelope(folder.preferences(), header)).hasMessageContaining("newer format 2");
        assertMigrated();
    }

    @Test
    @Exhaustive
    void aKillAtAnyWriteLosesNothing() throws Exception {
        List<String> moments = new ArrayList<>();
        Preferences.open(folder, Admin.PASSPHRASE, Admin.CHEAP, Crash.watching(moments::add));
        assertThat(moments).hasSize(4);

        for (String moment : moments) {
            folder = new StateFolder(Files.createDirectory(home.resolve(moment)));
            writeFormatOne(folder, Map.of("note", moment));
            assertThat(Io.java(MigrationTest.class, folder.path().toString(), moment)
                            .start()
                            .waitFor())
                    .isEqualTo(KILLED);

            assertThat(open().get(NOTE)).isEqualTo(moment);
            assertMigrated();
        }
    }

    @Test
    void theHalfWrittenDraftsOfAKillAreCleared() {
        folder.preferencesFiles()
                .forEach(file -> Io.write(home.resolve("." + file.getFileName() + ".keyturn-draft"), "half"));

        assertThat(open().get(NOTE)).isEqualTo("old");
        assertMigrated();
    }

    @Test
    void whatTheEarlierReleaseWritesAfterAKillCountsEvenIfItIsThenDamaged() {
        crashAt("before preferences header");
        writeFormatOne(folder, Map.of("note", "later"));
        Io.write(folder.preferences(), "garbage");

        assertThat(Preferences.restoreSpare(folder, Admin.PASSPHRASE, Instant.EPOCH)
                        .orElseThrow())
                .hasContent("garbage");
        assertThat(open().get(NOTE)).isEqualTo("later");
    }

    @Test
    void theOldSpareMendsADatabaseThatIsDamagedStraightAfterAKill() {
        crashAt("after preferences header");
        Io.write(folder.database(), "garbage");

        assertThatThrownBy(() -> Preferences.restoreSpare(folder, Secret.of("other"), Instant.EPOCH))
                .hasMessageContaining("wrong passphrase");
        Preferences.restoreSpare(folder, Admin.PASSPHRASE, Instant.EPOCH);
        assertThat(open().get(NOTE)).isEqualTo("old");
    }

    @Test
    void aFileThatIsCopiedBackSetsTheWrittenDatabaseAside() throws IOException {
        byte[] backup = InputFiles.read(folder.preferences());
        Preferences running = open();
        running.update(draft -> draft.change(NOTE, old -> "since"));
        List<String> written = Sql.dump(folder.database());

        Files.write(folder.preferences(), backup);

        assertThatThrownBy(() -> running.get(NOTE)).hasMessageContaining("replaced by a file of format 1");
        assertThat(open().get(NOTE)).isEqualTo("old");
        assertThat(Io.filesUnder(home))
                .filteredOn(file -> file.getFileName().toString().startsWith("preferences.replaced-"))
                .map(Sql::dump)
                .containsExactly(written);
    }

    @Test
    void neitherAWrongPassphraseNorARunningRotationLetsItBegin() {
        byte[] before = InputFiles.read(folder.preferences());

        assertThatThrownBy(() -> Preferences.open(folder, Secret.of("other"), Admin.CHEAP, WriteObserver.logging()))
                .hasMessageContaining("wrong passphrase");
        try (FileLease driver =
                FileLease.acquire(folder.lockFile("driver-1234"), Duration.ZERO).orElseThrow()) {
            assertThatThrownBy(this::open).hasMessageContaining("is running a rotation");
        }

        assertThat(folder.preferences()).hasBinaryContent(before);
        assertThat(folder.database()).doesNotExist();
        assertThat(open().get(NOTE)).isEqualTo("old");
    }

    @Test
    void everyDamagedByteAndEveryTruncationOfFormatOneIsNoticedAndOffersTheSpare() throws IOException {
        DamageTest.assertEveryByteCounts(folder);
    }

    @ParameterizedTest
    @CsvSource({"12,2147483647", "12,524289", "12,-1", "16,11", "16,0", "20,9"})
    void aWorkFactorBeyondTheCapIsRefusedBeforeAnyWork(int offset, int value) {
        forge(header -> header.putInt(offset, value));
        assertThatThrownBy(this::open).hasMessageContaining("work factor");
    }

    @Test
    void aForgedChecksumDoesNotHideTampering() {
        forge(file -> file.put(Envelope.HEADER_BYTES, (byte) ~file.get(Envelope.HEADER_BYTES)));
        DamageTest.assertRefused(folder, ErrorCode.DAMAGED, true);
    }

    @Test
    void theActivityLogKeepsItsOrderAndItsLimits() {
        List<Activity.Entry> entries = IntStream.range(0, Activity.KEPT)
                .mapToObj(i -> entry(i % 10 == 5 ? Activity.RENEWED_BY_NODE : "other", i))
                .collect(Collectors.toCollection(ArrayList::new));
        writeFormatOne(folder, Map.of("activity", Map.of("entries", entries)));
        Preferences preferences = open();
        List<Activity.Entry> more = List.of(entry(Activity.RENEWED_BY_NODE, -1), entry("other", -2));

        preferences.update(draft -> more.forEach(each -> Activity.add(draft, each)));

        entries.removeAll(List.of(entries.get(5), entries.get(0)));
        entries.addAll(more);
        Collections.reverse(entries);
        assertThat(Activity.newestFirst(open())).isEqualTo(entries);
    }

    private static Activity.Entry entry(String action, int number) {
        return new Activity.Entry(Instant.EPOCH, null, action, "" + number, null);
    }

    private void forge(Consumer<ByteBuffer> change) {
        PreferencesFiles.write(folder.preferences(), DamageTest.forged(InputFiles.read(folder.preferences()), change));
    }

    private void crashAt(String moment) {
        assertThatThrownBy(() -> Preferences.open(folder, Admin.PASSPHRASE, Admin.CHEAP, Crash.at(moment)))
                .isInstanceOf(Crash.class);
    }

    private void assertMigrated() {
        assertThat(folder.path().toFile().list())
                .containsExactlyInAnyOrder(
                        "preferences.keyturn", "preferences.db", "preferences.keyturn.spare", "locks");
        assertThat(Sql.dump(folder.spare())).isEqualTo(Sql.dump(folder.database()));
    }

    private Preferences open() {
        return Preferences.open(folder, Admin.PASSPHRASE, Admin.CHEAP, WriteObserver.logging());
    }
}
