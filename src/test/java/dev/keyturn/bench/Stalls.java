package dev.keyturn.bench;

import dev.keyturn.demo.SimulatedCluster;
import dev.keyturn.lab.Io;
import java.util.List;

/** Has {@link BusyUser} work a window with 10,000 tokens and 50,000 certificates. */
final class Stalls {
    private Stalls() {}

    static void measure(Bench bench) {
        new Display(bench);
        try (SimulatedCluster cluster = ManyTokens.cluster(10_000)) {
            bench.connect(cluster);
            bench.time(
                    bench.keyturn(
                            "cert", "watch", "--json", bench.file("many.pem", Leaves.pem(new Leaves().issue(50_000)))),
                    "\"error\"",
                    0);
            bench.time(bench.onRuntime(BusyUser.class), "idle\t", 1);
            List<String[]> longest = Io.read(bench.folder.resolve("timed.out"))
                    .lines()
                    .map(line -> line.split("\t", -1))
                    .toList();
            longest.stream()
                    .skip(1)
                    .forEach(each -> bench.judge(
                            "Longest stall of the FX thread: " + each[0],
                            each[1] + " ms; while idle: " + longest.get(0)[1] + " ms",
                            "at most 100 ms",
                            Long.parseLong(each[1]) <= 100));
        }
    }
}
