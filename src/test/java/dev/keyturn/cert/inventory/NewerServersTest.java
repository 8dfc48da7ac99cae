package dev.keyturn.cert.inventory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.demo.SimulatedCall;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.Simulation;
import dev.keyturn.lab.TlsPort;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.InMemoryCa;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The API shapes of versions that cannot be run here. */
class NewerServersTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    private final Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);

    @Test
    void aServersPeeringCertificateIsAskedForByItsNameAtTheAddressOfGrpc() {
        InMemoryCa connect = new InMemoryCa("Consul CA", days(-9), days(3000));
        simulation.cluster.publishConnectRoot(connect.certificate(), List.of());
        CertifiedKey peering =
                connect.issue("peering", List.of("spiffe://simulated.consul/agent/server/dc/dc1"), days(-1), days(2));
        CertifiedKey usual = simulation.cluster.issue(true, days(90));

        try (TlsPort grpc = new TlsPort(
                name -> name.equals("server.dc1.peering.simulated.consul") ? peering : usual,
                "TLSv1.3",
                false,
                new InetSocketAddress("127.0.0.7", 0))) {
            simulation.editSelf((node, debug) -> {
                if (node.equals("s1")) {
                    debug.put("GRPCPort", 1)
                            .put("GRPCTLSPort", grpc.port())
                            .putArray("GRPCTLSAddrs")
                            .add("tcp://127.0.0.7:" + grpc.port());
                }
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
        simulation.cluster.publishConnectRoot(new InMemoryCa("Old", days(-90), days(1)).certificate(), List.of());
        simulation.cluster.publishConnectRoot(new InMemoryCa("Active", days(-9), days(2)).certificate(), List.of());
        admin.workspace().clusters().add(simulation.saved(), false);

        Certs read = new Certs(admin.run("cert", "scan", "--json").exits(3));
        assertThat(Certs.findings(read.named("Active"))).containsExactly("critical expiring");
        assertThat(Certs.findings(read.named("Old"))).containsExactly("info expiring");

        simulation.cluster.inject((call, server) -> new SimulatedCall.Reply(500, "out of order"));
        Certs away = new Certs(admin.run("cert", "scan", "--json").exits(3));
        assertThat(away.all()).hasSameSizeAs(read.all());
        assertThat(Certs.findings(away.named("Active"))).containsExactly("critical expiring", "info not-seen");
    }

    private Instant days(int count) {
        return now.plus(Duration.ofDays(count));
    }
}
