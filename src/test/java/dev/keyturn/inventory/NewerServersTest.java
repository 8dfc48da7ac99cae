package dev.keyturn.inventory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.cockroach.Gauges;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.Simulation;
import dev.keyturn.lab.TlsPort;
import dev.keyturn.net.OwnCertificate;
import dev.keyturn.pki.CertificateIssuer;
import dev.keyturn.pki.Certificates;
import dev.keyturn.pki.Identity;
import dev.keyturn.practice.SimulatedCall;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import mockwebserver3.Dispatcher;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import mockwebserver3.RecordedRequest;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The API shapes of versions that cannot be run here. */
class NewerServersTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    private final Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    private final CertificateIssuer authority = new CertificateIssuer("Cockroach CA", days(-100), days(900));

    @Test
    void aConsulServersPeeringCertificateIsAskedForByItsName() {
        CertificateIssuer connect = new CertificateIssuer("Consul CA", days(-9), days(3000));
        simulation.cluster.publishConnectRoot(connect.certificate(), List.of());
        Identity peering =
                connect.issue("peering", List.of("spiffe://simulated.consul/agent/server/dc/dc1"), days(-1), days(2));
        Identity usual = simulation.cluster.issue(true, days(90));

        try (TlsPort grpc = new TlsPort(
                name -> name.equals("server.dc1.peering.simulated.consul") ? peering : usual,
                "TLSv1.3",
                false,
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            simulation.cluster.inject((call, server) -> {
                SimulatedCall.Reply reply = server.apply(call);
                return call.path().equals("agent/self") && call.node().equals("s1")
                        ? new SimulatedCall.Reply(
                                200,
                                reply.body()
                                        .replace(
                                                "\"DebugConfig\":{",
                                                "\"DebugConfig\":{\"GRPCPort\":1,\"GRPCTLSPort\":" + grpc.port() + ","))
                        : reply;
            });
            admin.workspace().clusters().add(simulation.saved(), false);

            Certs read = new Certs(admin.run("cert", "scan", "--json").exits(0));

            assertThat(read.at("simulated/s1: peering").path("kind").asText()).isEqualTo("automatic");
            assertThat(read.node("s1").at("/dials/0/automatic").asBoolean()).isFalse();
            assertThat(read.findings()).isEmpty();
        }
    }

    @Test
    void theActiveConnectRootIsCriticalWithNoLeafInSightAndOutlastsAClusterThatIsAway() {
        simulation.cluster.publishConnectRoot(
                new CertificateIssuer("Old", days(-90), days(1)).certificate(), List.of());
        simulation.cluster.publishConnectRoot(
                new CertificateIssuer("Active", days(-9), days(2)).certificate(), List.of());
        admin.workspace().clusters().add(simulation.saved(), false);

        Certs read = new Certs(admin.run("cert", "scan", "--json").exits(3));
        assertThat(Certs.findings(read.named("Active"))).containsExactly("critical expiring");
        assertThat(Certs.findings(read.named("Old"))).containsExactly("info expiring");

        simulation.cluster.inject((call, server) -> new SimulatedCall.Reply(500, "out of order"));
        Certs away = new Certs(admin.run("cert", "scan", "--json").exits(3));
        assertThat(away.all()).hasSameSizeAs(read.all());
        assertThat(Certs.findings(away.named("Active"))).containsExactly("critical expiring", "info not-seen");
    }

    @Test
    void aCockroachNodeWithoutPemGivesItsDescriptionsItsGaugesAndItsLicence() throws Exception {
        Identity node = authority.issue("node", List.of("127.0.0.1"), days(-1), days(300));
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(new KeyManager[] {new OwnCertificate(node)}, null, null);
        try (MockWebServer server = new MockWebServer();
                TlsPort rpc = new TlsPort(node, "TLSv1.3", false)) {
            server.useHttps(tls.getSocketFactory());
            server.start(InetAddress.getLoopbackAddress(), 0);
            String http = "127.0.0.1:" + server.getPort();
            Map<String, String> replies = Map.of(
                    "/_status/vars",
                    "node_id{advertise_addr=\"x\"} 1\nsecurity_certificate_expiration_client 4e+09\nseconds_until_enterprise_license_expiry{node_id=\"1\"} 864000\n",
                    "/_status/nodes",
                    """
                            {"nodes": [{"desc": {"nodeId": 1, "address": {"addressField": "%s"}, "sqlAddress": {"addressField": "127.0.0.1:1"}, "httpAddress": {"addressField": "%s"}},
                                        "metrics": {"security.certificate.expiration.node": %d, "security.certificate.expiration.client-tenant": %d, "security.certificate.expiration.client": 4e9}},
                                       {"desc": {"nodeId": 2}}], "livenessByNodeId": {"1": 3, "2": 5}}
                            """.formatted(
                                    rpc.address(),
                                    http,
                                    days(20).getEpochSecond(),
                                    days(200).getEpochSecond()),
                    "/_status/certificates/1",
                    "{\"certificates\": [{\"fields\": [" + fields("Cockroach CA", -100, 900)
                            + "]}, {\"type\": 4, \"fields\": [" + fields("UI CA", -5, 3) + "]}]}");
            server.setDispatcher(new Dispatcher() {
                @Override
                public MockResponse dispatch(RecordedRequest request) {
                    boolean open = request.getTarget().equals("/_status/vars")
                            || "session=abc,system&def,app; tenant=app"
                                    .equals(request.getHeaders().get("Cookie"));
                    return new MockResponse.Builder()
                            .code(open ? 200 : 401)
                            .body(replies.getOrDefault(request.getTarget(), "{}"))
                            .build();
                }
            });
            admin.run(
                            "cluster",
                            "add",
                            "db",
                            "--cockroach",
                            http,
                            "--ca-file",
                            admin.file("ca", Certificates.toPem(List.of(authority.certificate())))
                                    .toString(),
                            "--cookie-file",
                            admin.file(
                                            "cookie",
                                            "Set-Cookie: tenant=app; Path=/\nSet-Cookie: session=abc,system&def,app; Path=/; HttpOnly")
                                    .toString())
                    .exits(0);

            Certs read = new Certs(admin.run("cert", "scan", "--json").exits(3));

            assertThat(read.all())
                    .extracting(each ->
                            each.path("name").asText() + " " + each.path("kind").asText() + " " + Certs.findings(each))
                    .containsExactly(
                            "UI CA reported [critical expiring]",
                            "client-tenant reported []",
                            "node certificate [warning report-differs]",
                            "Cockroach CA authority []");
            assertThat(read.named("UI CA").path("sha256").isNull()).isTrue();
            assertThat(read.named("Cockroach CA").path("sources").toString()).contains("db/n1: loaded ca.crt");
            assertThat(Certs.findings(read.json().at("/licences/0"))).containsExactly("warning expiring");
            assertThat(read.notChecked()).containsExactly("db/n1");
        }
    }

    @Property(seed = "21")
    void aGaugeIsReadInEitherNotationAmongAnyOtherLines(
            @ForAll @IntRange(min = 1) int seconds, @ForAll String noise, @ForAll boolean scientific) {
        String value = scientific ? String.format(Locale.ROOT, "%.9e", (double) seconds) : Integer.toString(seconds);

        Gauges gauges = Gauges.parse("# " + noise
                + "\nsecurity_certificate_expiration_ui 0.0\nsecurity_certificate_expiration_client{sql_user=\"app\"} "
                + value + "\r\nx 1.2.3\n");

        assertThat(gauges.expiries()).isEqualTo(Map.of("client.app.crt", Instant.ofEpochSecond(seconds)));
    }

    private String fields(String name, int from, int to) {
        return "{\"subject\": \"CommonName=%s, Organization=\", \"validFrom\": \"%d000000000\", \"validUntil\": \"%d000000000\"}"
                .formatted(name, days(from).getEpochSecond(), days(to).getEpochSecond());
    }

    private Instant days(int count) {
        return now.plus(Duration.ofDays(count));
    }
}
