package dev.keyturn.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.store.file.Envelope;
import dev.keyturn.store.file.PreferencesException;
import dev.keyturn.store.file.StateFolder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.bouncycastle.util.Bytes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class DamageTest {
    private static final Table<String> WORDS = new Table<>("words", String.class);

    @TempDir
    Path home;

    private StateFolder folder;
    private Preferences running;

    @BeforeEach
    void storeTwoRows() {
        folder = new StateFolder(home);
        running = open(folder);
        running.update(draft -> List.of("one", "two").forEach(word -> draft.put(WORDS, word, word)));
    }

    @Test
    void everyDamagedByteAndEveryTruncationOfTheHeaderIsNoticedAndOffersTheSpare() throws IOException {
        assertEveryByteCounts(folder);
    }

    @Test
    @Exhaustive
    void aDamagedByteOfTheDatabaseIsNoticedAndOffersTheSpareUnlessItWasUnused() throws IOException {
        byte[] sound = InputFiles.read(folder.database());
        int noticed = 0;
        for (int position = 0; position < sound.length; position++) {
            byte[] damaged = sound.clone();
            damaged[position] ^= 0x40;
            Files.write(folder.database(), damaged);
            try {
                assertThat(open(folder).all(WORDS)).as("byte %d", position).containsExactly("one", "two");
            } catch (PreferencesException e) {
                assertThat(e)
                        .as("byte %d", position)
                        .returns(ErrorCode.DAMAGED, PreferencesException::code)
                        .returns(true, PreferencesException::spareOffered);
                noticed++;
            }
        }
        assertThat(noticed).isGreaterThan(2 * Database.PAGE_BYTES);
    }

    @Test
    void aTruncatedDatabaseIsNoticed() throws IOException {
        byte[] sound = InputFiles.read(folder.database());
        for (int length = 0; length < sound.length; length += Database.PAGE_BYTES / 4) {
            Files.write(folder.database(), Arrays.copyOf(sound, length));
            assertRefused(folder, ErrorCode.DAMAGED, true);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE FROM rows WHERE position = 2",
                "DELETE FROM rows",
                "DELETE FROM manifest",
                "DROP TABLE rows",
                "INSERT INTO rows SELECT position + 2, tag, name, value FROM rows",
                "UPDATE rows SET position = 3 WHERE position = 1",
                "UPDATE rows SET tag = 1",
                "UPDATE rows SET name = (SELECT name FROM rows WHERE position = 1) WHERE position = 2",
                "UPDATE rows SET value = (SELECT value FROM rows WHERE position = 1) WHERE position = 2",
                "UPDATE rows SET value = NULL",
                "UPDATE rows SET value = x'00'"
            })
    void aRemovedAddedOrMovedRowIsNoticedAndRestored(String tampering) {
        Sql.run(folder.database(), tampering);
        assertRestorable();
    }

    @Test
    void anEarlierValueOfARowCannotBePutBack() {
        running.update(draft -> draft.put(WORDS, "one", "earlier"));
        String earlier = firstValue();
        running.update(draft -> draft.put(WORDS, "one", "one"));

        Sql.run(folder.database(), "UPDATE rows SET value = x'" + earlier + "' WHERE position = 1");
        assertRestorable();
    }

    @Test
    void aChangeThatKeepsTheCrcIsNoticedOnReadingAndNeverReachesTheSpare() {
        byte[] value = HexFormat.of().parseHex(firstValue());
        byte[] polynomial = HexFormat.of().parseHex("f176ec0501");
        Bytes.xorTo(polynomial.length, polynomial, value);
        Sql.run(
                folder.database(),
                "UPDATE rows SET value = x'" + HexFormat.of().formatHex(value) + "' WHERE position = 1");

        Preferences opened = open(folder);
        assertThat(catchThrowableOfType(PreferencesException.class, () -> opened.find(WORDS, "one")))
                .hasMessageContaining("altered")
                .returns(true, PreferencesException::spareOffered);
        Preferences.restoreSpare(folder, Admin.PASSPHRASE, Instant.EPOCH);
        assertThat(open(folder).all(WORDS)).containsExactly("one", "two");
    }

    @Test
    void aForgedChecksumDoesNotHideTamperingWithTheManifest() {
        forgeManifest(manifest -> manifest.put(Envelope.HEADER_BYTES, (byte) ~manifest.get(Envelope.HEADER_BYTES)));
        assertRestorable();
    }

    @Test
    void aWorkFactorBeyondTheCapIsRefusedBeforeAnyWork() {
        forgeManifest(manifest -> manifest.putInt(12, Integer.MAX_VALUE));
        assertThatThrownBy(() -> open(folder)).hasMessageContaining("work factor");
    }

    @Test
    void aNewerFormatIsNeitherOpenedNorReplacedByTheSpare() throws IOException {
        Files.write(folder.preferences(), forged(InputFiles.read(folder.preferences()), header -> header.putInt(8, 3)));
        assertRefused(folder, ErrorCode.NEWER_FORMAT, false);
        assertThatThrownBy(() -> Preferences.restoreSpare(folder, Admin.PASSPHRASE, Instant.EPOCH))
                .hasMessageContaining("newer format 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"preferences.keyturn", "preferences.db"})
    void aDamagedFileIsRestoredOnRequestAndKeptAndARunningKeyturnGoesOn(String name) {
        assertThatThrownBy(() -> Preferences.restoreSpare(folder, Admin.PASSPHRASE, Instant.EPOCH))
                .hasMessageContaining("is sound");
        assertThat(running.all(WORDS)).hasSize(2);
        Io.write(home.resolve(name), "garbage");
        assertThat(catchThrowableOfType(PreferencesException.class, () -> running.all(WORDS))
                        .spareOffered())
                .isTrue();
        assertThatThrownBy(() -> Preferences.restoreSpare(folder, Secret.of("other"), Instant.EPOCH))
                .hasMessageContaining("wrong passphrase");

        assertThat(Preferences.restoreSpare(folder, Admin.PASSPHRASE, Instant.EPOCH)
                        .orElseThrow())
                .hasContent("garbage");

        running.update(draft -> draft.put(WORDS, "three", "three"));
        assertThat(open(folder).all(WORDS)).containsExactly("one", "two", "three");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "preferences.keyturn",
                "preferences.db",
                "preferences.keyturn preferences.db",
                "preferences.keyturn preferences.keyturn.spare"
            })
    void missingFilesAreNotCreatedAnewOverTheLastCopy(String names) throws IOException {
        for (String name : names.split(" ", -1)) {
            Files.delete(home.resolve(name));
        }
        assertRestorable();
    }

    @Test
    void aSpareThatIsDamagedTooIsNotOffered() {
        List.of(folder.database(), folder.spare())
                .forEach(file -> Sql.run(file, "DELETE FROM rows WHERE position = 1"));
        assertRefused(folder, ErrorCode.DAMAGED, false);
    }

    @Test
    void aDamagedSpareIsMendedAtTheNextOpening() {
        Sql.run(folder.spare(), "DELETE FROM rows WHERE position = 1");
        open(folder);
        assertThat(Sql.dump(folder.spare())).isEqualTo(Sql.dump(folder.database()));
    }

    @Test
    void aRunningKeyturnFollowsADatabaseThatIsReplacedByABackup() throws IOException {
        Path backup = Files.copy(folder.database(), home.resolve("backup"));
        running.update(draft -> draft.remove(WORDS, "one"));
        assertThat(running.all(WORDS)).containsExactly("two");

        Files.move(backup, folder.database(), StandardCopyOption.REPLACE_EXISTING);

        assertThat(running.all(WORDS)).containsExactly("one", "two");
        running.update(draft -> draft.remove(WORDS, "two"));
        assertThat(Sql.dump(folder.spare())).isEqualTo(Sql.dump(folder.database()));
    }

    public static void assertEveryByteCounts(StateFolder folder) throws IOException {
        byte[] sound = InputFiles.read(folder.preferences());
        for (int position = 0; position < sound.length; position++) {
            byte[] damaged = sound.clone();
            damaged[position] ^= 0x40;
            Files.write(folder.preferences(), damaged);
            assertRefused(folder, position >= 8 && position < 12 ? ErrorCode.NEWER_FORMAT : ErrorCode.DAMAGED, true);
            Files.write(folder.preferences(), Arrays.copyOf(sound, position));
            assertRefused(folder, ErrorCode.DAMAGED, true);
        }
    }

    public static void assertRefused(StateFolder folder, ErrorCode reason, boolean spare) {
        Map<String, String> before = Io.snapshot(folder.path());
        PreferencesException refusal = catchThrowableOfType(PreferencesException.class, () -> open(folder));
        assertThat(refusal.code()).isEqualTo(reason);
        assertThat(refusal.spareOffered()).isEqualTo(spare);
        before.put("locks/preferences.lock", "");
        if (spare || reason == ErrorCode.DAMAGED) {
            before.put("locks/preferences.keyturn.spare.lock", "");
        }
        assertThat(Io.snapshot(folder.path())).isEqualTo(before);
    }

    /** Changes the bytes, and gives them a checksum that fits. */
    public static byte[] forged(byte[] bytes, Consumer<ByteBuffer> change) {
        ByteBuffer file = ByteBuffer.wrap(bytes);
        change.accept(file);
        int end = bytes.length - 32;
        return file.put(end, Io.get(() -> MessageDigest.getInstance("SHA-256")).digest(Arrays.copyOf(bytes, end)))
                .array();
    }

    private void forgeManifest(Consumer<ByteBuffer> change) {
        byte[] forged = forged(new Database(folder.database()).read().manifest(), change);
        Sql.run(
                folder.database(),
                "UPDATE manifest SET value = x'" + HexFormat.of().formatHex(forged) + "'");
    }

    private String firstValue() {
        return Sql.query(folder.database(), "SELECT hex(value) FROM rows WHERE position = 1")
                .get(0);
    }

    private void assertRestorable() {
        assertRefused(folder, ErrorCode.DAMAGED, true);
        Preferences.restoreSpare(folder, Admin.PASSPHRASE, Instant.EPOCH);
        assertThat(open(folder).all(WORDS)).containsExactly("one", "two");
    }

    private static Preferences open(StateFolder folder) {
        return Preferences.open(folder, Admin.PASSPHRASE, Admin.CHEAP, WriteObserver.logging());
    }
}
