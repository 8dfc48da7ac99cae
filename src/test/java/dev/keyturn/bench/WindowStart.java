package dev.keyturn.bench;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import dev.keyturn.demo.SimulatedCluster;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** From the start of the process until the X server's screen shows a control in its colour. */
final class WindowStart {
    private static final int BUTTON = 0x0969da;
    private static final int CHOSEN_VIEW = 0xddf4ff;

    private WindowStart() {}

    static void measure(Bench bench) {
        Display display = new Display(bench);
        String javafx = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(jar -> jar.matches(".*/javafx-\\w+-[\\d.]+-.*"))
                .collect(joining(File.pathSeparator));
        List<String> bare = List.of(
                Bench.ofJdk("java"),
                "-p",
                javafx,
                "--add-modules",
                "javafx.controls",
                "-cp",
                Bench.classes(),
                BareWindow.class.getName());
        List<String> locked = Stream.concat(Stream.of("env", "-u", "KEYTURN_PASSPHRASE_FILE"), bench.keyturn().stream())
                .toList();
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            cluster.addAgent("s1", true, cluster.management());
            bench.connect(cluster);
            double[] times = Bench.medians(
                    () -> until(bench, display, locked, BUTTON),
                    () -> until(bench, display, bare, BUTTON),
                    () -> until(bench, display, bench.onRuntime(BareWindow.class), BUTTON),
                    () -> until(bench, display, bench.keyturn(), CHOSEN_VIEW));
            bench.report(
                    "Start, to the window that asks for the passphrase",
                    times[0],
                    "a bare JavaFX window on the JDK",
                    times[1],
                    1.3);
            bench.report(
                    "Start with a passphrase file, through the key derivation to the overview",
                    times[3],
                    "the same",
                    times[1],
                    1.6);
            Bench.mention(
                    "A bare window on Keyturn's runtime, with its options and class archive",
                    Bench.seconds(times[2])
                            + String.format(
                                    Locale.ROOT, "; ratios %.2f and %.2f", times[0] / times[2], times[3] / times[2]));
        }
    }

    private static double until(Bench bench, Display display, List<String> command, int colour) {
        await().until(() -> !display.shows(colour));
        long start = System.nanoTime();
        Process process = bench.start("window", command);
        await().pollInSameThread().pollInterval(Duration.ofMillis(5)).until(() -> display.shows(colour));
        double seconds = (System.nanoTime() - start) / 1e9;
        Bench.stop(process);
        return seconds;
    }
}
