package dev.keyturn.preferences;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.keyturn.base.InputFiles;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.Activity;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreferencesTest {
    private static final Secret PASSPHRASE = Secret.of("p\u00e4ssword");
    private static final Section<Counter> COUNTER =
            new Section<>("counter", Counter.class, new Counter(0, Secret.of("")));

    @TempDir
    Path home;

    private StateFolder folder;

    record Counter(int value, Secret secret) {}

    /** Another process that adds to the counter. */
    public static void main(String[] arguments) {
        Preferences preferences = open(new StateFolder(Path.of(arguments[0])), PASSPHRASE);
        IntStream.range(0, 40).forEach(i -> increment(preferences));
    }

    @BeforeEach
    void locate() {
        folder = new StateFolder(home.resolve("state"));
    }

    @Test
    void whatIsStoredIsEncryptedPrivateAndHasAnIdenticalSpare() throws IOException {
        increment(open(folder, PASSPHRASE));
        assertThat(open(folder, Secret.of("pa\u0308ssword")).get(COUNTER))
                .isEqualTo(new Counter(1, Secret.of("hunter2")));
        assertThat(new String(bytes(), ISO_8859_1)).doesNotContain("hunter2", "counter");
        assertThat(folder.spare()).hasSameBinaryContentAs(folder.preferences());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.preferences())))
                .isEqualTo("rw-------");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.path())))
                .isEqualTo("rwx------");
    }

    @Test
    void threadsAndProcessesLoseNoUpdateEvenWhenAllCreateTheFileAtOnce() throws Exception {
        List<Process> others = IntStream.range(0, 3)
                .mapToObj(i -> Io.get(() ->
                        Io.java(PreferencesTest.class, folder.path().toString()).start()))
                .toList();
        FanOut.forEach(List.of(1, 2, 3), i -> main(new String[] {folder.path().toString()}));
        Preferences here = open(folder, PASSPHRASE);
        int extra = 0;
        for (; others.stream().anyMatch(Process::isAlive); extra++) {
            increment(here);
            others.get(0).waitFor(5, TimeUnit.MILLISECONDS);
        }
        assertThat(others).allMatch(process -> process.exitValue() == 0);
        assertThat(here.get(COUNTER).value()).isEqualTo(6 * 40 + extra);
    }

    @Test
    void aWrongPassphraseChangesNothing() {
        open(folder, PASSPHRASE);
        assertRefused(Secret.of("other"), PreferencesException.Reason.WRONG_PASSPHRASE, false);
    }

    @Test
    void everyDamagedByteAndEveryTruncationIsNoticedAndOffersTheSpare() throws IOException {
        increment(open(folder, PASSPHRASE));
        byte[] sound = bytes();
        for (int position = 0; position < sound.length; position++) {
            byte[] damaged = sound.clone();
            damaged[position] ^= 0x40;
            Files.write(folder.preferences(), damaged);
            boolean inVersion = position >= 8 && position < 12;
            assertRefused(
                    PASSPHRASE,
                    inVersion ? PreferencesException.Reason.NEWER_FORMAT : PreferencesException.Reason.DAMAGED,
                    true);
            Files.write(folder.preferences(), Arrays.copyOf(sound, position));
            assertRefused(PASSPHRASE, PreferencesException.Reason.DAMAGED, true);
        }
    }

    @Test
    void aNewerFormatIsNeitherOpenedNorReplacedByTheSpare() throws Exception {
        open(folder, PASSPHRASE);
        forge(header -> header.putInt(8, 2));
        assertRefused(PASSPHRASE, PreferencesException.Reason.NEWER_FORMAT, false);
        assertThatThrownBy(() -> Preferences.restoreSpare(folder, PASSPHRASE, Instant.EPOCH))
                .hasMessageContaining("newer format 2");
    }

    @ParameterizedTest
    @CsvSource({"12,2147483647", "12,524289", "12,-1", "16,11", "16,0", "20,9"})
    void aWorkFactorBeyondTheCapIsRefusedBeforeAnyWork(int offset, int value) throws Exception {
        open(folder, PASSPHRASE);
        forge(header -> header.putInt(offset, value));
        assertThatThrownBy(() -> open(folder, PASSPHRASE)).hasMessageContaining("work factor");
    }

    @Test
    void aForgedChecksumDoesNotHideTampering() throws Exception {
        increment(open(folder, PASSPHRASE));
        forge(header -> header.put(Envelope.HEADER_BYTES, (byte) ~header.get(Envelope.HEADER_BYTES)));
        assertRefused(PASSPHRASE, PreferencesException.Reason.DAMAGED, true);
    }

    @Test
    void theSpareIsRestoredOnRequestAndTheDamagedFileKept() throws IOException {
        increment(open(folder, PASSPHRASE));
        assertThatThrownBy(() -> Preferences.restoreSpare(folder, PASSPHRASE, Instant.EPOCH))
                .hasMessageContaining("is sound");
        Io.write(folder.preferences(), "garbage");
        assertThatThrownBy(() -> Preferences.restoreSpare(folder, Secret.of("other"), Instant.EPOCH))
                .hasMessageContaining("wrong passphrase");
        assertThat(Preferences.restoreSpare(folder, PASSPHRASE, Instant.EPOCH).orElseThrow())
                .hasContent("garbage");
        assertThat(open(folder, PASSPHRASE).get(COUNTER).value()).isOne();
    }

    @Test
    void aMissingFileIsNotCreatedAnewOverItsSpare() throws IOException {
        increment(open(folder, PASSPHRASE));
        Files.delete(folder.preferences());
        assertThat(catchThrowableOfType(PreferencesException.class, () -> open(folder, PASSPHRASE))
                        .spareOffered())
                .isTrue();
        assertThat(folder.preferences()).doesNotExist();
    }

    @Test
    void aSpareThatACrashLeftBehindIsBroughtUpToDate() throws IOException {
        Preferences preferences = open(folder, PASSPHRASE);
        byte[] older = bytes();
        increment(preferences);
        Files.write(folder.spare(), older);
        open(folder, PASSPHRASE);
        assertThat(folder.spare()).hasSameBinaryContentAs(folder.preferences());
    }

    @Test
    void afterAChangeOfPassphraseTheOldKeyNeitherReadsNorWrites() {
        Preferences stale = open(folder, PASSPHRASE);
        increment(stale);
        open(folder, PASSPHRASE).changePassphrase(Secret.of("next"), Admin.CHEAP, draft -> {});
        assertThatThrownBy(() -> increment(stale)).hasMessageContaining("passphrase was changed");
        assertRefused(PASSPHRASE, PreferencesException.Reason.WRONG_PASSPHRASE, false);
        stale.verify(Secret.of("next"));
        assertThat(stale.get(COUNTER).value()).isOne();
    }

    @Test
    void aSectionThatThisCodeDoesNotKnowSurvivesAnUpdate() {
        Section<String> foreign = new Section<>("foreign", String.class, "");
        open(folder, PASSPHRASE).update(draft -> draft.change(foreign, text -> "kept"));
        increment(open(folder, PASSPHRASE));
        assertThat(open(folder, PASSPHRASE).get(foreign)).isEqualTo("kept");
    }

    @ParameterizedTest
    @CsvSource({
        "Linux,,,/home/u/.config/keyturn",
        "Linux,XDG_CONFIG_HOME,/x,/x/keyturn",
        "Linux,XDG_CONFIG_HOME,relative,/home/u/.config/keyturn",
        "Mac OS X,,,/home/u/Library/Application Support/Keyturn",
        "Windows 11,APPDATA,/r,/r/Keyturn",
        "Mac OS X,KEYTURN_HOME,/k,/k"
    })
    void theFolderIsThePlatforms(String system, String variable, String value, Path expected) {
        assertThat(StateFolder.locate(variable == null ? Map.of() : Map.of(variable, value), system, Path.of("/home/u"))
                        .path())
                .isEqualTo(expected);
    }

    @Test
    void aSpareThatCannotBeWrittenIsAWarningAndIsNotLeftBehindStale() throws IOException {
        Preferences preferences = open(folder, PASSPHRASE);
        List<String> warnings = new ArrayList<>();
        preferences.onWarning(warnings::add);
        Path draft = folder.spare().resolveSibling("." + folder.spare().getFileName() + ".keyturn-draft");
        Files.createDirectories(draft.resolve("in the way"));

        increment(preferences);
        increment(preferences);

        assertThat(warnings).singleElement().asString().contains("are saved", "no spare copy");
        assertThat(folder.spare()).doesNotExist();
        assertThat(open(folder, PASSPHRASE).get(COUNTER).value()).isEqualTo(2);
        Io.deleteTree(draft);
        open(folder, PASSPHRASE);
        assertThat(folder.spare()).hasSameBinaryContentAs(folder.preferences());
    }

    @Test
    void nodesThatRenewPushOnlyEachOtherOutOfTheActivityLog() {
        Preferences preferences = open(folder, PASSPHRASE);
        Activity.Entry human = new Activity.Entry(Instant.EPOCH, null, "ca-created", "Created a CA", null);

        preferences.update(draft -> {
            Activity.add(draft, human);
            IntStream.rangeClosed(1, Activity.KEPT)
                    .forEach(i -> Activity.add(
                            draft, new Activity.Entry(Instant.EPOCH, null, Activity.RENEWED_BY_NODE, "" + i, null)));
        });

        List<Activity.Entry> log = Activity.newestFirst(preferences);
        assertThat(log).hasSize(Activity.RENEWALS_KEPT + 1).endsWith(human);
        assertThat(log.get(0).message()).isEqualTo("" + Activity.KEPT);
    }

    private void assertRefused(Secret passphrase, PreferencesException.Reason reason, boolean spare) {
        byte[] before = bytes();
        PreferencesException refusal = catchThrowableOfType(PreferencesException.class, () -> open(folder, passphrase));
        assertThat(refusal.reason()).isEqualTo(reason);
        assertThat(refusal.spareOffered()).isEqualTo(spare);
        assertThat(bytes()).isEqualTo(before);
    }

    private void forge(Consumer<ByteBuffer> change) throws Exception {
        ByteBuffer file = ByteBuffer.wrap(bytes());
        change.accept(file);
        int end = file.capacity() - 32;
        Files.write(
                folder.preferences(),
                file.put(end, MessageDigest.getInstance("SHA-256").digest(Arrays.copyOf(file.array(), end)))
                        .array());
    }

    private byte[] bytes() {
        return InputFiles.read(folder.preferences());
    }

    private static Preferences open(StateFolder folder, Secret passphrase) {
        return Preferences.open(folder, passphrase, Admin.CHEAP, WriteObserver.logging());
    }

    private static void increment(Preferences preferences) {
        preferences.update(draft ->
                draft.change(COUNTER, counter -> new Counter(counter.value() + 1, Secret.of("hunter2"))));
    }
}
