package dev.keyturn.app.tokens;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.PortForward;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Tls;
import dev.keyturn.lab.Tripwire;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keyturn's own tokens on real Consul. */
class OwnTokensTest extends OnSharedConsul {
    @Test
    void adoptingForgetsThePastedTokenRotatesWeeklyAndCanDeleteItsOwn() {
        admin.run("cluster", "adopt").exits(2);
        admin.quietly("cluster", "adopt").exits(0);
        List<String> first = secrets();
        assertThat(first).hasSize(2).doesNotContain(own.secret()).allMatch(api::works);
        assertThat(api.as(first.get(0))
                        .get("acl/token/self")
                        .path("Description")
                        .asText())
                .startsWith("Keyturn of " + System.getProperty("user.name") + "@");
        assertThat(api.as(first.get(1)).call("GET", "acl/tokens", null).status())
                .isEqualTo(403);

        admin.clock.advance(Duration.ofDays(6));
        admin.run("cluster", "check").exits(0);
        assertThat(secrets()).isEqualTo(first);
        admin.clock.advance(Duration.ofDays(2));
        api.token(name, READ_KEYS);
        Workspace other = admin.workspace();
        admin.writes =
                new Tripwire("before PUT /v1/acl/token", () -> other.ownTokens().adopt("lab"));
        admin.rotate(name, "--to", "run:true").exits(0);
        List<String> second = secrets();
        admin.clock.advance(Duration.ofDays(8));
        assertThat(admin.run("cluster", "check").exits(0).err()).contains("Rotated Keyturn's own tokens");
        List<String> third = secrets();

        assertThat(Stream.of(first, second).flatMap(List::stream)).hasSize(4).noneMatch(api::works);
        assertThat(third).hasSize(2).allMatch(api::works);
        admin.quietly("cluster", "remove", "lab", "--delete-tokens").exits(0);
        assertThat(third).noneMatch(api::works);
        assertThat(api.works(own.secret())).isTrue();
        assertThat(api.accessorsDescribed("Keyturn, signing off"))
                .isNotEmpty()
                .allMatch(accessor -> !api.read(accessor).has("Policies"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"after preferences", "after PUT /v1/acl/token", "before DELETE /v1/acl/token"})
    void anInterruptedRotationOfThemLocksNobodyOutAndLeavesNoneBehind(String moment) {
        admin.environment.put("HOSTNAME", name);
        admin.quietly("cluster", "adopt").exits(0);
        admin.writes = new Tripwire(moment, () -> {
            throw new IllegalStateException("a crash");
        });
        admin.quietly("cluster", "adopt").exits(1);
        assertThat(secrets()).isNotEmpty().allMatch(api::works);

        admin.run("cluster", "check").exits(0);

        assertThat(api.get("acl/tokens").findValuesAsText("Description").stream()
                        .filter(text -> text.contains("@" + name)))
                .hasSize(2);
        assertThat(secrets()).isNotEmpty().allMatch(api::works);
    }

    @Test
    void aClientAgentNeverHearsTheManagementTokenOnceThereIsAWeakerOne() {
        String front = "127.0.0.1:" + Ports.next();
        CertifiedKey agent = CertifiedKey.read(
                InputFiles.read(consul.file("dc1-client-consul-0.pem")),
                "cert",
                InputFiles.read(consul.file("dc1-client-consul-0-key.pem")),
                "key",
                List.of());
        try (PortForward tap = PortForward.tap(
                front,
                consul.url("c1"),
                agent,
                Certificates.fromPem(Io.read(consul.caFile())).get(0))) {
            admin.quietly("cluster", "adopt").exits(0);
            admin.run("cluster", "update", "--agent-address", "c1=" + front).exits(0);
            addLocalHosts("c1");
            List<String> before = secrets();
            consul.agentToken(name, "c1");
            RawConsul.Token dead = api.token("dead " + name, WRITE_SERVICES);
            register("c1", "ghost", dead.secret());
            revoke(dead, "c1");

            assertThat(admin.rotate(name, "--to", "agent@c1", "--trial", "1s")
                            .exits(0)
                            .holders())
                    .containsExactly("agent@c1 proven");
            admin.run("ghosts", "scan", "--settle", "0s").exits(3);
            Stream.of("quarantine", "release", "remove")
                    .forEach(action -> admin.quietly("ghosts", "repair", "ghost", "--node", "c1", "--action", action)
                            .exits(0));
            admin.run("cert", "scan");
            Admin.Result self = admin.rotate(
                            admin.run("cluster", "check", "--json").exits(0).text("accessor"))
                    .exits(0);
            String successor = newSecret(self);
            admin.rotation("rollback", self.text("id")).exits(0);
            assertThat(admin.quietly("cluster", "update", "--consul", front).refusal())
                    .isEqualTo("address-is-client");

            assertThat(api.get("catalog/service/ghost")).isEmpty();
            assertThat(api.get("acl/policies").toString()).doesNotContain("keyturn-loan");
            assertThat(tap.heard())
                    .contains(
                            before.get(1), "/v1/agent/token/agent", "/v1/agent/monitor", "/v1/agent/service/deregister")
                    .doesNotContain(before.get(0), successor, own.secret());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ",DNS:server.dc2.consul", ",DNS:server.dc1.example"})
    void aNodeThatGossipsAsAServerWithoutThatNameNeverHearsTheManagementToken(String moreNames) {
        String front = "127.0.0.1:" + Ports.next();
        admin.quietly("cluster", "adopt").exits(0);
        try (PortForward tap = tap(front, "IP:127.0.0.1" + moreNames)) {
            admin.run("cluster", "update", "--agent-address", "s1=" + front).exits(0);

            assertThat(admin.run("cluster", "check").exits(3).err()).contains("does not prove that it is a server");
            if (!moreNames.endsWith(".consul")) {
                assertThat(admin.quietly("cluster", "update", "--consul", front).refusal())
                        .isEqualTo("address-is-client");
            }
            assertThat(tap.heard()).doesNotContain(secrets().get(0));
        }
    }

    @Test
    void aServerOnARouteWithoutTlsIsShownOnlyTheWeakerToken() throws IOException, InterruptedException {
        admin.quietly("cluster", "adopt").exits(0);
        try (MockWebServer plain = new MockWebServer()) {
            plain.enqueue(new MockResponse.Builder().code(403).build());
            plain.enqueue(new MockResponse.Builder().code(403).build());
            plain.start(InetAddress.getLoopbackAddress(), 0);
            admin.run("host", "add", "s1", "--local", "--api", "http://127.0.0.1:" + plain.getPort())
                    .exits(0);

            admin.run("cluster", "check").exits(3);

            assertThat(plain.takeRequest(5, TimeUnit.SECONDS).getHeaders().toString())
                    .contains(secrets().get(1))
                    .doesNotContain(secrets().get(0));
        }
    }

    @Test
    void aClusterIsNotAdoptedAtAnAddressThatCouldNotBeSentTheNewToken() {
        String front = "127.0.0.1:" + Ports.next();
        try (PortForward tap = tap(front, "IP:127.0.0.1")) {
            admin.run("cluster", "update", "--consul", front).exits(0);

            assertThat(admin.quietly("cluster", "adopt").refusal()).isEqualTo("address-is-client");
            assertThat(tap.heard()).doesNotContain("PUT ");
        }
    }

    @Test
    void aServerInADomainOfItsOwnIsKnownByThatName() {
        try (RealConsul corp = new RealConsul()) {
            new Openssl(corp.file(""))
                    .make(
                            "corp",
                            "/CN=corp",
                            "consul-agent-ca",
                            5,
                            "subjectAltName=DNS:server.dc1.corp.example,IP:"
                                    + corp.reserve("first").replaceFirst("1$", "2"));
            corp.server(
                            "s1",
                            "bootstrap = true\ndomain = \"corp.example\"\n"
                                    + ConsulRelease.certificate("corp.pem", "corp-key.pem"))
                    .ready();
            admin.quietly("cluster", "remove", "lab").exits(0);
            admin.connect(corp);

            admin.quietly("cluster", "adopt").exits(0);

            admin.run("cluster", "check").exits(0);
            assertThat(secrets()).hasSize(2).allMatch(corp.admin()::works);
        }
    }

    @Test
    void tokensThatAreReplacedByHandAreDeletedAtOnceOrWhenTheyCanBe() {
        admin.quietly("cluster", "adopt").exits(0);
        List<String> first = secrets();
        String pasted = admin.file("pasted", own.secret()).toString();

        admin.run("cluster", "update", "--token-file", pasted).exits(0);
        assertThat(first.stream().map(api::works)).containsExactly(false, true);
        admin.run("cluster", "update", "--no-agent-token").exits(0);
        assertThat(api.works(first.get(1))).isFalse();

        admin.quietly("cluster", "adopt").exits(0);
        List<String> second = secrets();
        String accessor =
                api.as(second.get(0)).get("acl/token/self").path("AccessorID").asText();
        String reader =
                admin.file("reader", api.token(name, "acl = \"read\"").secret()).toString();
        assertThat(admin.run("cluster", "update", "--read-only", "--token-file", reader)
                        .exits(0)
                        .err())
                .contains(accessor, "was not deleted");
        assertThat(second).allMatch(api::works);
        admin.run("cluster", "update", "--token-file", pasted).exits(0);
        admin.run("cluster", "check").exits(0);
        assertThat(second.stream().map(api::works)).containsExactly(false, true);

        admin.quietly("cluster", "remove", "lab", "--delete-tokens").exits(0);
        assertThat(api.works(second.get(1))).isFalse();
        assertThat(api.works(own.secret())).isTrue();
    }

    @Test
    void aLoanThatACrashLeftBehindIsDeletedLater() {
        admin.quietly("cluster", "adopt").exits(0);
        addLocalHosts("c1");
        RawConsul.Token dead = api.token("dead " + name, WRITE_SERVICES);
        register("c1", "ghost", dead.secret());
        revoke(dead, "c1");
        AtomicBoolean crashed = new AtomicBoolean();
        admin.writes = Crash.watching(moment -> {
            if (crashed.get()
                    || (moment.startsWith("after PUT /v1/acl/policy")
                            && api.get("acl/policies").toString().contains("keyturn-loan"))) {
                crashed.set(true);
                throw new Crash(moment);
            }
        });
        assertThatThrownBy(() -> admin.quietly("ghosts", "repair", "ghost", "--node", "c1", "--action", "remove"))
                .isInstanceOf(Crash.class);
        assertThat(api.get("acl/policies").toString()).contains("keyturn-loan");
        admin.writes = WriteObserver.logging();

        admin.run("cluster", "check").exits(0);

        assertThat(api.get("acl/policies").toString()).doesNotContain("keyturn-loan");
    }

    @Test
    void aRollbackThatCannotReadRevocationsIsRefused() {
        RawConsul.Token token = api.token(name, READ_KEYS);
        String id = admin.rotate(name, "--to", "run:true").exits(0).text("id");
        signInWithoutKeys();

        Admin.Result refused = admin.rotation("rollback", id);

        assertThat(refused.refusal()).isEqualTo("rollback-impossible");
        assertThat(refused.err()).contains("key:read on keyturn/");
        assertThat(api.works(token.secret())).isFalse();
    }

    @Test
    void revocationsThatCannotBeReadHoldUpNeitherARestoreNorTheRollbackOfAnUnfinishedRotation() {
        RawConsul.Token token = api.token(name, READ_KEYS);
        signInWithoutKeys();
        admin.writes = new Tripwire("after DELETE /v1/acl/token/" + token.accessor(), () -> {
            throw new IllegalStateException("a fault in the trial");
        });

        String id =
                admin.rotate(name, "--to", "run:true", "--trial", "1s").exits(3).text("id");

        assertThat(api.works(token.secret())).isTrue();
        assertThat(admin.rotation("rollback", id, "--trial", "0s").text("state"))
                .isEqualTo("rolled-back");
    }

    private void signInWithoutKeys() {
        String blind = api.token(
                        "no keys",
                        "acl = \"write\"\nagent_prefix \"\" { policy = \"write\" }\n" + RealConsul.AGENT_RULES)
                .secret();
        admin.run(
                        "cluster",
                        "update",
                        "--token-file",
                        admin.file("blind", blind).toString())
                .exits(0);
    }

    /** Stands before s1, with a certificate from the cluster's CA for these names. */
    private PortForward tap(String front, String names) {
        Openssl openssl = new Openssl(admin.path(""));
        openssl.sh("cp " + consul.caFile() + " " + consul.file("consul-agent-ca-key.pem") + " .");
        openssl.make("front", "/CN=front", "consul-agent-ca", 5, "subjectAltName=" + names);
        return PortForward.tap(
                front,
                consul.url("s1"),
                Tls.identity(admin.path("front.pem"), admin.path("front-key.pem")),
                Tls.read(consul.caFile()).get(0));
    }

    private List<String> secrets() {
        SavedConsul saved = admin.workspace().clusters().saved().choose("lab");
        admin.neverLeak(saved.agentToken().reveal());
        return List.of(saved.token().reveal(), saved.agentToken().reveal());
    }
}
