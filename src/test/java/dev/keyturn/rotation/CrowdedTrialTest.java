package dev.keyturn.rotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.consul.AgentApi;
import dev.keyturn.consul.Registration;
import dev.keyturn.ghosts.Probes;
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
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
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
    private record Cost(Duration keyturn, Duration server) {}

    @Test
    void markingIsLinearAndTheTokenIsBackWithinTwoSecondsOfTheFirstRefusal() {
        try (RealConsul consul =
                new RealConsul().server("s1", "bootstrap = true").ready().joined()) {
            RawConsul api = consul.admin();
            admin.connect(consul);
            register(api, 0, 200);
            markingCost(consul, 5);
            Cost few = markingCost(consul, 20);
            register(api, 200, 2000);
            Cost many = markingCost(consul, 2);
            System.out.println("Marking 200 services 20 times: " + few + "; 2,000 twice: " + many);
            // Both have marked 4,000, so ten times the services for twelve times the cost is a fifth more here.
            assertThat(many.keyturn()).isLessThan(few.keyturn().multipliedBy(6).dividedBy(5));
            assertThat(many.server()).isLessThan(few.server().multipliedBy(6).dividedBy(5));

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

    private static void register(RawConsul api, int from, int to) {
        FanOut.forEach(IntStream.range(from, to).boxed().toList(), number -> api.register("service-" + number));
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> api.get("health/node/s1").size() == to + 1);
    }

    private Cost markingCost(RealConsul consul, int rounds) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Supplier<Duration> server = () -> ProcessHandle.of(consul.pid("s1"))
                .orElseThrow()
                .info()
                .totalCpuDuration()
                .orElseThrow();
        return admin.workspace().rotations().asking("lab", around -> {
            ConsulCluster cluster = around.cluster();
            Cost total = new Cost(Duration.ZERO, Duration.ZERO);
            AgentApi agent = cluster.api(cluster.nodes().get(0));
            Probes probes = new Probes(cluster, "s1", "keyturn-cost");
            for (int round = 0; round < rounds; round++) {
                List<Registration> all =
                        List.copyOf(cluster.catalog().registrations("s1").all());
                long own = threads.getCurrentThreadCpuTime();
                Duration servers = server.get();
                probes.place(all, agent, Cancellation.never());
                total = new Cost(
                        total.keyturn().plusNanos(threads.getCurrentThreadCpuTime() - own),
                        total.server().plus(server.get().minus(servers)));
                probes.clear(agent);
            }
            return total;
        });
    }
}
