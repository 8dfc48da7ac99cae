package dev.keyturn.cert.inventory.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.file.InputFiles;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real agents: a server with gRPC and auto_encrypt, a client with a file certificate, and one with an automatic one. */
@RealServers
class ConsulScanTest {
    /** Not the address of the server's HTTPS port. */
    private static final String GRPC_ADDRESS = "127.0.0.7";

    @RegisterExtension
    final Admin admin = new Admin();

    private final int grpc = Ports.next();
    private RealConsul consul;
    private Openssl openssl;

    @BeforeEach
    void start() {
        consul = new RealConsul();
        consul.server(
                        "s1",
                        "bootstrap = true\n" + RealConsul.CONNECT + "auto_encrypt { allow_tls = true }\n"
                                + ConsulRelease.verifyIncomingRpc() + ConsulRelease.grpcPort(grpc)
                                + ConsulRelease.grpcAddress(GRPC_ADDRESS))
                .ready();
        openssl = new Openssl(consul.file(""));
        openssl.sh("chmod 600 *-key.pem");
        admin.connect(consul);
    }

    @AfterEach
    void stop() {
        if (consul != null) {
            consul.close();
        }
    }

    @Test
    @Exhaustive
    void everyPortAgreesWithOpensslThroughARootRotationAndAStoppedNodeIsNotChecked() {
        consul.client("manual", "").autoEncryptClient("auto").joined();
        await().atMost(Duration.ofSeconds(90))
                .until(() -> !openssl.sh("openssl s_client -connect " + https("auto") + " 2>&1 | openssl x509 -text")
                        .contains("dummy"));
        RawConsul.Token expiring = consul.admin().token(Map.of("Description", "deploy", "ExpirationTTL", "10h"));
        Queue<String> writes = new ConcurrentLinkedQueue<>();
        admin.writes = Crash.watching(writes::add);

        Certs read = scan(0);

        Stream.of("s1", "manual", "auto")
                .forEach(node -> assertThat(Certs.facts(read.at("lab/" + node + ": HTTPS")))
                        .isEqualTo(openssl.served(https(node), "")));
        assertThat(Certs.facts(read.at("lab/s1: gRPC"))).isEqualTo(openssl.served(GRPC_ADDRESS + ":" + grpc, ""));
        assertThat(Certs.facts(read.at("lab/s1: RPC"))).isEqualTo(openssl.facts("s1.pem"));
        assertThat(Certs.facts(read.at("lab: the CA saved"))).isEqualTo(openssl.facts("consul-agent-ca.pem"));
        // A current server has one more, for peering.
        assertThat(read.all())
                .hasSize(consul.isCurrent() ? 6 : 5)
                .allMatch(each -> each.path("trusted").asBoolean());
        assertThat(read.findings()).isEmpty();
        assertThat(read.at("lab/auto").path("path").get(0))
                .isEqualTo(read.at("lab: the active Connect root").path("sha256"));
        assertThat(read.node("auto").at("/dials/0").toString()).contains("\"automatic\":true,\"inferred\":true");
        assertThat(read.node("s1").path("trusts")).hasSize(2);
        assertThat(read.json().path("tokens").findValuesAsText("accessor")).containsExactly(expiring.accessor());
        assertThat(writes).filteredOn(write -> write.contains("/v1/")).isEmpty();
        assertThat(new Certs(admin.run(
                                "cert",
                                "inspect",
                                "--json",
                                consul.admin().get("status/leader").asText()))
                        .all())
                .extracting(Certs::facts)
                .containsExactly(openssl.facts("s1.pem"));

        // The client cannot renew without its token, and so stays on the old root.
        consul.admin()
                .accessorsDescribed("first agent token")
                .forEach(accessor -> consul.admin().delete("acl/token/" + accessor));
        openssl.sh("openssl ecparam -name prime256v1 -genkey -noout -out next.key");
        String key = Io.read(consul.file("next.key"));
        admin.neverLeak(key.lines().skip(1).findFirst().orElseThrow());
        consul.admin()
                .put(
                        "connect/ca/configuration",
                        Map.of(
                                "Provider",
                                "consul",
                                "Config",
                                Map.of(
                                        "PrivateKey",
                                        key,
                                        "LeafCertTTL",
                                        "72h",
                                        "RotationPeriod",
                                        "2160h",
                                        "IntermediateCertTTL",
                                        "8760h")));
        consul.kill("manual");

        Certs rotated = scan(3);

        assertThat(rotated.notChecked()).containsExactly("lab/manual");
        assertThat(Certs.findings(rotated.at("lab/auto"))).containsExactly("warning old-root");
        assertThat(Certs.findings(rotated.at("lab: a Connect cross-signature"))).containsExactly("info expiring");
        assertThat(new Certs(admin.run("cert", "scan", "--last", "--json")).json())
                .isEqualTo(rotated.json());
        assertThat(Io.filesUnder(admin.state().path()))
                .isNotEmpty()
                .noneMatch(file -> new String(InputFiles.read(file), UTF_8).contains("Consul Agent CA"));
    }

    @Test
    void theDiskIsComparedWithTheWireAndAnExpiredServerStillShowsItsDates() {
        admin.run("host", "add", "*", "--local").exits(0);
        assertThat(scan(0).node("s1").path("trustBasis").asText()).isEqualTo("read from its disk");
        // No leaf of the Connect CA is in sight here, and services would have them all the same.
        String later = Instant.now().plus(Duration.ofDays(11 * 365)).toString();
        assertThat(Certs.findings(new Certs(admin.run("cert", "scan", "--json", "--at", later)
                                .exits(3))
                        .at("lab: the active Connect root")))
                .containsExactly("critical expired");
        String served = openssl.facts("s1.pem");

        openssl.make(
                "next",
                "/CN=server",
                "consul-agent-ca",
                5,
                "subjectAltName=DNS:*.consul.foo,IP:" + consul.address("s1") + "\nextendedKeyUsage=serverAuth");
        openssl.sh("cp next.pem s1.pem; chmod 644 s1-key.pem");
        Certs pending = scan(3);
        assertThat(Certs.facts(pending.at("lab/s1: RPC"))).isEqualTo(served);
        assertThat(Certs.findings(pending.at("lab/s1: RPC"))).containsExactly("warning disk-differs");
        assertThat(Certs.findings(pending.named("server")))
                .containsExactly("critical expiring", "critical key-mismatch", "warning key-exposed");

        openssl.sh("cp next-key.pem s1-key.pem; chmod 600 s1-key.pem");
        consul.admin().put("agent/reload", "");
        Certs reloaded = scan(3);
        assertThat(reloaded.at("lab/s1: RPC").path("name").asText()).isEqualTo("server");
        assertThat(reloaded.findings())
                .containsExactly("critical expiring", "critical missing-name", "critical missing-usage");
        assertThat(reloaded.named("server").toString()).contains("needs the name server.dc1.consul");

        openssl.make("gone", "/CN=expired", "consul-agent-ca", 0, "subjectAltName=IP:" + consul.address("s1"));
        openssl.sh("cp gone.pem s1.pem; cp gone-key.pem s1-key.pem");
        consul.admin().put("agent/reload", "");
        await().untilAsserted(() -> {
            Certs expired = scan(3);
            assertThat(Certs.findings(expired.named("expired"))).contains("critical expired");
            assertThat(expired.json().at("/errors/0/message").asText())
                    .contains("only its addresses and the nodes that were known before", "expired on");
        });
    }

    @Test
    void aServerOfAnotherDatacenterThatItsPeersCannotVerifyIsFoundBeforeItRestarts() {
        consul.server("far", "dc2", "bootstrap = true\n" + ConsulRelease.verifyIncomingRpc());
        await().atMost(Duration.ofSeconds(60))
                .ignoreExceptions()
                .until(() -> consul.at("far").get("agent/members?wan=1").size() == 2
                        && consul.admin().get("health/node/far?dc=dc2").size() == 1);
        assertThat(Certs.facts(scan(0).at("lab/dc2/far: RPC"))).isEqualTo(openssl.facts("far.pem"));

        openssl.make("other-ca", "/CN=Other CA", null, 900, Openssl.CA);
        openssl.make("far", "/CN=server.dc2.consul", "other-ca", 90, "subjectAltName=DNS:server.dc2.consul");
        consul.at("far").put("agent/reload", "");

        Certs read = scan(3);

        assertThat(Certs.findings(read.at("lab/dc2/far: RPC")))
                .containsExactly("critical untrusted", "critical cannot-verify");
        assertThat(read.at("lab/dc2/far: RPC").toString())
                .contains("dc2/far dials out with this (inferred from its configuration), which dc1/s1 cannot verify");
        assertThat(read.node("dc2/far").path("refusedBy").toString()).isEqualTo("[\"dc1/s1\"]");
    }

    private String https(String node) {
        return consul.address(node) + ":" + consul.httpsPort;
    }

    private Certs scan(int status) {
        return new Certs(admin.run("cert", "scan", "--json").exits(status));
    }
}
