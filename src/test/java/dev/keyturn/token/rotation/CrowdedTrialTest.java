package dev.keyturn.token.rotation;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.catalog.RegistrationMarkers;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.Tripwire;
import dev.keyturn.net.FanOut;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A trial beside thousands of services that the token may write. */
@RealServers
@Exhaustive
class CrowdedTrialTest {
    @RegisterExtension
    final Admin admin = new Admin();

    /** Processor time, in Keyturn's thread and in the server. */
    private record Cost(Duration keyturn, Duration server) {
        static final Cost UNKNOWN = new Cost(Duration.ofDays(1), Duration.ofDays(1));

        Cost orLess(Cost other) {
            return new Cost(Durations.shorter(keyturn, other.keyturn), Durations.shorter(server, other.server));
        }
    }

    @Test
    void markingIsLinear() {
        try (RealConsul consul = oneServer()) {
            RawConsul api = consul.admin();
            admin.connect(consul);
            List<String> nodes =
                    IntStream.range(0, 10).mapToObj(number -> "node-" + number).toList();
            nodes.forEach(node -> fill(api, node, 200, "first"));
            fill(api, "crowded", 2000, "first");
            Duration beforeRewriting = serverTime(consul);
            fill(api, "crowded", 2000, "second");
            Duration rewriting = serverTime(consul).minus(beforeRewriting);
            // Other work on the machine only ever adds to a cost, and comes in spells. So the three take turns, and
            // each one's least counts.
            Cost few = Cost.UNKNOWN;
            Cost spread = Cost.UNKNOWN;
            Cost together = Cost.UNKNOWN;
            for (int turn = 0; turn < 6; turn++) {
                few = few.orLess(markingCost(consul, nodes.subList(0, 1), 10));
                spread = spread.orLess(markingCost(consul, nodes, 1));
                together = together.orLess(markingCost(consul, List.of("crowded"), 1));
            }

            System.out.println("Marking 200 services 10 times: " + few + "; 2,000 on ten nodes: " + spread
                    + "; 2,000 on one node: " + together + "; writing those once each: " + rewriting);

            // Each has marked 2,000, so ten times the services for twelve times the cost is a fifth more here.
            Cost allowed = new Cost(
                    few.keyturn().multipliedBy(6).dividedBy(5),
                    few.server().multipliedBy(6).dividedBy(5));
            assertThat(spread.keyturn()).isLessThan(allowed.keyturn());
            assertThat(spread.server()).isLessThan(allowed.server());
            assertThat(together.keyturn()).isLessThan(allowed.keyturn());
            // A current server reads all of a node's checks whenever one of its services changes, whoever changes it.
            // No marker can then cost it less than one write of each service.
            assertThat(together.server()).isLessThan(consul.isCurrent() ? rewriting : allowed.server());
        }
    }

    @Test
    void theTokenIsBackWithinTwoSecondsOfTheFirstRefusal() {
        try (RealConsul consul = oneServer()) {
            RawConsul api = consul.admin();
            admin.connect(consul);
            register(api, 2000);
            RawConsul.Token old = api.token(
                    "writes services",
                    "service_prefix \"\" { policy = \"write\" }\nkey_prefix \"\" { policy = \"read\" }");
            AtomicReference<Deadline> sinceRefusal = new AtomicReference<>();
            AtomicReference<Duration> outage = new AtomicReference<>();
            AtomicBoolean marking = new AtomicBoolean();
            admin.writes = new Tripwire("after PUT /v1/txn", () -> marking.set(true));
            try (Repeating missed = new Repeating(Duration.ofMillis(20), () -> {
                boolean refused = marking.get()
                        && api.as(old.secret()).call("GET", "kv/missed", null).status() == 403;
                if (refused) {
                    sinceRefusal.compareAndSet(null, Deadline.after(Duration.ZERO));
                } else if (sinceRefusal.get() != null) {
                    outage.compareAndSet(null, sinceRefusal.get().elapsed());
                }
            })) {
                assertThat(admin.rotateByDefault(old.accessor(), "--to", "run:true")
                                .exits(3)
                                .err())
                        .contains("refused GET /v1/kv/missed");
                await().until(() -> outage.get() != null);
            }
            System.out.println("The missed holder was refused for " + outage.get());
            assertThat(outage.get()).isLessThan(Duration.ofSeconds(2));
            assertThat(api.markers()).isEmpty();
        }
    }

    private static RealConsul oneServer() {
        return new RealConsul().server("s1", "bootstrap = true").ready().joined();
    }

    private static void register(RawConsul api, int count) {
        FanOut.forEach(IntStream.range(0, count).boxed().toList(), number -> api.register("service-" + number));
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> api.get("health/node/s1").size() == count + 1);
    }

    /** Gives services with checks to a node that has no agent, whose syncs would add to the cost. */
    private static void fill(RawConsul api, String node, int count, String tag) {
        FanOut.forEach(
                IntStream.range(0, count)
                        .mapToObj(number -> node + "-" + number)
                        .toList(),
                id -> api.put(
                        "catalog/register",
                        Map.of(
                                "Node",
                                node,
                                "Address",
                                "127.0.0.1",
                                "Service",
                                Map.of("ID", id, "Service", id, "Tags", List.of(tag)),
                                "Check",
                                Map.of("CheckID", "service:" + id, "Name", id, "ServiceID", id, "Status", "passing"))));
    }

    private Cost markingCost(RealConsul consul, List<String> nodes, int rounds) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();

        return admin.workspace().rotations().asking("lab", around -> {
            ConsulCluster cluster = around.cluster();
            Cost total = new Cost(Duration.ZERO, Duration.ZERO);
            for (int round = 0; round < rounds * nodes.size(); round++) {
                String node = nodes.get(round % nodes.size());
                RegistrationMarkers markers = cluster.edits().markers(node, "keyturn-cost");
                List<Registration> all =
                        List.copyOf(cluster.catalog().registrations(node).all());
                Set<String> services = all.stream()
                        .filter(each -> each.service() != null)
                        .map(Registration::id)
                        .collect(toSet());
                Set<String> checks =
                        services.stream().map(id -> "service:" + id).collect(toSet());
                assertThat(services).hasSizeGreaterThanOrEqualTo(200);
                long own = threads.getCurrentThreadCpuTime();
                Duration servers = serverTime(consul);
                markers.mark(checks, services, Cancellation.never());
                total = new Cost(
                        total.keyturn().plusNanos(threads.getCurrentThreadCpuTime() - own),
                        total.server().plus(serverTime(consul).minus(servers)));
                markers.unmarkServices(services);
                markers.unmarkChecks(Map.of());
            }
            return total;
        });
    }

    private static Duration serverTime(RealConsul consul) {
        return ProcessHandle.of(consul.pid("s1"))
                .orElseThrow()
                .info()
                .totalCpuDuration()
                .orElseThrow();
    }
}
