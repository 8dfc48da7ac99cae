package dev.keyturn.store.file;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.StoredJson;
import dev.keyturn.store.Table;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Measures a small and a large store in turns, so that a busy machine slows both alike. */
@Exhaustive
class ScaleTest {
    private static final Table<JsonNode> JOURNALS = new Table<>("journals", JsonNode.class);

    @TempDir
    static Path home;

    private static JsonNode rotation;
    private static StateFolder small;
    private static StateFolder large;

    @BeforeAll
    static void storeCopiesOfARealRotation() throws IOException {
        try (InputStream sample = ScaleTest.class.getResourceAsStream("/dev/keyturn/store/format-1.bin")) {
            Envelope envelope = new Envelope(home, sample.readAllBytes());
            rotation = StoredJson.sections(home, envelope.open(envelope.unlock(Secret.of("format one"))))
                    .at("/token-rotations/all/0");
        }
        assertThat(StoredJson.write(rotation)).hasSizeGreaterThan(2000);
        small = holding(10);
        large = holding(10_000);
    }

    @Test
    void aWriteAmongTenThousandRotationsTakesAtMostTwiceAsLongAsAmongTen() {
        List<Duration> times = medians(101, System::nanoTime, writing(open(small)), writing(open(large)));
        assertThat(times.get(1)).isLessThanOrEqualTo(times.get(0).multipliedBy(2));
    }

    @Test
    void openingTenThousandTakesAtMostThreeTenthsOfASecondMore() {
        // Opening runs on one thread and reads from the cache, so the time that the thread ran is what it takes on an
        // idle machine.
        List<Duration> times = medians(
                7, ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime, () -> open(small), () -> open(large));
        assertThat(times.get(1).minus(times.get(0))).isLessThanOrEqualTo(Duration.ofMillis(300));
    }

    private static Runnable writing(Preferences preferences) {
        return () -> preferences.update(draft -> {
            ObjectNode next = rotation.deepCopy();
            draft.put(JOURNALS, "5", next.put("id", UUID.randomUUID().toString()));
        });
    }

    private static List<Duration> medians(int rounds, LongSupplier clock, Runnable... works) {
        long[][] nanos = new long[works.length][rounds];
        for (int round = 0; round < rounds; round++) {
            for (int work = 0; work < works.length; work++) {
                long start = clock.getAsLong();
                works[work].run();
                nanos[work][round] = clock.getAsLong() - start;
            }
        }
        List<Duration> times = Stream.of(nanos)
                .map(all -> Duration.ofNanos(Arrays.stream(all).sorted().toArray()[rounds / 2]))
                .toList();
        System.out.println("with 10 and with 10,000 rotations: " + times);
        return times;
    }

    private static StateFolder holding(int count) {
        StateFolder folder = new StateFolder(home.resolve("" + count));
        open(folder).update(draft -> IntStream.range(0, count).forEach(i -> draft.put(JOURNALS, "" + i, rotation)));
        return folder;
    }

    private static Preferences open(StateFolder folder) {
        return Preferences.open(folder, Admin.PASSPHRASE, Admin.CHEAP, WriteObserver.logging());
    }
}
