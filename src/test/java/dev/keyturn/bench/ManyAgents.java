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
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** A whole rotation, without its trial, over simulated agents that each take 20 ms to answer. */
final class ManyAgents {
    private static final Duration LATENCY = Duration.ofMillis(20);

    private ManyAgents() {}

    /** Each has the requests for one agent that it is measured against, so that making more does not help, and its target. */
    enum Job {
        SHARED("one shared token", 17, 0.05),
        BATCH("a token each", 42, 0.06),
        BATCH_IN_WINDOW("a token each, from the window", 42, 0.06);

        final String words;
        final int baseline;
        final double mostRatio;

        Job(String words, int baseline, double mostRatio) {
            this.words = words;
            this.baseline = baseline;
            this.mostRatio = mostRatio;
        }
    }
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

    static void measure(Bench bench, Job job) {
        Cost many = rotate(bench, 1000, job);
        bench.report(
                "Rotation over 1,000 agents, with " + job.words,
                many.seconds,
                job.baseline + " requests an agent in a row, at 20 ms each",
                LATENCY.toMillis() * job.baseline * many.agents / 1000.0,
                job.mostRatio);
        Bench.mention("The same, with the trial's pauses", Bench.seconds(many.seconds + many.trial));
        Bench.mention("The same, per agent", many.perAgent());
    }

    private static Cost rotate(Bench bench, int agents, Job job) {
        boolean shared = job == Job.SHARED;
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
            int waves = shared ? 1 : 1 + agents / BatchRequest.USUAL_WAVE;
            double seconds = switch (job) {
                case SHARED -> byCommand(bench, waves, agents, "agents", "--to", "agent@web-*");
                case BATCH -> byCommand(bench, waves, 2 * agents, "--agents", "web-*");
                case BATCH_IN_WINDOW -> inWindow(bench, agents);
            };
            old.forEach(
                    (node, secret) -> assertThat(cluster.slot(node, "agent")).isNotEqualTo(secret));
            if (Boolean.getBoolean("requests")) {
                System.out.println(requests);
            }

            double trial = (double) Timeouts.STANDARD.drain().toSeconds() * waves;
            return new Cost(
                    agents,
                    seconds - trial,
                    trial,
                    childrensProcessorTime() - before,
                    requests.values().stream().mapToInt(count -> count).sum());
        }
    }

    private static double byCommand(Bench bench, int waves, int proofs, String... which) {
        List<String> command = new ArrayList<>(
                bench.keyturn("token", "rotate", "--trial", "0s", "--timeout", "2m", "--yes", "--json"));
        command.addAll(List.of(which));
        double seconds = bench.time(command, "\"result\" : \"proven\"", proofs);
        assertThat(Io.read(bench.folder.resolve("timed.err")).lines().filter(line -> line.endsWith(" drain")))
                .hasSize(waves);
        return seconds;
    }

    /** The time runs from asking for the plan to the result. */
    private static double inWindow(Bench bench, int agents) {
        new Display(bench);
        bench.time(bench.onRuntime(BusyUser.class, "batch"), "Rotated " + agents + " tokens", 1);
        List<String> lines = Io.read(bench.folder.resolve("timed.out")).lines().toList();
        Stalls.judge(bench, lines.get(0));
        return Double.parseDouble(lines.get(1));
    }
    /** The fields cutime and cstime, in hundredths of a second. */
    private static double childrensProcessorTime() {
        String[] fields =
                Io.read(Path.of("/proc/self/stat")).replaceFirst(".*\\) ", "").split(" ", -1);
        return (Long.parseLong(fields[13]) + Long.parseLong(fields[14])) / 100.0;
    }
}
