package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.join.token.JoinTerms;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The emergencies by clicks alone, on a real server with a client. */
@RealServers
@Exhaustive
class RescueWindowTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    private RealConsul consul;

    @BeforeEach
    void start() {
        String gossip = "encrypt = \"bGFiIGdvc3NpcCBrZXkgb2YgMzIgY2hhcmFjdGVycy4=\"\n";
        consul = new RealConsul()
                .server("s1", "bootstrap = true\n" + gossip + ConsulRelease.verifyIncomingRpc())
                .ready()
                .client("c1", gossip)
                .joined();
    }

    @AfterEach
    void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    @Test
    void aClusterIsAddedWhileItIsDownAndItsOverviewLeadsToEachRemedy() {
        // Serf writes its list of members out only when something more happens.
        await().until(() -> {
            consul.admin().call("PUT", "event/fire/flush", "");
            return Io.read(consul.file("s1/serf/local.snapshot")).contains("alive: c1");
        });
        admin.environment.putAll(Map.of(
                "CONSUL_HTTP_ADDR",
                consul.url("s1"),
                "CONSUL_CACERT",
                consul.caFile().toString(),
                "CONSUL_HTTP_TOKEN",
                consul.admin().managementToken("Keyturn").secret()));
        consul.restartAfter(() -> consul.redate("s1", -1), "s1");
        admin.importCa(consul);
        window.open(admin.wiring());
        window.run(() -> window.desk().navigation().addCluster());
        window.fill("#name", "lab");
        window.click("Save");
        window.fill("#offline-nodes", "s1=" + consul.address("s1"));
        window.screenshot("rescue-connect");
        window.click("Save without a test");

        window.awaitText("The certificate of s1 has expired");
        window.screenshot("rescue-overview");
        window.click("Renew what has expired…");
        window.screenshot("rescue-options");
        window.click("#next");
        window.click(".remedy-add-host-access");
        window.awaitText("they seem to run on this workstation");
        window.click("Save");
        window.awaitText("Reload, and check");
        window.screenshot("rescue-plan");
        window.click("#start");
        window.awaitText("Renewed.");
        window.screenshot("rescue-done");
        assertThat(consul.admin().call("PUT", "kv/back", "yes").status()).isEqualTo(200);
        window.click("#close");

        consul.restartAfter(
                () -> new Openssl(consul.file("")).redateRoot("consul-agent-ca.pem", "consul-agent-ca-key.pem", -1),
                "s1",
                "c1");
        admin.preferences()
                .update(draft -> ClusterDirectory.of(draft)
                        .choose("lab")
                        .trusting(Io.read(consul.caFile()))
                        .saveIn(draft));
        window.click("#overviewTab");
        window.run(() -> window.desk().session().reload(() -> {}));
        window.awaitText("Keyturn can give the CA new dates");
        window.screenshot("rescue-ca-overview");
        window.click("Renew the CA…");
        window.screenshot("rescue-ca-options");
        window.click("#next");
        window.awaitText("Keyturn trusts that in place of the old one");
        window.screenshot("rescue-ca-plan");
        window.click("#start");
        window.awaitText("The CA is renewed.");
        window.screenshot("rescue-ca-done");
        await().atMost(Duration.ofSeconds(60))
                .ignoreExceptions()
                .until(() -> consul.at("c1").call("PUT", "kv/back", "again").status() == 200);
    }

    @Test
    void theGossipKeyIsRotatedAServerIsAdmittedAndAStolenKeyIsLockedOut() {
        admin.connect(consul);
        admin.importCa(consul);
        admin.run("host", "add", "*", "--local").exits(0);
        String keys = consul.admin().get("operator/keyring").at("/0/Keys").toString();
        window.open(admin.wiring());
        window.click("#nodesTab");
        window.awaitText("2 nodes in lab");
        window.screenshot("rescue-nodes");
        window.click("Gossip key…");
        window.awaitText("2 of 2 in dc1 LAN");
        window.screenshot("gossip-keys");
        window.click("#next");
        window.awaitText("2 nodes, no restart");
        window.screenshot("gossip-plan");
        window.click("#start");
        window.awaitText("Every member gossips with the new key");
        window.screenshot("gossip-done");
        assertThat(consul.admin().get("operator/keyring").at("/0/Keys").toString())
                .isNotEqualTo(keys);
        window.click("#close");

        window.click("#joinTab");
        window.click("New join token…");
        window.fill("#join-form-hosts", "s2.example.com");
        window.fill("#join-form-address", "127.0.0.1:" + Ports.next());
        window.click("#join-server");
        window.awaitText("opens the whole cluster");
        window.screenshot("join-server");
        window.click("Make the token");
        await().until(() -> admin.workspace().joins().tokens().records().all().stream()
                .anyMatch(token -> token.terms().kind() == JoinTerms.Kind.CONSUL_SERVER));
        window.screenshot("join-server-token");

        window.click("#nodesTab");
        window.fill("#node-filter", "c1");
        window.click("Its key was stolen…");
        window.screenshot("stolen-options");
        window.click("#next");
        window.awaitText("This cannot be rolled back");
        window.screenshot("stolen-plan");
        window.click("#start");
        window.click("#consent");
        window.click("They are ready");
        window.awaitText("These ports refused a certificate from the old CA: RPC on s1");
        window.screenshot("stolen-done");
        assertThat(window.text()).doesNotContain("Roll back");
        window.click(".remedy-gossip-key");
        window.awaitText("The keys now");
    }
}
