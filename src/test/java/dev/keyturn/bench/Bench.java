package dev.keyturn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.Secret;
import dev.keyturn.demo.SimulatedCluster;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.SearchRoot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.DoubleSupplier;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** A scratch folder, the processes that are started in it, and the printing of figures. */
final class Bench implements AutoCloseable {
    /** No wait is shorter, so that a busy machine makes a figure worse and does not end the run. */
    static final Duration PATIENCE = Duration.ofMinutes(15);

    static final int ROUNDS = Integer.getInteger("rounds", 5);

    final Path image;
    final Path folder = Io.get(() -> Files.createTempDirectory("keyturn-bench"));
    final Map<String, String> environment = new HashMap<>();

    private final List<Process> started = new ArrayList<>();
    private boolean allMet = true;

    Bench(Path image) {
        this.image = image;
        environment.put("KEYTURN_PASSPHRASE_FILE", file("passphrase", "a benchmark's passphrase"));
        environment.putAll(SearchRoot.environment());
        freshHome();
    }

    void freshHome() {
        environment.put(
                "KEYTURN_HOME", folder.resolve("home-" + UUID.randomUUID()).toString());
    }

    String file(String name, String content) {
        return Io.write(folder.resolve(name), content).toString();
    }

    /** Saves it in the preferences, which have the usual work factor. */
    void connect(SimulatedCluster cluster) {
        Workspace.open(Wiring.standard(environment), Secret.of(Io.read(folder.resolve("passphrase"))))
                .clusters()
                .add(cluster.describe("bench", cluster.management()), false);
    }

    List<String> keyturn(String... arguments) {
        return Stream.concat(Stream.of(image.resolve("bin/keyturn").toString()), Stream.of(arguments))
                .toList();
    }

    /** A class of the benchmark on Keyturn's own runtime, with the options that the launcher gives the window. */
    List<String> onRuntime(Class<?> main, String... arguments) {
        List<String> command =
                new ArrayList<>(List.of(image.resolve("lib/runtime/bin/java").toString()));
        Pattern.compile("(?<=[ '])(-X(?!X:\\+UseSerialGC)|--enable)[^\\s']+")
                .matcher(Io.read(image.resolve("bin/keyturn")))
                .results()
                .forEach(option -> command.add(option.group()));
        command.add("-Dorg.sqlite.lib.path=" + image.resolve("lib/runtime/lib"));
        command.addAll(List.of("--add-modules", "dev.keyturn", "-cp", classes(), main.getName()));
        command.addAll(List.of(arguments));
        return command;
    }

    static String classes() {
        return Io.get(() -> Path.of(Bench.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI()))
                .toString();
    }

    static String ofJdk(String program) {
        return Path.of(System.getProperty("java.home"), "bin", program).toString();
    }

    /** Its output goes to the files NAME.out and NAME.err. */
    Process start(String name, List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(folder.resolve(name + ".out").toFile())
                .redirectError(folder.resolve(name + ".err").toFile());
        builder.environment().putAll(environment);
        Process process = Io.get(builder::start);
        started.add(process);
        return process;
    }

    /** The seconds from its start to its end. It must succeed, and print the text that many times. */
    double time(List<String> command, String text, int times) {
        return time(command, 0, text, times);
    }

    double time(List<String> command, int exit, String text, int times) {
        long start = System.nanoTime();
        int status = Io.get(start("timed", command)::waitFor);
        double seconds = (System.nanoTime() - start) / 1e9;
        assertThat(status)
                .as(() -> command + ": " + Io.read(folder.resolve("timed.err")))
                .isEqualTo(exit);
        assertThat(Pattern.compile(text, Pattern.LITERAL)
                        .matcher(Io.read(folder.resolve("timed.out")))
                        .results()
                        .count())
                .as(text)
                .isEqualTo(times);
        return seconds;
    }

    /** Each one's median. They take turns, so that a busy moment hits all alike, after a round that does not count. */
    static double[] medians(DoubleSupplier... contenders) {
        double[][] rounds = new double[contenders.length][ROUNDS + 1];
        for (int round = 0; round <= ROUNDS; round++) {
            for (int i = 0; i < contenders.length; i++) {
                rounds[i][round] = contenders[i].getAsDouble();
            }
        }
        return Stream.of(rounds)
                .mapToDouble(all -> DoubleStream.of(all).skip(1).sorted().toArray()[ROUNDS / 2])
                .toArray();
    }

    static String seconds(double seconds) {
        return String.format(Locale.ROOT, "%.2f s", seconds);
    }

    void report(String work, double figure, String peer, double peerFigure, double mostRatio) {
        judge(
                work,
                seconds(figure) + "; " + peer + ": " + seconds(peerFigure)
                        + String.format(Locale.ROOT, "; ratio %.2f", figure / peerFigure),
                "at most " + mostRatio,
                figure <= mostRatio * peerFigure);
    }

    void judge(String work, String figures, String target, boolean met) {
        allMet &= met;
        mention(work, figures + " (" + (met ? "met" : "MISSED") + ": " + target + ")");
    }

    static void mention(String work, String figures) {
        System.out.println(work + "\n    " + figures);
    }

    boolean allMet() {
        return allMet;
    }

    static void stop(Process process) {
        process.destroy();
        process.onExit().join();
    }

    @Override
    public void close() {
        started.forEach(Bench::stop);
        Io.deleteTree(folder);
    }
}
