package dev.keyturn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.demo.SimulatedCluster;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.token.journal.Timeouts;
import dev.keyturn.token.plan.BatchRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** A whole rotation, without its trial, over simulated agents that each take 20 ms to answer. */
final class ManyAgents {
    private static final Duration LATENCY = Duration.ofMillis(20);

    private ManyAgents() {}

    /** The seconds are without the pause that even a trial of 0s makes for each wave. The processor time is Keyturn's alone. */
    private record Cost(int agents, double seconds, double trial, double processor, int requests) {
        String perAgent() {
            return String.format(
                    Locale.ROOT,
                    "%.0f ms, with %.0f ms of processor time and %.1f requests",
                    1000 * seconds / agents,
                    1000 * processor / agents,
                    (double) requests / agents);
        }
    }

    static void measure(Bench bench, boolean shared) {
        Cost few = rotate(bench, 100, shared);
        Cost many = rotate(bench, 1000, shared);
        bench.report(
                "Rotation over 1,000 agents, with " + (shared ? "one shared token" : "a token each"),
                many.seconds,
                String.format(Locale.ROOT, "its %,d requests at 20 ms each", many.requests),
                many.requests * LATENCY.toMillis() / 1000.0,
                0.2);
        Bench.mention("The same, with the trial's pauses", Bench.seconds(many.seconds + many.trial));
        bench.judge(
                "The same, per agent",
                many.perAgent() + "; with 100 agents: " + few.perAgent(),
                "no higher",
                many.seconds / many.agents <= few.seconds / few.agents
                        && many.processor / many.agents <= few.processor / few.agents);
    }

    private static Cost rotate(Bench bench, int agents, boolean shared) {
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            cluster.addAgent("s1", true, cluster.management());
            cluster.addPolicy("agents", RealConsul.AGENT_RULES);
            Secret common = cluster.addToken(
                    Map.of("Description", "agents", "Policies", List.of(Map.of("Name", "agents"))), Duration.ZERO);
            Map<String, Secret> old = new TreeMap<>();
            for (int i = 0; i < agents; i++) {
                String node = "web-" + i;
                old.put(
                        node,
                        shared
                                ? common
                                : cluster.addToken(
                                        Map.of(
                                                "Description",
                                                node,
                                                "NodeIdentities",
                                                List.of(Map.of("NodeName", node, "Datacenter", "dc1"))),
                                        Duration.ZERO));
                cluster.addAgent(node, false, old.get(node));
            }
            bench.freshHome();
            bench.connect(cluster);
            Map<String, Integer> requests = new ConcurrentSkipListMap<>();
            cluster.inject((call, simulation) -> {
                requests.merge(call.toString().replaceAll("web-\\d+|[0-9a-f-]{8,}", "*"), 1, Integer::sum);
                Cancellation.never().pause(LATENCY);
                return simulation.apply(call);
            });

            double before = childrensProcessorTime();
            double seconds = bench.time(
                    shared
                            ? bench.keyturn(
                                    "token",
                                    "rotate",
                                    "agents",
                                    "--to",
                                    "agent@web-*",
                                    "--trial",
                                    "0s",
                                    "--yes",
                                    "--json")
                            : bench.keyturn("token", "rotate", "--agents", "web-*", "--trial", "0s", "--yes", "--json"),
                    "\"result\" : \"proven\"",
                    shared ? agents : 2 * agents);
            old.forEach(
                    (node, secret) -> assertThat(cluster.slot(node, "agent")).isNotEqualTo(secret));
            if (Boolean.getBoolean("requests")) {
                System.out.println(requests);
            }
            long pauses = Io.read(bench.folder.resolve("timed.err"))
                    .lines()
                    .filter(line -> line.endsWith(" drain"))
                    .count();
            assertThat(pauses).isEqualTo(shared ? 1 : 1 + agents / BatchRequest.USUAL_WAVE);
            double trial = (double) Timeouts.STANDARD.drain().toSeconds() * pauses;
            return new Cost(
                    agents,
                    seconds - trial,
                    trial,
                    childrensProcessorTime() - before,
                    requests.values().stream().mapToInt(count -> count).sum());
        }
    }

    /** The fields cutime and cstime, in hundredths of a second. */
    private static double childrensProcessorTime() {
        String[] fields =
                Io.read(Path.of("/proc/self/stat")).replaceFirst(".*\\) ", "").split(" ", -1);
        return (Long.parseLong(fields[13]) + Long.parseLong(fields[14])) / 100.0;
    }
}
