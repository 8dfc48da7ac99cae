package dev.keyturn.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Threads;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.net.FanOut;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.store.file.PreferencesException;
import dev.keyturn.store.file.StateFolder;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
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

    private static final Table<String> NOTES = new Table<>("notes", String.class);

    @TempDir
    Path home;

    private StateFolder folder;

    record Counter(int value, Secret secret) {}

    /** Another process that adds to the counter: 40 times, or for ever while it prints what has been acknowledged. */
    public static void main(String[] arguments) {
        Preferences preferences = open(new StateFolder(Path.of(arguments[0])), PASSPHRASE);
        IntStream.range(0, 40).forEach(i -> increment(preferences));
        while (arguments.length > 1) {
            increment(preferences);
            System.out.println(preferences.get(COUNTER).value());
        }
    }

    /** Another process, which tells by its exit status whether it got the lease. */
    static final class Claimant {
        public static void main(String[] arguments) {
            System.exit(FileLease.acquire(Path.of(arguments[0]), Duration.ZERO).isPresent() ? 0 : 3);
        }
    }

    /** Another process that reads the database again and again. */
    static final class Opener {
        public static void main(String[] arguments) {
            Database database = new Database(new StateFolder(Path.of(arguments[0])).database());
            for (int i = 0; i < 500; i++) {
                database.read();
                Cancellation.never().pause(Duration.ofMillis(2));
            }
        }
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
        open(folder, PASSPHRASE).update(draft -> draft.put(NOTES, "a key", "a note"));
        assertThat(String.join("", Io.snapshot(folder.path()).values()))
                .doesNotContain("hunter2", "counter", "notes", "a key", "a note");
        assertSpareIsIdentical();
        assertThat(folder.preferencesFiles()).map(Io::mode).containsOnly("rw-------");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.path())))
                .isEqualTo("rwx------");
    }

    @Test
    @Exhaustive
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
    @Exhaustive
    void aKillInTheMiddleOfWritesLosesNothingThatWasAcknowledged() throws Exception {
        Preferences here = open(folder, PASSPHRASE);
        for (Path file : List.of(folder.database(), folder.spare())) {
            Process writer = Io.java(PreferencesTest.class, folder.path().toString(), "for ever")
                    .start();
            BufferedReader out = writer.inputReader(UTF_8);
            String first = out.readLine();
            await().pollInterval(Duration.ofMillis(1)).until(() -> Files.exists(Path.of(file + "-journal")));
            writer.toHandle().destroyForcibly();
            writer.waitFor();
            int acknowledged = Integer.parseInt(out.lines().reduce(first, (earlier, later) -> later));

            assertThat(here.get(COUNTER).value()).isBetween(acknowledged, acknowledged + 1);
            increment(open(folder, PASSPHRASE));
            assertSpareIsIdentical();
        }
    }

    @Test
    void aScanOfTheFolderDoesNotLetAnotherProcessTakeALease() throws Exception {
        open(folder, PASSPHRASE);
        Path lock = folder.lockFile("preferences");
        try (FileLease held = new PreferencesFiles(folder).lock()) {
            Io.snapshot(folder.path());

            assertThat(isFreeForAnotherProcess(lock)).isFalse();
            Files.copy(Path.of(lock + ".owner"), home.resolve("copy.lock.owner"), LinkOption.NOFOLLOW_LINKS);
            assertThat(isFreeForAnotherProcess(Files.copy(lock, home.resolve("copy.lock"))))
                    .isTrue();
        }
        assertThat(isFreeForAnotherProcess(lock)).isTrue();
    }

    @Test
    @Exhaustive
    void noUpdateIsLostWhileAScanKeepsOpeningTheFilesAndOtherProcessesReadAndWrite() throws Exception {
        Preferences here = open(folder, PASSPHRASE);
        List<Process> others = List.of(
                Io.java(PreferencesTest.class, folder.path().toString()).start(),
                Io.java(Opener.class, folder.path().toString()).start());
        List<Path> files = Io.filesUnder(folder.path());
        Thread scan = Threads.start("scan", () -> {
            while (others.stream().anyMatch(Process::isAlive)) {
                files.forEach(InputFiles::read);
            }
        });

        int own = 0;
        try {
            for (; scan.isAlive(); own++) {
                increment(here);
                scan.join(5);
            }
            assertThat(others).allSatisfy(other -> assertThat(other.exitValue()).isZero());
        } finally {
            others.forEach(Process::destroyForcibly);
        }

        assertThat(open(folder, PASSPHRASE).get(COUNTER).value()).isEqualTo(40 + own);
        assertSpareIsIdentical();
    }

    @Test
    void aReaderDoesNotWaitForAWriterThatWaitsForTheLock() throws InterruptedException {
        Preferences preferences = open(folder, PASSPHRASE);
        increment(open(folder, PASSPHRASE));
        Thread writer = new Thread(() -> increment(preferences));
        try (FileLease lock = new PreferencesFiles(folder).lock()) {
            writer.start();
            await().until(() -> writer.getState() == Thread.State.TIMED_WAITING);
            assertThat(preferences.get(COUNTER).value()).isOne();
        }
        writer.join();
        assertThat(preferences.get(COUNTER).value()).isEqualTo(2);
    }

    @Test
    @Exhaustive
    void noFileKeepsTheSaltOfAValueThatWasReplacedOrRemoved() {
        Preferences preferences = open(folder, PASSPHRASE);
        Random random = new Random(1);
        for (int update = 0; update < 150; update++) {
            List<String> gone = new ArrayList<>(salts());
            preferences.update(draft -> IntStream.range(0, 40).forEach(i -> {
                draft.put(NOTES, "" + random.nextInt(200), "x".repeat(random.nextInt(1500)));
                draft.remove(NOTES, "" + random.nextInt(400));
            }));
            gone.removeAll(salts());
            assertThat(stillOnDisk(gone)).isEmpty();
        }
        assertThat(stillOnDisk(salts())).hasSameSizeAs(preferences.all(NOTES));
    }

    @Test
    void aChangeOfPassphraseKeepsEveryRowAndLeavesNothingUnderTheOldOne() {
        Preferences preferences = open(folder, PASSPHRASE);
        preferences.update(draft -> List.of("c", "a", "b").forEach(key -> draft.put(NOTES, key, key)));
        List<String> old = new ArrayList<>(salts());
        old.addAll(Sql.query(folder.database(), "SELECT hex(substr(value, 25, 16)) FROM manifest"));

        preferences.changePassphrase(Secret.of("next"), Admin.CHEAP, draft -> {
            draft.remove(NOTES, "a");
            draft.put(NOTES, "d", "d");
        });

        assertThat(stillOnDisk(old)).isEmpty();
        assertSpareIsIdentical();
        assertThat(List.of(preferences, open(folder, Secret.of("next")))).allSatisfy(each -> {
            assertThat(each.all(NOTES)).containsExactly("c", "b", "d");
            assertThat(each.find(NOTES, "b")).contains("b");
        });
    }

    @Test
    void theFolderMayHaveANameThatMeansSomethingInAUrl() {
        folder = new StateFolder(home.resolve("a b?mode=ro&c#%41"));
        increment(open(folder, PASSPHRASE));
        assertThat(open(folder, PASSPHRASE).get(COUNTER).value()).isOne();
        assertThat(home.toFile().list()).hasSize(1);
    }

    @Test
    void aWrongPassphraseChangesNothing() {
        open(folder, PASSPHRASE);
        assertWrongPassphrase(Secret.of("other"));
    }

    @Test
    void aSpareThatACrashLeftBehindIsBroughtUpToDate() throws IOException {
        Preferences preferences = open(folder, PASSPHRASE);
        byte[] older = InputFiles.read(folder.spare());
        increment(preferences);
        Files.write(folder.spare(), older);
        open(folder, PASSPHRASE);
        assertSpareIsIdentical();
    }

    @Test
    void afterAChangeOfPassphraseTheOldKeyNeitherReadsNorWrites() {
        Preferences stale = open(folder, PASSPHRASE);
        increment(stale);
        open(folder, PASSPHRASE).changePassphrase(Secret.of("next"), Admin.CHEAP, draft -> {});
        assertThatThrownBy(() -> increment(stale)).hasMessageContaining("passphrase was changed");
        assertWrongPassphrase(PASSPHRASE);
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
        Io.write(folder.spare(), "needs writing afresh");

        increment(preferences);
        increment(preferences);

        assertThat(warnings).singleElement().asString().contains("are saved", "no spare copy");
        assertThat(folder.spare()).doesNotExist();
        assertThat(open(folder, PASSPHRASE).get(COUNTER).value()).isEqualTo(2);
        Io.deleteTree(draft);
        open(folder, PASSPHRASE);
        assertSpareIsIdentical();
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

    private void assertWrongPassphrase(Secret passphrase) {
        Map<String, String> before = Io.snapshot(folder.path());
        PreferencesException refusal = catchThrowableOfType(PreferencesException.class, () -> open(folder, passphrase));
        assertThat(refusal.code()).isEqualTo(ErrorCode.WRONG_PASSPHRASE);
        assertThat(refusal.spareOffered()).isFalse();
        assertThat(Io.snapshot(folder.path())).isEqualTo(before);
    }

    /** Returns those of the texts, given in hex, that are somewhere in the folder's files. */
    private List<String> stillOnDisk(List<String> pieces) {
        String all = String.join("", Io.snapshot(folder.path()).values());
        return pieces.stream()
                .filter(hex -> all.contains(new String(HexFormat.of().parseHex(hex), ISO_8859_1)))
                .toList();
    }

    private static boolean isFreeForAnotherProcess(Path lock) throws IOException, InterruptedException {
        int status = Io.java(Claimant.class, lock.toString()).start().waitFor();
        assertThat(status).isIn(0, 3);
        return status == 0;
    }

    private List<String> salts() {
        return Sql.query(folder.database(), "SELECT hex(substr(value, -32)) FROM rows");
    }

    private void assertSpareIsIdentical() {
        assertThat(Sql.dump(folder.spare())).isEqualTo(Sql.dump(folder.database()));
    }

    private static Preferences open(StateFolder folder, Secret passphrase) {
        return Preferences.open(folder, passphrase, Admin.CHEAP, WriteObserver.logging());
    }

    private static void increment(Preferences preferences) {
        preferences.update(draft ->
                draft.change(COUNTER, counter -> new Counter(counter.value() + 1, Secret.of("hunter2"))));
    }
}
