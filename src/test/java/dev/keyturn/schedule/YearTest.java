package dev.keyturn.schedule;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Cancellation;
import dev.keyturn.demo.SimulatedCall;
import dev.keyturn.demo.SimulatedCluster;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Simulation;
import dev.keyturn.lab.Webhook;
import dev.keyturn.procedure.model.ProgressListener;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A year of schedules over 200 simulated agents, in injected time. */
@Exhaustive
class YearTest {
    private static final int AGENTS = 200;
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    /** The interval, a weekend, the grace period, another weekend and a day. */
    private static final Duration LATE = Duration.ofDays(90 + 3 + 1 + 3 + 1);

    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = Simulation.withoutTls();

    private final SimulatedCluster cluster = simulation.cluster;
    private final Set<String> created = ConcurrentHashMap.newKeySet();
    private final Set<String> deleted = ConcurrentHashMap.newKeySet();
    private final List<Instant> deletions = new CopyOnWriteArrayList<>();
    private volatile Predicate<SimulatedCall> down = call -> false;

    @Test
    void noTokenIsOverdueUnsaidAndTheReportHasEveryChange() {
        for (int i = 0; i < AGENTS; i++) {
            String node = "web-" + i;
            cluster.addPolicy(node, "node \"" + node + "\" { policy = \"write\" }");
            cluster.addPlainAgent(
                    node,
                    false,
                    cluster.addToken(
                            Map.of("Description", node, "Policies", List.of(Map.of("Name", node))),
                            Duration.ofDays(i % 2 == 0 ? 80 : 40)));
        }
        simulation.connect(admin);
        cluster.inject(this::answer);
        LocalDate first = LocalDate.now(BERLIN).plusDays(1);
        Set<String> late = new HashSet<>();
        try (Webhook webhook = new Webhook(admin)) {
            admin.quietly(
                            "schedule",
                            "add",
                            "agents",
                            "--agents",
                            "web-*",
                            "--every",
                            "90d",
                            "--grace",
                            "1d",
                            "--trial",
                            "2s",
                            "--window",
                            "Mon-Fri 09:00-16:00 Europe/Berlin")
                    .exits(0);
            Schedules schedules = admin.workspace().schedules();
            for (int day = 0; day < 365; day++) {
                // The servers are away when the first tokens are due, one agent when the next are, and then the timer
                // for a month.
                down = day >= 8 && day < 22
                        ? call -> true
                        : day >= 48 && day < 62 ? call -> call.node().equals("web-7") : call -> false;
                webhook.status = day >= 10 && day < 15 ? 502 : 200;
                if (day >= 105 && day < 135) {
                    continue;
                }
                // The zone's clocks change twice. Once, the workstation's is put back by a day as well.
                for (LocalDateTime time : day == 200
                        ? List.of(
                                first.plusDays(day).atTime(10, 0),
                                first.plusDays(day - 1).atTime(7, 0))
                        : List.of(first.plusDays(day).atTime(day % 10 == 0 ? 7 : 10, day % 60))) {
                    admin.clock.moveTo(time.atZone(BERLIN).toInstant());
                    Set<String> before = overdue();
                    schedules.run(null, false, ProgressListener.NONE, Cancellation.never());
                    late.addAll(before);
                }
                if (webhook.status == 200) {
                    assertThat(toldOverdue(webhook)).as("day %d", day).containsAll(late);
                }
            }
            assertThat(late).hasSizeGreaterThan(AGENTS);
            assertThat(toldOverdue(webhook)).doesNotHaveDuplicates();
            assertThat(webhook.textsOf("overdue"))
                    .allMatch(text -> text.contains(", because "))
                    .anyMatch(text -> text.contains("the last pass failed"))
                    .anyMatch(text -> text.contains("web-7 cannot be reached"))
                    .anyMatch(text -> text.contains("no pass ran from"));
            assertThat(webhook.of("paused")).isEmpty();
            assertThat(webhook.of("damage")).isEmpty();
        }
        assertThat(deletions).allSatisfy(time -> {
            assertThat(time.atZone(BERLIN).getHour()).isBetween(9, 15);
            assertThat(time.atZone(BERLIN).getDayOfWeek()).isLessThan(DayOfWeek.SATURDAY);
        });
        assertThat(overdue()).isEmpty();
        List<JsonNode> changes = admin.run("report", "--json")
                .json()
                .path("changes")
                .valueStream()
                .filter(change -> change.path("kind").asText().equals("token"))
                .toList();
        assertThat(created).hasSizeBetween(3 * AGENTS, 4 * AGENTS);
        assertThat(changes)
                .extracting(change -> change.path("newAccessor").asText())
                .containsExactlyInAnyOrderElementsOf(created);
        assertThat(changes.stream()
                        .filter(change -> change.path("state").asText().equals("done"))
                        .map(change -> change.path("oldAccessor").asText()))
                .containsExactlyInAnyOrderElementsOf(deleted);
        assertThat(changes).allSatisfy(change -> {
            assertThat(change.path("schedule").asText()).isEqualTo("agents");
            assertThat(change.at("/holders/0/result").asText()).isEqualTo("proven");
        });
    }

    private SimulatedCall.Reply answer(SimulatedCall call, Function<SimulatedCall, SimulatedCall.Reply> server) {
        if (down.test(call) && !call.query().containsKey("observer")) {
            throw new IllegalStateException("it is down");
        }
        SimulatedCall.Reply reply = server.apply(call);
        if (call.toString().equals("PUT acl/token") && call.body().contains("\"web-")) {
            created.add(Io.get(() -> RawConsul.JSON.readTree(reply.body()))
                    .path("AccessorID")
                    .asText());
        } else if (call.toString().startsWith("DELETE acl/token/")) {
            deleted.add(call.path().substring("acl/token/".length()));
            deletions.add(admin.clock.instant());
        }
        return reply;
    }

    /** The server is asked, and not Keyturn. */
    private Set<String> overdue() {
        return simulation
                .admin
                .get("acl/tokens?observer=1")
                .valueStream()
                .filter(token -> token.path("Description").asText().startsWith("web-")
                        && Instant.parse(token.path("CreateTime").asText())
                                .plus(LATE)
                                .isBefore(admin.clock.instant()))
                .map(token -> token.path("AccessorID").asText())
                .collect(toSet());
    }

    private static List<String> toldOverdue(Webhook webhook) {
        return webhook.of("overdue").stream()
                .flatMap(each -> each.path("accessors").valueStream())
                .map(JsonNode::asText)
                .toList();
    }
}
