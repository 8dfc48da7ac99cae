package dev.keyturn.token.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Simulation;
import dev.keyturn.lab.SkippingTicker;
import dev.keyturn.lab.Tripwire;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Trials under Consul's own default settings, in time that is skipped. */
class TrialLengthTest {
    private static final Duration ONE_WAIT = Duration.ofSeconds(30 + 600 + 600 / 16);

    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    private final RawConsul api = simulation.admin;
    private final AtomicInteger second = new AtomicInteger();
    private Runnable everySecond = () -> {};
    private SkippingTicker time;

    @BeforeEach
    void connect() {
        simulation.connect(admin);
        simulation.editSelf((node, settings) -> settings.put("MaxQueryTime", "10m0s")
                .withObjectProperty("ACLResolverSettings")
                .put("ACLTokenTTL", "30s"));
        admin.pace = new Timeouts(
                Duration.ofSeconds(20),
                Duration.ofSeconds(20),
                Admin.QUICK.proof(),
                Admin.QUICK.patience(),
                Admin.QUICK.command());
        time = new SkippingTicker(() -> {
            second.incrementAndGet();
            simulation.cluster.syncAll();
            everySecond.run();
        });
        admin.ticker = time;
    }

    @Test
    void aClientThatAsksAgainAfterTenMinutesIsStillHeard() {
        RawConsul.Token old = api.token("watch", "");
        admin.writes = new Tripwire("after DELETE", () -> second.set(0));
        everySecond = () -> {
            if (second.get() == 630) {
                simulation.at("c1").as(old.secret()).call("GET", "kv/watched", null);
            }
        };

        Admin.Result paused = admin.rotateByDefault("watch", "--to", "run:true").exits(3);

        assertThat(paused.err()).contains("for about 11 minutes", "refused GET /v1/kv/watched");
        assertThat(api.works(old.secret())).isTrue();
    }

    @Test
    void aBatchOfSixWavesWaitsAboutTwiceAndDeletesItsWavesInTurn() {
        List<RawConsul.Token> tokens =
                IntStream.range(0, 6).mapToObj(each -> stored("app" + each)).toList();
        List<Integer> deletedAt = new CopyOnWriteArrayList<>();
        admin.writes = Crash.watching(moment -> {
            if (moment.startsWith("after DELETE /v1/acl/token")) {
                deletedAt.add(second.get());
            }
        });

        Admin.Result done = admin.quietly(batchOf(tokens)).exits(0);

        assertThat(done.json().path("rotations").findValuesAsText("watched"))
                .hasSize(6)
                .containsOnly("full");
        assertThat(tokens).noneMatch(each -> api.exists(each.accessor()));
        assertThat(deletedAt).hasSize(6).doesNotHaveDuplicates();
        assertThat(Duration.ofSeconds(deletedAt.get(1) - deletedAt.get(0)))
                .isGreaterThan(ONE_WAIT.multipliedBy(9).dividedBy(10));
        assertThat(time.skipped())
                .isBetween(ONE_WAIT.multipliedBy(2), ONE_WAIT.multipliedBy(5).dividedBy(2));
    }

    @Test
    void damageFromAnEarlyWaveRestoresEveryWaveThatIsOnTrial() {
        simulation.editSelf((node, settings) -> settings.put("MaxQueryTime", "1m0s"));
        List<RawConsul.Token> tokens =
                IntStream.range(0, 4).mapToObj(each -> stored("app" + each)).toList();
        everySecond = () -> {
            if (!api.exists(tokens.get(3).accessor())) {
                simulation.at("c1").as(tokens.get(1).secret()).call("GET", "kv/late", null);
            }
        };

        Admin.Result paused = admin.quietly(batchOf(tokens)).exits(3);

        assertThat(paused.json().at("/pause/code").asText()).isEqualTo("trial-damage");
        assertThat(tokens).extracting(each -> api.works(each.secret())).containsExactly(false, true, true, true);
    }

    @Test
    void theCanaryIsWhatMattersLeastAndTheInitialManagementTokenComesLast() {
        RawConsul.Token server = api.token("server", RealConsul.AGENT_RULES);
        RawConsul.Token client = api.token("client", RealConsul.AGENT_RULES);
        simulation.setSlot("s1", "agent", server.secret());
        simulation.setSlot("c1", "agent", client.secret());
        admin.run("host", "add", "*", "--local").exits(0);

        Admin.Result plan = admin.quietly("token", "rotate", "Initial Management Token", "server", "client", "--plan")
                .exits(0);

        assertThat(plan.json().path("rotations").findValuesAsText("description"))
                .containsExactly("client", "server", "Initial Management Token");
    }

    private RawConsul.Token stored(String name) {
        RawConsul.Token token = api.token(name, "");
        api.put("kv/" + name, token.secret());
        return token;
    }

    private static String[] batchOf(List<RawConsul.Token> tokens) {
        return Stream.concat(
                        Stream.of("token", "rotate", "--wave", "1"),
                        tokens.stream().map(RawConsul.Token::accessor))
                .toArray(String[]::new);
    }
}
