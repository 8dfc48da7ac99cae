package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.WriteObserver;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.PortForward;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.SkippingTicker;
import dev.keyturn.lab.Tripwire;
import dev.keyturn.token.journal.Timeouts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What can go wrong around a trial on real Consul. The token is back in the end, or the result is not green. */
class TrialFaultsTest extends OnSharedConsul {
    @Test
    void aLogWhosePacketsAreDroppedIsAGapAndNoPass() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        admin.pace = Admin.withProof(Duration.ofSeconds(3));
        String near = "127.0.0.1:" + Ports.next();
        AtomicBoolean dropped = new AtomicBoolean();
        try (PortForward toAgent = new PortForward(near, consul.address("c1") + ":" + consul.httpsPort);
                Repeating missed = new Repeating(Duration.ofMillis(200), () -> {
                    if (dropped.get()) {
                        ask(old.secret(), "kv/missed");
                    }
                })) {
            admin.run("cluster", "update", "--agent-address", "c1=" + near).exits(0);
            admin.writes = new Tripwire("after DELETE", () -> {
                toAgent.dropPacketsOfOpenConnections();
                dropped.set(true);
            });

            Admin.Result paused = admin.rotateByDefault(name, "--to", "run:true", "--timeout", "2s");

            assertThat(pauseCode(paused)).isEqualTo("contact-lost");
            assertThat(paused.err()).contains("the log of c1 went quiet", "the old token has been restored");
            assertThat(api.works(old.secret())).isTrue();
        }
    }

    @Test
    void theTokenIsRestoredWhenTheNetworkReturnsAfterMinutes() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        admin.pace = new Timeouts(
                Admin.QUICK.drain(),
                Admin.QUICK.listening(),
                Admin.QUICK.proof(),
                Duration.ZERO,
                Admin.QUICK.command());
        String near = "127.0.0.1:" + Ports.next();
        try (PortForward toServer = new PortForward(near, consul.address("s1") + ":" + consul.httpsPort)) {
            admin.run("cluster", "update", "--consul", near).exits(0);
            AtomicInteger secondsLeft = new AtomicInteger(-1);
            admin.ticker = new SkippingTicker(() -> {
                if (secondsLeft.decrementAndGet() == 0) {
                    assertThat(api.exists(old.accessor())).isFalse();
                    toServer.cut(false);
                }
            });
            admin.writes = new Tripwire("after DELETE", () -> {
                toServer.cut(true);
                secondsLeft.set(150);
            });

            Admin.Result paused = admin.rotateByDefault(name, "--to", "run:true");

            assertThat(pauseCode(paused)).isIn("contact-lost", "unreachable");
            assertThat(paused.err()).contains("Still trying to restore", "the old token has been restored");
            assertThat(secondsLeft.get()).isNotPositive();
            assertThat(api.works(old.secret())).isTrue();
        }
    }

    @Test
    void aJumpOfTheWorkstationsClockNeitherExpiresTheTokenNorBarsARollback() {
        RawConsul.Token old = api.token(Map.of("Description", name, "ExpirationTTL", "2h"));
        admin.writes = new Tripwire("after DELETE", () -> {
            admin.clock.advance(Duration.ofHours(3));
            ask(old.secret(), "kv/missed");
        });

        Admin.Result paused = admin.rotateByDefault(name, "--to", "run:true");

        assertThat(paused.exits(3).err()).contains("the old token has been restored");
        assertThat(api.works(old.secret())).isTrue();
        admin.rotation("resume", paused.text("id"), "--trial", "0s").exits(0);
        admin.rotation("rollback", paused.text("id")).exits(0);
        assertThat(api.accessorsDescribed(name)).containsExactly(old.accessor());
    }

    @Test
    void runningOutOfMemoryRestoresTheTokenAndPauses() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        admin.writes = new Tripwire("after PUT /v1/txn", () -> {
            assertThat(api.exists(old.accessor())).isFalse();
            throw new OutOfMemoryError("in a test");
        });

        Admin.Result paused = admin.rotateByDefault(name, "--to", "run:true");

        assertThat(pauseCode(paused)).isEqualTo("internal-error");
        assertThat(api.works(old.secret())).isTrue();
        assertThat(paused.json().path("driven").asBoolean()).isFalse();
    }

    @Test
    void aNewTokenThatAColleagueDeletesBringsTheOldOneBack() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Path file = admin.file("app.token", old.secret());
        admin.writes = new Tripwire(
                "after DELETE",
                () -> api.delete("acl/token/" + api.accessorsDescribed(name).get(0)));

        Admin.Result paused = admin.rotateByDefault(name, "--to", "file:" + file);

        assertThat(pauseCode(paused)).isEqualTo("token-gone");
        assertThat(api.works(old.secret())).isTrue();
        assertThat(paused.err()).contains("keyturn rotation rollback").doesNotContain("keyturn rotation resume");
        admin.rotation("rollback", paused.text("id")).exits(0);
        assertThat(file).hasContent(old.secret());
    }

    @Test
    void aNewTokenThatLosesItsGrantsBringsTheOldOneBack() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        admin.writes = new Tripwire(
                "after DELETE",
                () -> api.put("acl/token/" + api.accessorsDescribed(name).get(0), Map.of("Description", name)));

        assertThat(pauseCode(admin.rotateByDefault(name, "--to", "run:true"))).isEqualTo("grants-changed");
        assertThat(api.works(old.secret())).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "kv", "slot"})
    void aHolderThatAPlaybookRevertsDuringTheTrialIsNotDone(String place) {
        RawConsul.Token old = api.token(name, READ_KEYS);
        String key = "reverted/" + old.accessor();
        Path file = admin.path("app.token");
        Runnable playbook = switch (place) {
            case "file" -> () -> Io.write(file, old.secret());
            case "kv" -> () -> api.put("kv/" + key, old.secret());
            default -> () -> consul.setSlot("s1", "default", old.secret());
        };
        playbook.run();
        admin.writes = new Tripwire("after DELETE", playbook);
        String holder = Map.of("file", "file:" + file, "kv", "kv:" + key, "slot", "agent@s1:default")
                .get(place);

        Admin.Result paused = admin.rotate(name, "--to", holder, "--trial", "300ms");

        assertThat(pauseCode(paused)).isEqualTo("holder-failed");
        assertThat(paused.holders()).containsExactly(holder + " failed");
        assertThat(api.works(old.secret())).isTrue();
        admin.rotation("resume", paused.text("id"), "--trial", "0s").exits(0);
    }

    @Test
    void refusalsOnAPathThatWasRefusedBeforeAreNeverFullAndARiseIsDamage() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        String dead = UUID.randomUUID().toString();
        AtomicBoolean missed = new AtomicBoolean(true);
        try (Repeating clients = new Repeating(Duration.ofMillis(300), () -> {
            ask(dead, "kv/shared");
            IntStream.range(0, missed.get() ? 5 : 0).forEach(each -> ask(old.secret(), "kv/shared"));
        })) {
            Admin.Result paused = admin.rotateByDefault(name, "--to", "run:true");

            assertThat(pauseCode(paused)).isEqualTo("trial-damage");
            assertThat(paused.err()).contains("c1 logged more often than before", "the old token has been restored");

            missed.set(false);
            Admin.Result done = admin.rotation("resume", paused.text("id"), "--trial", "1s", "--accept", "trial-damage")
                    .exits(3);
            assertThat(List.of(done.text("state"), done.text("watched"))).containsExactly("done", "partial");
            assertThat(done.json().path("errors").toString()).contains("c1", "could not be told from it");
        }
    }

    @Test
    void aClientThatIsRefusedOnEverNewPathsIsKnownBeforeTheDeletionAndCanBeAccepted() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        long created = api.read(old.accessor()).path("CreateIndex").asLong();
        String dead = UUID.randomUUID().toString();
        AtomicInteger path = new AtomicInteger();
        try (Repeating client =
                new Repeating(Duration.ofMillis(150), () -> ask(dead, "kv/job-" + path.incrementAndGet()))) {
            Admin.Result paused = admin.rotateByDefault(name, "--to", "run:true");

            assertThat(pauseCode(paused)).isEqualTo("trial-damage");
            assertThat(paused.err()).contains("has not been removed", "on ever new paths");
            assertThat(api.read(old.accessor()).path("CreateIndex").asLong()).isEqualTo(created);

            Admin.Result done = admin.rotation(
                            "resume", paused.text("id"), "--trial", "500ms", "--accept", "trial-damage")
                    .exits(3);
            assertThat(List.of(done.text("state"), done.text("watched"))).containsExactly("done", "partial");
            assertThat(api.exists(old.accessor())).isFalse();
        }
    }

    @Test
    void aConsulWatchThatIsWaitingInItsQueryIsHeardByTheDefaultTrial() {
        int httpPort = Ports.next();
        try (RealConsul own = new RealConsul()
                .server(
                        "s1",
                        "bootstrap = true\nmax_query_time = \"8s\"\ndefault_query_time = \"8s\"\nports { http = "
                                + httpPort + " }")
                .ready()
                .joined()) {
            RawConsul.Token old = own.admin().token(name, READ_KEYS + "\nagent_prefix \"\" { policy = \"read\" }");
            Path file = admin.file("watch.token", old.secret());
            own.admin().put("kv/watched", "one");
            own.watchKey(own.address("s1") + ":" + httpPort, "watched", file, "cat >> " + admin.path("seen"));
            await().until(() -> Files.exists(admin.path("seen")));
            // The watch begins a new query just before the deletion, and so is silent for as long as it can be.
            admin.writes = new Tripwire("before DELETE", () -> {
                own.admin().put("kv/watched", "two");
                await().until(() -> Io.read(admin.path("seen")).lines().count() == 2);
            });

            Admin.Result paused = admin.asColleague(() -> {
                admin.connect(own);
                try (Repeating syncing = own.keepSyncing("s1")) {
                    return admin.rotateByDefault(name, "--to", "file:" + file);
                }
            });

            assertThat(pauseCode(paused)).isEqualTo("trial-damage");
            assertThat(paused.err())
                    .contains("for about 10 seconds", "refused GET /v1/kv/watched", "the old token has been restored");
            assertThat(own.admin().works(old.secret())).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"acl/policy/name/web", "acl/token/00000000-0000-0000-0000-000000000002"})
    void aMissedHolderThatReadsAclsIsHeard(String path) {
        RawConsul.Token old = api.token(name, "acl = \"read\"");
        admin.writes = new Tripwire("after DELETE", () -> ask(old.secret(), path));

        Admin.Result paused = admin.rotateByDefault(name, "--to", "run:true");

        assertThat(pauseCode(paused)).isEqualTo("trial-damage");
        assertThat(paused.err()).contains("refused GET /v1/acl/");
        assertThat(api.works(old.secret())).isTrue();
    }

    @Test
    void aPlainResumeDoesNotTurnTheDamageOfAClientThatDiedGreen() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        register("c1", "reported", api.token("other " + name, WRITE_SERVICES).secret());
        admin.writes = new Tripwire("after DELETE", () -> ask(old.secret(), "kv/last-words"));
        String id = admin.rotateByDefault(name, "--to", "run:true").exits(3).text("id");
        admin.writes = WriteObserver.logging();
        consul.at("c1").put("agent/check/fail/service:reported", "");
        await().until(() -> api.get("health/state/critical").size() == 1);

        Admin.Result refused = admin.rotation("resume", id);
        assertThat(pauseCode(refused)).isEqualTo("trial-damage");
        assertThat(refused.err()).contains("has not been removed, because check service:reported on c1 is critical");
        assertThat(api.works(old.secret())).isTrue();

        consul.at("c1").put("agent/check/pass/service:reported", "");
        Admin.Result done;
        try (Repeating syncing = consul.keepSyncing("s1", "c1", "c2")) {
            done = admin.rotation("resume", id).exits(3);
        }
        assertThat(List.of(done.text("state"), done.text("watched"))).containsExactly("done", "partial");
        assertThat(done.json().path("errors").toString()).contains("GET /v1/kv/last-words", "no holder was added");
    }

    private void ask(String secret, String path) {
        consul.at("c1").as(secret).call("GET", path, null);
    }
}
