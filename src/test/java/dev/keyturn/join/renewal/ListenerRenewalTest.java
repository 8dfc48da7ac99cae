package dev.keyturn.join.renewal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.WriteObserver;
import dev.keyturn.consul.config.AgentConfigTemplate;
import dev.keyturn.consul.tls.ConsulProfiles;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.Tls;
import dev.keyturn.pki.x509.Cert;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A joined Consul client renews through the listener. */
@RealServers
class ListenerRenewalTest {
    private static RealConsul consul;

    @RegisterExtension
    final Admin admin = new Admin();

    private final String address = "127.0.0.1:" + Ports.next();

    @BeforeAll
    static void start() {
        consul = new RealConsul()
                .server("s1", "bootstrap = true\n" + ConsulRelease.verifyIncomingRpc())
                .ready()
                .joined();
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    @BeforeEach
    void connect() {
        admin.connect(consul);
        admin.importCa(consul);
    }

    @Test
    @Exhaustive
    void theWatchKeepsARealAgentValidOverSeveralRenewalsAndARestartOfTheListener() {
        Admin.Running listener = admin.serve(address);
        join("w1", consul.reserve("w1"), "--cert-lifetime", "20s");
        String key = Io.read(file("w1", AgentConfigTemplate.KEY));
        consul.startFrom("w1", admin.path("w1")).joined();
        Tls port = new Tls(consul.address("w1"), consul.httpsPort, false);
        Admin.Running watch = admin.start(
                        "renew",
                        "--dir",
                        admin.path("w1").toString(),
                        "--watch",
                        "--force",
                        "--reload",
                        "kill -HUP " + consul.pid("w1"))
                .said("Installed");
        Set<BigInteger> serials = ConcurrentHashMap.newKeySet();
        try (Repeating client = new Repeating(Duration.ofMillis(100), () -> {
            Instant asked = Instant.now();
            X509Certificate leaf = port.leaf();
            assertThat(leaf.getNotAfter()).isAfterOrEqualTo(asked);
            serials.add(leaf.getSerialNumber());
        })) {
            listener.stop();
            watch.said("Trying again");
            admin.serve(address);
            BigInteger stale = port.leaf().getSerialNumber();
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> serials.size() >= 3
                            && !port.leaf().getSerialNumber().equals(stale));
        } finally {
            consul.kill("w1");
        }
        watch.stop().exits(0);
        assertThat(Io.read(file("w1", AgentConfigTemplate.KEY))).isEqualTo(key);
    }

    @Test
    void itRenewsOnlyWhenDueAndEvenAfterTheEndWithTheNamesOnRecord() {
        admin.serve(address);
        join("d1", "d1.example.com");
        X509Certificate first = leaf("d1");
        assertThat(renew("d1").exits(0).json().path("changed").asBoolean()).isFalse();
        assertThat(leaf("d1")).isEqualTo(first);

        admin.clock.advance(Duration.ofDays(400));
        admin.environment.put("OWED", admin.path("reloaded").toString());
        assertThat(renew("d1", "--reload", "exit 3").refusal()).isEqualTo("reload-failed");
        assertThat(leaf("d1").getNotAfter()).isAfter(admin.clock.instant());
        assertThat(renew("d1", "--reload", "touch \"$OWED\"")
                        .exits(0)
                        .json()
                        .path("changed")
                        .asBoolean())
                .isFalse();
        assertThat(admin.path("reloaded")).exists();

        file("d1", AgentConfigTemplate.CERTIFICATE).toFile().delete();
        renew("d1").exits(0);
        assertThat(leaf("d1").getPublicKey()).isEqualTo(first.getPublicKey());
        assertThat(Io.get(leaf("d1")::getSubjectAlternativeNames))
                .containsExactlyElementsOf(Io.get(first::getSubjectAlternativeNames));
        assertThat(admin.run("report", "--json").json().path("changes").findValuesAsText("message"))
                .filteredOn(message -> message.startsWith("Renewed the certificate"))
                .singleElement()
                .asString()
                .endsWith(Cert.of(leaf("d1")).sha256());
    }

    @Test
    void anotherKeyABarredKeyAndTheOperatorsCertificateAreAllLeftAlone() {
        Admin.Running listener = admin.serve(address);
        String id = join("b1", "b1.example.com");
        Map<String, String> joined = Io.snapshot(admin.path("b1"));
        Runnable restore = () -> joined.forEach((name, content) -> Io.write(file("b1", name), content));
        Consumer<String> refused = code -> {
            Map<String, String> before = Io.snapshot(admin.path("b1"));
            assertThat(renew("b1", "--force").refusal()).isEqualTo(code);
            assertThat(Io.snapshot(admin.path("b1"))).isEqualTo(before);
            restore.run();
        };

        Io.write(file("b1", AgentConfigTemplate.CERTIFICATE), Io.read(consul.file("s1.pem")));
        Io.write(file("b1", AgentConfigTemplate.KEY), Io.read(consul.file("s1-key.pem")));
        refused.accept("key-unknown");
        new Openssl(admin.path("b1"))
                .sh("openssl req -new -x509 -subj /CN=mine -days 5 -key " + AgentConfigTemplate.KEY + " -out "
                        + AgentConfigTemplate.CERTIFICATE);
        refused.accept("operator-provided");
        Io.write(
                file("b1", ".keyturn/join.properties"),
                joined.get(".keyturn/join.properties").replaceFirst("pin=.*", "pin=" + "0".repeat(64)));
        refused.accept("wrong-pin");
        admin.quietly("join-token", "revoke", id).exits(0);
        refused.accept("key-barred");
        listener.stop();
        refused.accept("unreachable");
        admin.run("renew", "--dir", consul.file("").toString()).exits(2);
    }

    @Test
    void aCrashAtAnyWriteLeavesAMatchingPairAndTheReloadStillOwed() {
        admin.serve(address);
        join("x1", "x1.example.com");
        for (String moment : List.of("before file", "after file", "before command")) {
            admin.writes = Crash.at(moment);
            assertThatThrownBy(() -> renew("x1", "--force", "--reload", "false"))
                    .isInstanceOf(Crash.class);
            assertThat(new Tls(consul.address("s1"), consul.rpcPort, true)
                            .accepts(
                                    file("x1", ConsulProfiles.CA),
                                    file("x1", AgentConfigTemplate.CERTIFICATE),
                                    file("x1", AgentConfigTemplate.KEY)))
                    .isTrue();

            admin.writes = WriteObserver.logging();
            renew("x1", "--reload", "echo >> " + admin.path("reloads")).exits(0);
        }
        renew("x1", "--reload", "echo >> " + admin.path("reloads")).exits(0);
        assertThat(Io.read(admin.path("reloads"))).isEqualTo("\n\n\n");
    }

    @Test
    @Exhaustive
    void aNodeKeepsRenewingThroughARolloverThatReplacesItsKeyAndOneThatWasAwayPicksUpTheBundle() {
        try (RealConsul own = new RealConsul()
                .server("s1", "bootstrap = true\n" + ConsulRelease.verifyIncomingRpc())
                .ready()
                .joined()) {
            admin.quietly("cluster", "remove", "lab").exits(0);
            admin.connect(own);
            admin.importCa(own);
            admin.run("host", "add", "*", "--local").exits(0);
            admin.serve(address);
            String absent = join("away", "away.example.com");
            String mine = Io.read(Path.of(new Openssl(admin.path("")).make("mine", "/CN=Mine", null, 5, Openssl.CA)));
            Io.write(file("away", ConsulProfiles.CA), Io.read(own.caFile()) + mine);
            Admin.Result paused = admin.quietly("ca", "rotate").exits(3);
            assertThat(paused.err()).contains("join tokens " + absent);

            join("r1", own.reserve("r1"));
            assertThat(Tls.read(file("r1", AgentConfigTemplate.CERTIFICATE)))
                    .as("with the cross-signed CA")
                    .hasSize(2);
            own.startFrom("r1", admin.path("r1")).joined();
            Map<String, String> joined = Io.snapshot(admin.path("r1"));
            for (String word : List.of("new-nodes", "clients")) {
                // The first word comes before the paths were shown, and the second answers another question.
                assertThat(admin.rotation("resume", paused.text("id"), "--confirm", word)
                                .exits(3)
                                .json()
                                .at("/pause/code")
                                .asText())
                        .isEqualTo("new-nodes");
            }
            assertThat(Io.snapshot(admin.path("r1"))).isEqualTo(joined);
            admin.rotation("resume", paused.text("id"), "--confirm", "new-nodes")
                    .exits(3);
            assertThat(admin.rotation("resume", paused.text("id"), "--confirm", "clients")
                            .exits(0)
                            .holders())
                    .hasSize(2);
            Map<String, String> stolen = Io.snapshot(admin.path("r1"));
            admin.quietly("cert", "renew", "r1", "--add-host", "r1.example.com").exits(0);

            Tls server = new Tls(own.address("s1"), own.rpcPort, true);
            for (String node : List.of("r1", "away")) {
                renew(node, "--force").exits(0);
                assertThat(server.accepts(
                                file(node, ConsulProfiles.CA),
                                file(node, AgentConfigTemplate.CERTIFICATE),
                                file(node, AgentConfigTemplate.KEY)))
                        .isTrue();
            }
            assertThat(Io.read(file("away", ConsulProfiles.CA))).isEqualTo(paused.text("newCaPem") + mine);
            assertThat(Io.get(leaf("r1")::getSubjectAlternativeNames)).contains(List.of(2, "r1.example.com"));
            stolen.forEach((name, content) -> Io.write(file("r1", name), content));
            assertThat(renew("r1", "--force").refusal()).isEqualTo("key-unknown");
        }
    }

    @Test
    void aNodeRenewsTenTimesAtOnceAndThenOnceAnHour() {
        admin.serve(address);
        join("f1", "f1.example.com");
        IntStream.range(0, 10).forEach(i -> renew("f1", "--force").exits(0));
        int logged = admin.workspace().activity().size();

        assertThat(renew("f1", "--force").refusal()).isEqualTo("renewed-too-often");
        assertThat(admin.workspace().activity()).hasSize(logged);
        admin.clock.advance(Duration.ofHours(1));
        renew("f1", "--force").exits(0);
        assertThat(renew("f1", "--force").refusal()).isEqualTo("renewed-too-often");
    }

    private String join(String node, String host, String... more) {
        String id = admin.joinToken(
                address,
                Stream.concat(Stream.of("--node", node, "--host", host), Stream.of(more))
                        .toArray(String[]::new));
        admin.run(admin.join(id, node)).exits(0);
        return id;
    }

    private Admin.Result renew(String node, String... more) {
        return admin.quietly(
                Stream.concat(Stream.of("renew", "--dir", admin.path(node).toString()), Stream.of(more))
                        .toArray(String[]::new));
    }

    private Path file(String node, String name) {
        return admin.path(node).resolve(name);
    }

    private X509Certificate leaf(String node) {
        return Tls.read(file(node, AgentConfigTemplate.CERTIFICATE)).get(0);
    }
}
