package dev.keyturn.bench;

import dev.keyturn.demo.SimulatedCluster;
import dev.keyturn.lab.Io;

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
            Io.read(bench.folder.resolve("timed.out")).lines().forEach(line -> judge(bench, line));
        }
    }

    static void judge(Bench bench, String line) {
        String[] fields = line.split("\t", -1);
        bench.judge(
                "Longest stall of the FX thread: " + fields[0],
                fields[1] + " ms",
                "under 100 ms",
                Long.parseLong(fields[1]) < 100);
    }
}
