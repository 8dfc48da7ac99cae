package dev.keyturn.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.Secret;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Simulation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Rotations with default settings, among random holders, missed holders and faults. A failure names its seed. */
class RandomRotationsTest {
    @RegisterExtension
    final Admin admin = new Admin();

    private final Path states = inMemoryIfPossible();

    @RegisterExtension
    final Simulation simulation = Simulation.withoutTls();

    @AfterEach
    void searchAndDeleteTheStates() {
        try {
            admin.assertNothingLeaked();
        } finally {
            Io.deleteTree(states);
        }
    }

    @Test
    void aHundredEndWithEveryHolderWorking() {
        sweep(0, 100);
    }

    @Test
    @Exhaustive
    @Timeout(value = 45, unit = TimeUnit.MINUTES)
    void soDoNineHundredMore() {
        sweep(100, 1000);
    }

    /** Each seed writes its journal some dozen times, and none of that has to reach a disk. */
    private static Path inMemoryIfPossible() {
        Path memory = Path.of("/dev/shm");
        return Io.get(() -> Files.isWritable(memory)
                ? Files.createTempDirectory(memory, "keyturn-random")
                : Files.createTempDirectory("keyturn-random"));
    }

    private void sweep(int from, int to) {
        RawConsul.Token own = simulation.admin.managementToken("Keyturn");

        Map<String, Integer> seen = new TreeMap<>();
        for (int seed = from; seed < to; seed++) {
            if (seed % 5 == 0) {
                // A short activity log keeps each opening quick.
                Io.deleteTree(states);
                admin.environment.put(
                        "KEYTURN_HOME", states.resolve("state-" + seed).toString());
                admin.workspace()
                        .clusters()
                        .add(simulation.cluster.describe("simulated", Secret.of(own.secret())), false);
            }
            try {
                new RandomRotation(admin, simulation, own, seed)
                        .run()
                        .forEach(event -> seen.merge(event, 1, Integer::sum));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
            }
        }
        System.out.println("Seeds " + from + " to " + (to - 1) + ": " + seen);
        assertThat(seen)
                .containsKeys(
                        "done",
                        "rolled-back",
                        "trial-damage",
                        "contact-lost",
                        "token-gone",
                        "holder-failed",
                        "internal-error",
                        "stopped",
                        "crashed");
    }
}
