package dev.keyturn.bench;

import dev.keyturn.base.Secret;
import dev.keyturn.demo.SimulatedCluster;
import dev.keyturn.host.Hosts;
import dev.keyturn.lab.Io;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/** The search of eight nodes, each a folder of its own with files and processes, on simulated clusters with few tokens and with many. */
final class TokenSearch {
    private static final int NODES = 8;
    private static final int FILES = 500;
    private static final int PLANTED = 10;

    private TokenSearch() {}

    static void measure(Bench bench) {
        try (SimulatedCluster many = ManyTokens.cluster(10_000);
                SimulatedCluster few = ManyTokens.cluster(100)) {
            List<DoubleSupplier> scans = Stream.of(many, few)
                    .flatMap(cluster -> scans(bench, cluster))
                    .toList();
            double[] times = Bench.medians(scans.toArray(DoubleSupplier[]::new));
            bench.report(
                    "Searching 8 nodes for 10,000 tokens", times[0] - times[1], "for 100", times[2] - times[3], 1.5);
            Bench.mention(
                    "The whole token scan", Bench.seconds(times[0]) + "; with 100 tokens: " + Bench.seconds(times[2]));
        }
    }

    /** Returns the scan with host access and the one without. Their difference is the search of the nodes. */
    private static Stream<DoubleSupplier> scans(Bench bench, SimulatedCluster cluster) {
        Path machines = bench.folder.resolve("machines-" + UUID.randomUUID());
        for (int i = 0; i < NODES; i++) {
            build(bench, cluster, "web-" + i, machines.resolve("web-" + i));
        }
        bench.environment.put(Hosts.SEARCH_ROOT, machines + "/{node}");
        return Stream.of(true, false).map(withHosts -> {
            bench.freshHome();
            bench.connect(cluster);
            if (withHosts) {
                bench.time(bench.keyturn("host", "add", "web-*", "--local", "--json"), "\"nodes\"", 1);
            }
            Map<String, String> own = Map.copyOf(bench.environment);
            return () -> {
                bench.environment.putAll(own);
                // The server is without host access either way, which the exit status tells.
                return bench.time(
                        bench.keyturn("token", "scan"),
                        3,
                        "the file contains the secret",
                        withHosts ? NODES * PLANTED : 0);
            };
        });
    }

    private static void build(Bench bench, SimulatedCluster cluster, String node, Path root) {
        cluster.addAgent(node, false, cluster.management());
        cluster.keepDataIn(node, Io.get(() -> Files.createDirectories(root.resolve("data"))));
        Path files = Io.get(() -> Files.createDirectories(root.resolve("etc/default")));
        Stream.of("proc", "etc/consul.d").forEach(name -> Io.get(() -> Files.createDirectories(root.resolve(name))));
        Secret secret = cluster.addToken(
                Map.of("Description", node, "Policies", List.of(Map.of("Name", "agents"))), Duration.ZERO);
        for (int i = 0; i < FILES; i++) {
            Io.write(
                    files.resolve("app" + i),
                    "OPTIONS=--verbose --listen 127.0.0.1:8080\n".repeat(100)
                            + (i < PLANTED
                                    ? "CONSUL_HTTP_TOKEN=" + secret.reveal()
                                    : i % 10 == 0 ? "ID=" + UUID.randomUUID() : ""));
        }
        for (int i = 0; i < 20; i++) {
            long pid = bench.start("idle", List.of("tail", "-f", "/dev/null")).pid();
            Io.get(() -> Files.createSymbolicLink(root.resolve("proc/" + pid), Path.of("/proc/" + pid)));
        }
    }
}
