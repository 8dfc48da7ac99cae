package dev.keyturn.bench;

import dev.keyturn.demo.SimulatedCluster;
import dev.keyturn.lab.RealConsul;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleSupplier;

/** A simulated cluster's list of tokens. */
final class ManyTokens {
    private ManyTokens() {}

    /** With its two built-in ones, it has that many. */
    static SimulatedCluster cluster(int tokens) {
        SimulatedCluster cluster = new SimulatedCluster();
        cluster.addPolicy("agents", RealConsul.AGENT_RULES);
        Random random = new Random(8);
        for (int i = 2; i < tokens; i++) {
            cluster.addToken(
                    Map.of(
                            "Description",
                            "service %05d of team %d".formatted(i, random.nextInt(50)),
                            "Policies",
                            List.of(Map.of("Name", "agents"))),
                    Duration.ofDays(random.nextInt(400)));
        }
        cluster.addAgent("s1", true, cluster.management());
        return cluster;
    }

    static void measure(Bench bench) {
        try (SimulatedCluster many = cluster(10_000);
                SimulatedCluster few = cluster(10)) {
            double[] times = Bench.medians(listing(bench, many, 10_000), listing(bench, few, 10));
            bench.judge(
                    "token list of 10,000 tokens",
                    Bench.seconds(times[0]) + "; of 10: " + Bench.seconds(times[1]),
                    "at most 1 s more",
                    times[0] <= times[1] + 1);
        }
    }

    private static DoubleSupplier listing(Bench bench, SimulatedCluster cluster, int tokens) {
        bench.freshHome();
        bench.connect(cluster);
        Map<String, String> own = Map.copyOf(bench.environment);
        return () -> {
            bench.environment.putAll(own);
            return bench.time(bench.keyturn("token", "list"), " of team ", tokens - 2);
        };
    }
}
