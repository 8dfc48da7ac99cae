package dev.keyturn.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.InMemoryCa;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Adding and checking clusters, on real Consul. */
@RealServers
class ConnectingTest {
    @RegisterExtension
    final Admin admin = new Admin();

    private RealConsul consul;
    private String tokenFile;

    @BeforeEach
    void start() {
        consul = RealConsul.shared();
        tokenFile =
                admin.file("token", " \r\n" + consul.initialSecret + " \r\n").toString();
        admin.neverLeak(consul.initialSecret);
    }

    @Test
    void aPastedAddressWorksAgentsAreFoundByThePortRuleAndNothingChanges() {
        JsonNode before = consul.admin().get("acl/tokens");
        add(consul.address("s1") + ":" + consul.httpsPort + "/ui/dc1/services").exits(0);
        JsonNode check = admin.run("cluster", "check", "--json").exits(0).json();
        assertThat(check.path("agents")
                        .valueStream()
                        .filter(agent -> agent.path("verified").asBoolean())
                        .map(agent -> agent.path("address").asText()))
                .containsExactly(consul.url("c1"), consul.url("c2"), consul.url("s1"));
        assertThat(admin.run("cluster", "list").exits(0).out()).contains("lab", consul.url("s1"));
        assertThat(consul.admin().get("acl/tokens")).containsExactlyInAnyOrderElementsOf(before);
        assertThat(add(consul.url("s1")).exits(1).err()).contains("already");
        admin.run("cluster", "remove", "lab").exits(2);
        admin.run("cluster", "remove", "lab", "--yes").exits(0);
        assertThat(admin.run("cluster", "list", "--json").json().path("clusters"))
                .isEmpty();
    }

    @Test
    void aDeadAddressIsPassedOverAndReported() {
        String dead = "127.0.0.1:" + Ports.next();
        assertThat(add(dead + "," + consul.url("s1")).exits(0).err()).contains("cannot connect to " + dead);
        admin.run("token", "list").exits(0);
        assertThat(admin.run("cluster", "check", "--json")
                        .exits(3)
                        .json()
                        .path("errors")
                        .findValuesAsText("source"))
                .containsExactly("https://" + dead);
    }

    @Test
    void theEnvironmentIsImported() {
        admin.environment.putAll(Map.of(
                "CONSUL_HTTP_ADDR",
                consul.address("c1") + ":" + consul.httpsPort,
                "CONSUL_HTTP_SSL",
                "true",
                "CONSUL_HTTP_SSL_VERIFY",
                "false",
                "CONSUL_CACERT",
                consul.caFile().toString(),
                "CONSUL_TLS_SERVER_NAME",
                "client.dc1.consul",
                "CONSUL_HTTP_TOKEN",
                "loses-to-the-file",
                "CONSUL_HTTP_TOKEN_FILE",
                tokenFile));
        assertThat(admin.run("cluster", "add", "lab", "--from-env").exits(0).err())
                .contains("always verifies");
        admin.run("cluster", "check").exits(0);
    }

    @Test
    void aWrongNameIsNamedAndAServerNameMendsIt() {
        assertRefused(add(consul.url("c1")), "wrong-name", "such as client.dc1.consul");
        admin.input = consul.initialSecret;
        admin.run(
                        "cluster",
                        "add",
                        "lab",
                        "--consul",
                        consul.url("c1"),
                        "--ca-file",
                        consul.caFile().toString(),
                        "--token-file",
                        "-",
                        "--server-name",
                        "client.dc1.consul")
                .exits(0);
    }

    @Test
    void anUnknownCaIsShownWithAFingerprint() {
        assertRefused(
                admin.run("cluster", "add", "lab", "--consul", consul.url("s1"), "--token-file", tokenFile, "--json"),
                "unknown-ca",
                Certificates.fingerprint(
                        Certificates.fromPem(Io.read(consul.file("s1.pem"))).get(0)));
    }

    @Test
    void aTokenThatIsUnknownOrLacksAclWriteIsNamed() {
        admin.file("token", UUID.randomUUID().toString());
        assertRefused(add(consul.url("s1")), "token-not-found", "SecretID");
        RawConsul.Token reader = consul.admin().token("reader", "acl = \"read\"");
        admin.file("token", reader.secret());
        assertRefused(add(consul.url("s1")), "token-lacks-acl-write", "acl = \"write\"");

        add(consul.url("s1"), "--read-only").exits(0);
        assertThat(admin.run("cluster", "check").exits(3).err()).contains("lacks acl:write");
        assertThat(admin.rotate(reader.accessor(), "--to", "manual:x").exits(3).blockers())
                .containsExactly("keyturn-lacks-rights");
        admin.run(
                        "cluster",
                        "update",
                        "--token-file",
                        admin.file("token", consul.initialSecret).toString())
                .exits(0);
        admin.run("cluster", "check").exits(0);
    }

    @Test
    void anOverrideThatLeadsToAnotherNodeIsNotTrusted() {
        add(consul.url("s1"), "--agent-address", "c1=" + consul.address("c2")).exits(0);
        assertThat(admin.run("cluster", "check").exits(3).err()).contains("is dc1/c2, not dc1/c1");
        assertThat(admin.rotate(
                                consul.admin()
                                        .token("x", RealConsul.AGENT_RULES)
                                        .accessor(),
                                "--to",
                                "agent@c1")
                        .exits(3)
                        .blockers())
                .containsExactly("agent-unreachable");
    }

    @Test
    void aClientCertificateIsAskedForAndAPlainPortIsToldApart() {
        int plain = Ports.next();
        try (RealConsul strict = new RealConsul()
                .server(
                        "s1",
                        "bootstrap = true\n" + ConsulRelease.verifyIncomingHttps() + "ports { http = " + plain + " }")
                .ready()) {
            consul = strict;
            admin.file("token", strict.initialSecret);
            assertRefused(add(strict.url("s1")), "client-certificate-wanted", "consul tls cert create -cli");
            CertifiedKey strange = new InMemoryCa(
                            "strange", Instant.EPOCH, Instant.now().plusSeconds(999))
                    .issue("me", List.of(), Instant.EPOCH, Instant.now().plusSeconds(999));
            assertThat(add(
                                    strict.url("s1"),
                                    "--client-cert",
                                    admin.file(
                                                    "both.pem",
                                                    strange.chainPem()
                                                            + strange.keyPem().reveal())
                                            .toString())
                            .exits(1)
                            .err())
                    .contains("client certificate");
            assertRefused(add(strict.address("s1") + ":" + plain), "plain-http-port", "ports.https");
            assertRefused(add(strict.url("s1").replace("https", "http")), "https-port", "write https://");
            add(
                            strict.url("s1"),
                            "--client-cert",
                            strict.file("dc1-cli-consul-0.pem").toString(),
                            "--client-key",
                            strict.file("dc1-cli-consul-0-key.pem").toString())
                    .exits(0);
            admin.run("cluster", "check").exits(0);
            admin.run(
                            "cluster",
                            "update",
                            "--consul",
                            "http://" + strict.address("s1") + ":" + plain,
                            "--no-client-cert")
                    .exits(0);
            admin.run("cluster", "check").exits(0);
        }
    }

    @Test
    void anExpiredCertificateAnOfferedCaAndAclsOffAreEachNamed() {
        Instant now = Instant.now();
        InMemoryCa authority = new InMemoryCa("Own CA", Instant.EPOCH, now.plusSeconds(9999));
        String caPem = Certificates.toPem(List.of(authority.certificate()));
        Consumer<Instant> install = end -> {
            CertifiedKey identity = authority.issue("s1", List.of("server.dc1.consul"), Instant.EPOCH, end);
            admin.file("s1.pem", identity.chainPem() + caPem);
            admin.file("s1.key", identity.keyPem().reveal());
        };
        install.accept(now.minusSeconds(60));
        String settings = "bootstrap = true\nacl { enabled = false }\n"
                + ConsulRelease.certificate(admin.path("s1.pem"), admin.path("s1.key"));
        try (RealConsul open = new RealConsul().server("s1", settings)) {
            consul = open;
            Function<String, Admin.Result> trusting = fingerprint ->
                    add(open.url("s1"), "--server-name", "server.dc1.consul", "--trust-fingerprint", fingerprint);
            String fingerprint = Certificates.fingerprint(authority.certificate());
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(
                            () -> assertRefused(trusting.apply(fingerprint), "certificate-expired", "expired on"));
            open.kill("s1");
            install.accept(now.plusSeconds(999));
            open.start("s1");
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertRefused(add(open.url("s1")), "unknown-ca", fingerprint));
            assertRefused(trusting.apply("00" + fingerprint), "unknown-ca", "not the fingerprint you gave");
            assertRefused(trusting.apply(fingerprint.toUpperCase(Locale.ROOT)), "acls-disabled", "acl.enabled");
        }
    }

    @Test
    void aRedirectIsNotFollowedAndASilentPortTimesOut() throws IOException {
        try (MockWebServer elsewhere = new MockWebServer();
                ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            elsewhere.start(InetAddress.getLoopbackAddress(), 0);
            elsewhere.enqueue(new MockResponse.Builder()
                    .code(307)
                    .addHeader("Location", "/again")
                    .build());
            elsewhere.enqueue(new MockResponse.Builder().body("<html>").build());
            assertRefused(add("http://127.0.0.1:" + elsewhere.getPort()), "redirected", "never follows");
            assertThat(elsewhere.getRequestCount()).isOne();
            assertRefused(
                    add("http://127.0.0.1:" + elsewhere.getPort()), "not-consul", "does not answer as Consul does");
            assertRefused(
                    add("127.0.0.1:" + silent.getLocalPort(), "--timeout", "300ms"),
                    "unreachable",
                    "did not answer within 300ms");
        }
    }

    private Admin.Result add(String address, String... more) {
        return admin.run(Stream.concat(
                        Stream.of(
                                "cluster",
                                "add",
                                "lab",
                                "--consul",
                                address,
                                "--ca-file",
                                consul.caFile().toString(),
                                "--token-file",
                                tokenFile,
                                "--json"),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    private void assertRefused(Admin.Result result, String code, String words) {
        assertThat(result.exits(1).json().at("/error/code").asText())
                .as(result.err())
                .isEqualTo(code);
        assertThat(result.err()).contains(words, "hint: ");
        assertThat(admin.workspace().clusters().saved().all()).isEmpty();
    }
}
