package dev.keyturn.bench;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.awaitility.Awaitility;

/** What installer/benchmark runs. It is no test, and exits with 3 if a target is missed. */
public final class Benchmark {
    private Benchmark() {}

    public static void main(String[] arguments) {
        Logger.getLogger("").setLevel(Level.WARNING);
        Awaitility.setDefaultTimeout(Bench.PATIENCE);
        Map<String, Consumer<Bench>> parts = new LinkedHashMap<>();
        parts.put("ports", ManyPorts::measure);
        parts.put("file", LargeFile::measure);
        parts.put("start", WindowStart::measure);
        parts.put("tokens", ManyTokens::measure);
        parts.put("search", TokenSearch::measure);
        parts.put("rotation", bench -> ManyAgents.measure(bench, ManyAgents.Job.SHARED));
        parts.put("batch", bench -> ManyAgents.measure(bench, ManyAgents.Job.BATCH));
        parts.put("window", bench -> ManyAgents.measure(bench, ManyAgents.Job.BATCH_IN_WINDOW));
        parts.put("services", ManyServices::measure);
        parts.put("stalls", Stalls::measure);
        List<String> wanted =
                arguments.length > 1 ? List.of(arguments).subList(1, arguments.length) : List.copyOf(parts.keySet());
        if (!parts.keySet().containsAll(wanted)) {
            System.err.println("the parts are " + String.join(", ", parts.keySet()));
            System.exit(2);
        }
        System.out.printf("%d processors, Java %s%n", Runtime.getRuntime().availableProcessors(), Runtime.version());
        boolean met = true;
        for (String part : wanted) {
            try (Bench bench = new Bench(Path.of(arguments[0]))) {
                parts.get(part).accept(bench);
                met &= bench.allMet();
            } catch (RuntimeException | AssertionError e) {
                Bench.mention("The part " + part + " FAILED", e.toString());
                met = false;
            }
        }
        System.exit(met ? 0 : 3);
    }
}
