package dev.keyturn.bench;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What installer/benchmark runs. It is no test, and exits with 3 if a target is missed. */
public final class Benchmark {
    private Benchmark() {}

    public static void main(String[] arguments) {
        Map<String, Consumer<Bench>> parts = new LinkedHashMap<>();
        parts.put("ports", ManyPorts::measure);
        parts.put("file", LargeFile::measure);
        parts.put("start", WindowStart::measure);
        parts.put("tokens", ManyTokens::measure);
        parts.put("rotation", ManyAgents::measure);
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
            }
        }
        System.exit(met ? 0 : 3);
    }
}
