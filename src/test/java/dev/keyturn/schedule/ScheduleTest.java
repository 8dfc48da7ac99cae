package dev.keyturn.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.demo.SimulatedCall;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Simulation;
import dev.keyturn.lab.Webhook;
import dev.keyturn.token.journal.Timeouts;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a schedule does and refuses, on the simulation and with injected time. */
class ScheduleTest {
    private static final String READ = "key_prefix \"\" { policy = \"read\" }";

    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    private final RawConsul api = simulation.admin;
    private final LocalDate today = LocalDate.now(ZoneId.of("Asia/Tokyo"));
    private Webhook webhook;
    private RawConsul.Token old;
    private Path file;

    @BeforeEach
    void connect() {
        simulation.connect(admin);
        webhook = new Webhook(admin);
        old = api.token("web", READ);
        file = admin.file("web.env", "TOKEN=" + old.secret() + "\n");
        admin.quietly("token", "edit", "web", "--add-holder", "file:" + file).exits(0);
        webhook.heard.clear();
    }

    @AfterEach
    void stop() {
        webhook.close();
    }

    @Test
    void itRotatesAtTheAgeFollowsTheSuccessorAndRunsOnceAfterAMissedMonth() {
        add("--every", "7d", "--trial", "0s", "--ticket", "OPS-1");
        assertThat(states(pass().exits(0))).containsExactly("not-due");
        admin.clock.advance(Duration.ofDays(7));
        assertThat(states(admin.quietly("schedule", "run", "--plan").exits(0))).containsExactly("planned");
        assertThat(api.works(old.secret())).isTrue();
        assertThat(states(pass().exits(0))).containsExactly("done");
        assertThat(webhook.of("done"))
                .singleElement()
                .satisfies(done -> assertThat(done.path("oldAccessor").asText()).isEqualTo(old.accessor()));
        admin.clock.advance(Duration.ofDays(35));
        assertThat(states(pass().exits(0))).containsExactly("done");
        assertThat(states(pass().exits(0))).containsExactly("not-due");
        assertThat(webhook.of("done")).hasSize(2);
        assertThat(webhook.textsOf("overdue")).singleElement().asString().contains("'web'", "no pass ran from");
        assertThat(Io.read(file))
                .contains(api.secretOf(api.accessorsDescribed("web").get(0)));
    }

    @Test
    @Exhaustive
    void aHolderThatNobodyHasSeenBlocksUntilItIsApprovedAndIsToldOfOnce() {
        add("--every", "1d", "--trial", "0s");
        api.put("kv/thief/copy", old.secret());
        admin.clock.advance(Duration.ofDays(1));
        assertThat(pass().exits(3).json().at("/jobs/0/blockers/0/code").asText())
                .isEqualTo("new-holder");
        pass().exits(3);
        assertThat(api.accessorsDescribed("web")).containsExactly(old.accessor());
        assertThat(webhook.textsOf("blocked")).singleElement().asString().contains("kv:thief/copy", "schedule approve");
        admin.clock.advance(Duration.ofDays(1));
        pass().exits(3);
        assertThat(webhook.textsOf("overdue")).singleElement().asString().contains("it is blocked", "kv:thief/copy");
        assertThat(admin.quietly("schedule", "approve", "web").exits(0).err()).contains("kv:thief/copy  (found)");
        assertThat(states(pass().exits(0))).containsExactly("done");
        admin.clock.advance(Duration.ofDays(1));
        assertThat(states(pass().exits(0))).containsExactly("done");
    }

    @Test
    void withNobodyToAskAFoundHolderDoesNotCountAsSeen() {
        api.put("kv/app/token", old.secret());
        assertThat(admin.run("schedule", "add", "web", "--token", "web", "--every", "1s", "--trial", "0s")
                        .exits(0)
                        .err())
                .contains("nobody has vouched");
        admin.clock.advance(Duration.ofSeconds(2));
        assertThat(states(pass().exits(3))).containsExactly("blocked");
    }

    @Test
    @Exhaustive
    void aBlockedTokenDoesNotHoldUpAnotherAndAManualHolderIsLeftToAPerson() {
        RawConsul.Token unheld = api.token("unheld", READ);
        RawConsul.Token manual = api.token("manual", READ);
        admin.quietly("token", "edit", "manual", "--add-holder", "manual:the wiki")
                .exits(0);
        add("--token", "unheld", "manual", "--every", "1d", "--trial", "0s");
        admin.clock.advance(Duration.ofDays(1));
        assertThat(states(pass().exits(3))).containsExactlyInAnyOrder("blocked", "paused", "done");
        assertThat(states(pass().exits(3))).containsExactlyInAnyOrder("blocked", "paused");
        assertThat(List.of(api.works(old.secret()), api.works(unheld.secret()), api.works(manual.secret())))
                .containsExactly(false, true, true);
        assertThat(webhook.textsOf("paused")).singleElement().asString().contains("the wiki");
    }

    @Test
    @Exhaustive
    void itActsOnlyWithinItsHoursAndStartsNoTrialThatWouldOutlastThem() {
        assertThat(admin.quietly(
                                "schedule",
                                "add",
                                "web",
                                "--token",
                                "web",
                                "--every",
                                "1s",
                                "--trial",
                                "2h",
                                "--window",
                                "09:00-10:00")
                        .exits(2)
                        .err())
                .contains("does not fit");
        add("--every", "1s", "--trial", "10m", "--grace", "1h", "--window", "09:00-16:00 Asia/Tokyo");
        for (String[] step : new String[][] {
            {"08:59", "postponed"}, {"14:52", "waiting"}, {"15:55", "postponed"}, {"23:00", "postponed"}
        }) {
            moveTo(2, step[0]);
            assertThat(states(pass().exits(0))).as(step[0]).containsExactly(step[1]);
            assertThat(api.works(old.secret())).isTrue();
        }
        assertThat(admin.run("activity").out()).doesNotContain("Deleting the old token");
        moveTo(3, "09:00");
        assertThat(states(pass())).first().isEqualTo("done");
        assertThat(webhook.of("paused")).isEmpty();
    }

    @Test
    @Exhaustive
    void aTrialThatReachesTheEndOfTheHoursIsUndone() {
        add("--every", "1s", "--trial", "10m", "--window", "09:00-16:00 Asia/Tokyo");
        moveTo(2, "15:00");
        whenDeleted(() -> admin.clock.advance(Duration.ofHours(1)));
        assertThat(states(pass())).containsExactly("postponed");
        assertThat(api.works(old.secret())).isTrue();
    }

    @Test
    @Exhaustive
    void atDamageItRestoresBeforeItTellsAndThenWaitsForAPerson() {

        RawConsul.Token shop = api.token("shop", "service \"shop\" { policy = \"write\" }");
        simulation.at("c1").as(shop.secret()).register("shop");
        admin.quietly("token", "edit", "shop", "--add-holder", "file:" + admin.file("shop", shop.secret()))
                .exits(0);
        admin.quietly("schedule", "add", "shop", "--token", "shop", "--every", "1s")
                .exits(0);
        admin.clock.advance(Duration.ofSeconds(2));
        List<Boolean> workedWhenTold = new CopyOnWriteArrayList<>();
        webhook.meanwhile = () -> workedWhenTold.add(api.works(shop.secret()));
        assertThat(states(pass().exits(3))).containsExactly("paused");
        assertThat(states(pass().exits(3))).containsExactly("paused");
        assertThat(webhook.textsOf("paused")).singleElement().asString().contains("the trial saw damage", "restored");
        assertThat(workedWhenTold).isNotEmpty().containsOnly(true);
    }

    @Test
    @Exhaustive
    void whatAPersonRolledBackIsNotDoneAgain() {
        add("--every", "1d", "--trial", "0s");
        admin.clock.advance(Duration.ofDays(1));
        admin.rotation("rollback", pass().json().at("/jobs/0/rotation").asText())
                .exits(0);
        assertThat(pass().exits(3).json().at("/jobs/0/blockers/0/code").asText())
                .isEqualTo("was-undone");
        assertThat(api.accessorsDescribed("web")).containsExactly(old.accessor());
        admin.quietly("schedule", "approve", "web").exits(0);
        assertThat(states(pass().exits(0))).containsExactly("done");
    }

    @Test
    @Exhaustive
    void aSecondPassAtTheSameTimeDoesNothing() {
        add("--every", "1d", "--trial", "0s");
        admin.clock.advance(Duration.ofDays(1));
        List<Admin.Result> second = new CopyOnWriteArrayList<>();
        simulation.cluster.inject((call, server) -> {
            if (call.toString().equals("PUT acl/token") && second.isEmpty()) {
                second.add(pass());
            }
            return server.apply(call);
        });
        pass().exits(0);
        assertThat(second.get(0).exits(0).json().path("busy").asBoolean()).isTrue();
        assertThat(webhook.of("done")).hasSize(1);
    }

    @Test
    @Exhaustive
    void aPassAfterACrashRestoresTheTokenFirstAndTells() {
        add("--every", "1d");
        admin.clock.advance(Duration.ofDays(1));
        AtomicBoolean crashed = new AtomicBoolean();
        whenDeleted(() -> crashed.set(true));
        admin.writes = Crash.watching(moment -> {
            if (crashed.get()) {
                throw new Crash(moment);
            }
        });
        assertThatThrownBy(this::pass).isInstanceOf(Crash.class);
        assertThat(api.works(old.secret())).isFalse();
        admin.writes = WriteObserver.logging();
        assertThat(states(pass().exits(3))).containsExactly("paused");
        assertThat(api.works(old.secret())).isTrue();
        assertThat(webhook.textsOf("paused")).singleElement().asString().contains("interrupted");
    }

    @Test
    @Exhaustive
    void aServerWhoseClockIsBehindDoesNotHaveItsTokensRotatedAtEveryPass() {
        add("--every", "7d", "--trial", "0s");
        simulation.cluster.follow(Clock.systemUTC());
        admin.clock.advance(Duration.ofDays(8));
        assertThat(states(pass())).containsExactly("done");
        assertThat(states(pass())).containsExactly("not-due");
    }

    @Test
    @Exhaustive
    void laterPassesFindWhatWentBackAndWhatIsNewAndOfferTheRemedies() {
        simulation.cluster.addGhost("c2", "ancient", "ancient", false);
        add("--every", "30d", "--trial", "0s");
        admin.clock.advance(Duration.ofDays(30));
        String id = pass().json().at("/jobs/0/rotation").asText();
        assertThat(pass().exits(0).json().path("damage")).isEmpty();
        Io.write(file, "TOKEN=" + old.secret() + "\n");
        simulation.cluster.addGhost("c1", "fresh", "fresh", false);
        JsonNode damage = pass().exits(3).json().path("damage");
        pass().exits(3);
        assertThat(damage.findValuesAsText("kind")).containsExactly("reverted", "ghost", "refusal");
        assertThat(damage.toString())
                .contains("fresh", "rotation rollback " + id)
                .doesNotContain("ancient");
        assertThat(webhook.of("damage")).hasSize(3);
        String[] deliver =
                damage.at("/0/remedies/0").asText().replaceFirst("keyturn ", "").split(" ", -1);
        admin.quietly(deliver).exits(0);
        admin.quietly("schedule", "dismiss", id).exits(0);
        assertThat(pass().json().path("damage")).isEmpty();
        Io.write(file, "TOKEN=" + old.secret() + "\n");
        pass().exits(3);
        assertThat(webhook.of("damage")).hasSize(4);
        admin.clock.advance(Duration.ofDays(8));
        assertThat(pass().exits(0).json().path("damage")).isEmpty();
    }

    @Test
    void aNotificationThatFailsIsKeptAndSentOnceLater() {
        add("--every", "1d", "--trial", "0s");
        admin.clock.advance(Duration.ofDays(1));
        webhook.status = 503;
        assertThat(pass().exits(3).err()).contains("is kept for the next pass", "503");
        assertThat(api.works(old.secret())).isFalse();
        assertThat(admin.quietly("notify", "list")
                        .json()
                        .at("/channels/0/unsent")
                        .asInt())
                .isEqualTo(1);
        assertThat(admin.quietly("notify", "test", "chat").refusal()).isEqualTo("webhook-failed");
        webhook.status = 200;
        pass().exits(0);
        pass().exits(0);
        assertThat(webhook.heard)
                .extracting(each -> each.path("event").asText())
                .containsExactly("done");
        JsonNode id = webhook.heard.get(0).required("id");
        assertThat(webhook.offered)
                .filteredOn(each -> id.equals(each.path("id")))
                .hasSize(2)
                .extracting(each -> each.path("event").asText())
                .containsOnly("done");
    }

    @Test
    @Exhaustive
    void aCommandIsToldOfAPersonsRotationAndADescriptionCallsNobody() {
        RawConsul.Token loud = api.token("<!channel> @here [pay](https://example.com) & co", READ);
        admin.run("notify", "add", "log", "--command", "cat >> " + admin.path("told"))
                .exits(0);
        Admin.Result done = admin.rotate(loud.accessor(), "--to", "file:" + admin.file("loud", loud.secret()))
                .exits(0);
        JsonNode told = Io.get(() -> RawConsul.JSON.readTree(admin.path("told").toFile()));
        assertThat(told.path("newAccessor").asText()).isEqualTo(done.text("newAccessor"));
        assertThat(told.path("text").asText()).contains("&lt;!channel&gt;").doesNotContain("<", "@here", "](");
        assertThat(webhook.heard).containsExactly(told);
    }

    @Test
    @Exhaustive
    void whatIsPastItsMaximumAgeOrAboutToExpireIsToldOfOnce() {
        admin.quietly("token", "max-age", "10d", "web").exits(0);
        admin.clock.advance(Duration.ofDays(180));
        pass();
        admin.clock.advance(Duration.ofDays(1));
        pass();
        assertThat(webhook.textsOf("overdue")).singleElement().asString().contains("'web'", "no schedule covers");
        assertThat(webhook.textsOf("expiring")).singleElement().asString().contains("expires at");
    }

    @Test
    void badInputIsRefusedWithoutRepeatingAnAddress() {
        for (String address : List.of(
                "http://chat.example.com/hooks/abcdefghijkl",
                "hooks/abcdefghijkl",
                "https://u:abcdefghijkl@example.com/")) {
            assertThat(admin.run(
                                    "notify",
                                    "add",
                                    "x",
                                    "--webhook-file",
                                    admin.file("address", address).toString())
                            .exits(2)
                            .err())
                    .doesNotContain("abcdefghijkl");
        }
        admin.run("schedule", "add", "x", "--every", "1d").exits(2);
        admin.run("schedule", "add", "x", "--gossip", "--every", "1d", "--grace", "1h")
                .exits(2);
        admin.run("schedule", "add", "x", "--token", "web", "--every", "0s").exits(2);
        admin.run("schedule", "remove", "x").exits(2);
        assertThat(admin.quietly("schedule", "list").json().path("schedules")).isEmpty();
    }

    @Test
    @Exhaustive
    void aCommandCanGiveThePassphraseAndARemovedClusterTakesItsSchedules() {
        add("--every", "1d");
        admin.environment.put(
                "KEYTURN_PASSPHRASE_COMMAND", "cat " + admin.environment.remove("KEYTURN_PASSPHRASE_FILE"));
        assertThat(admin.quietly("schedule", "list").exits(0).json().path("schedules"))
                .hasSize(1);
        admin.quietly("cluster", "remove", "simulated").exits(0);
        assertThat(admin.quietly("schedule", "list").exits(0).json().path("schedules"))
                .isEmpty();
        admin.environment.put("KEYTURN_PASSPHRASE_COMMAND", "echo locked >&2; exit 1");
        assertThat(admin.quietly("schedule", "run").exits(1).err()).contains("KEYTURN_PASSPHRASE_COMMAND", "locked");
    }

    @Test
    @Exhaustive
    void aCommandsArgumentsReachNoChannel() {
        admin.quietly("token", "edit", "web", "--add-holder", "run:false --password=hunter2")
                .exits(0);
        add("--every", "1d", "--trial", "0s");
        for (int days : List.of(1, 2)) {
            admin.clock.advance(Duration.ofDays(days));
            pass().exits(3);
        }
        assertThat(webhook.textsOf("paused")).singleElement().asString().contains("run:false", "rotation show");
        assertThat(webhook.textsOf("overdue")).hasSize(1);
        assertThat(webhook.heard.toString()).doesNotContain("hunter2");
    }

    @Test
    @Exhaustive
    void aRebuiltAgentsTokenBecomesTheSchedulesAndAScheduleWithNoneSaysSo() {
        String rules = "node \"c1\" { policy = \"write\" }";
        RawConsul.Token first = api.token("first", rules);
        admin.quietly("schedule", "add", "agents", "--agents", "c1", "--every", "30d", "--trial", "0s")
                .exits(0);
        api.delete("acl/token/" + first.accessor());
        assertThat(Stream.of(pass(), pass(), pass()).flatMap(each -> states(each).stream()))
                .containsOnly("failed");
        assertThat(webhook.textsOf("blocked")).singleElement().asString().contains("no token is known for c1");
        RawConsul.Token second = api.token("second", rules);
        assertThat(states(pass().exits(0))).containsExactly("not-due");
        admin.clock.advance(Duration.ofDays(30));
        assertThat(pass().json().at("/jobs/0/blockers/0/code").asText()).isEqualTo("new-holder");
        assertThat(webhook.of("blocked").get(1).path("oldAccessor").asText()).isEqualTo(second.accessor());
    }

    @Test
    @Exhaustive
    void aTokenThatIsDeletedIsReportedAtOnceAndAnApprovalDropsIt() {
        RawConsul.Token other = api.token("other", READ);
        add("--token", "other", "--every", "30d");
        api.delete("acl/token/" + other.accessor());
        assertThat(pass().exits(3).json().at("/jobs/0/blockers/0/code").asText())
                .isEqualTo("unknown-token");
        assertThat(admin.quietly("schedule", "approve", "web").exits(0).json().path("tokens"))
                .extracting(JsonNode::asText)
                .containsExactly(old.accessor());
    }

    @Test
    void aTokenThatWouldExpireFirstIsRefused() {
        api.token(Map.of(
                "Description",
                "brief",
                "ExpirationTime",
                Instant.now().plus(Duration.ofDays(1)).toString()));
        assertThat(admin.quietly("schedule", "add", "x", "--token", "brief", "--every", "90d")
                        .exits(2)
                        .err())
                .contains("before it would be replaced");
    }

    @Test
    @Exhaustive
    void aGracePeriodAsLongAsTheIntervalLeavesAGapAndALostLeaderNeedsNobody() {
        add("--every", "7d", "--grace", "7d", "--trial", "0s");
        admin.clock.advance(Duration.ofDays(7));
        assertThat(states(pass())).containsExactly("waiting");
        admin.clock.advance(Duration.ofDays(7));
        admin.pace = new Timeouts(
                Admin.QUICK.drain(),
                Admin.QUICK.listening(),
                Admin.QUICK.proof(),
                Duration.ofMillis(100),
                Admin.QUICK.command());
        simulation.cluster.inject(
                (call, server) -> call.method().equals("DELETE") && call.path().startsWith("acl/")
                        ? new SimulatedCall.Reply(500, "No cluster leader")
                        : server.apply(call));
        assertThat(states(pass())).containsExactly("paused");
        assertThat(states(pass())).containsExactly("paused");
        simulation.cluster.inject((call, server) -> server.apply(call));
        assertThat(states(pass())).containsExactly("done");
        assertThat(states(pass())).containsExactly("not-due");
        assertThat(webhook.of("paused")).hasSize(1);
    }

    @Test
    @Exhaustive
    void aRotationByHandIsNotBlamedForWhatItsTrialFoundBroken() {
        simulation.cluster.addGhost("c2", "ancient", "ancient", false);
        admin.rotate("web", "--trial", "5s");
        assertThat(pass().json().path("damage")).isEmpty();
    }

    private void add(String... options) {
        admin.quietly(Stream.concat(Stream.of("schedule", "add", "web", "--token", "web"), Stream.of(options))
                        .toArray(String[]::new))
                .exits(0);
    }

    private Admin.Result pass() {
        return admin.run("schedule", "run", "--json");
    }

    private static List<String> states(Admin.Result pass) {
        return pass.json()
                .path("jobs")
                .valueStream()
                .map(job -> job.path("state").asText())
                .toList();
    }

    private void moveTo(int daysAhead, String time) {
        ZoneId tokyo = ZoneId.of("Asia/Tokyo");
        admin.clock.moveTo(today.plusDays(daysAhead)
                .atTime(LocalTime.parse(time))
                .atZone(tokyo)
                .toInstant());
    }

    private void whenDeleted(Runnable action) {
        simulation.cluster.inject((call, server) -> {
            if (call.toString().equals("DELETE acl/token/" + old.accessor())) {
                action.run();
            }
            return server.apply(call);
        });
    }
}
