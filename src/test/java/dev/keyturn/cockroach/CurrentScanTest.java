package dev.keyturn.cockroach;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.Openssl;
import dev.keyturn.pki.x509.Cert;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scanning CockroachDB 23 to 26. */
class CurrentScanTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final CurrentNode node = new CurrentNode(admin);

    private static final String CLIENTS = "security_certificate_expiration_client{node_id=\"1\",";

    @Test
    void aNodeWithoutPemGivesItsDescriptionsItsGaugesAndItsLicence() {
        node.shell.make("web", "/CN=UI CA", null, 3, Openssl.CA);
        node.replies.put(
                "/_status/certificates/1",
                CurrentNode.reply(
                        200,
                        "{\"certificates\": [" + CurrentNode.described(0, node.certificates("ca.pem")) + ","
                                + CurrentNode.described(4, node.certificates("web.pem")) + "]}"));
        node.moreGauges.add("security_certificate_expiration_client_tenant " + inDays(200));
        node.moreGauges.add("seconds_until_enterprise_license_expiry{node_id=\"1\"} 864000");
        node.addSignedIn();

        Certs read = scan(3);

        assertThat(read.all())
                .extracting(each ->
                        each.path("name").asText() + " " + each.path("kind").asText() + " " + Certs.findings(each))
                .containsExactly(
                        "UI CA reported [critical expiring]",
                        "client-tenant reported []",
                        "node certificate []",
                        "Cockroach CA authority []");
        assertThat(read.named("UI CA").path("sha256").isNull()).isTrue();
        assertThat(read.named("Cockroach CA").path("sources").toString()).contains("db/n1: loaded ca.crt");
        assertThat(Certs.findings(read.json().at("/licences/0"))).containsExactly("warning expiring");
        assertThat(read.notChecked()).isEmpty();
    }

    @Test
    void aGaugeThatDiffersFromTheHandshakeIsFlagged() {
        node.replies.put(
                "/_status/vars",
                CurrentNode.reply(
                        200,
                        "node_id{advertise_addr=\"" + node.sqlAddress() + "\"} 1\nsecurity_certificate_expiration_node "
                                + inDays(20)));
        node.addSignedIn();

        assertThat(new Certs(admin.run("cert", "scan", "--json")).findings()).containsExactly("warning report-differs");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCertificateThatAClientPresentedIsTheClientsToRenew(boolean signedIn) {
        node.moreGauges.add(CLIENTS + "tenant=\"system\"} 4e+09");
        node.moreGauges.add(CLIENTS + "tenant=\"system\",sql_user=\"node\"} " + inDays(90));
        node.moreGauges.add(CLIENTS + "tenant=\"app\",sql_user=\"shop\"} " + inDays(2));
        (signedIn ? node.addWithCookie("session=" + CurrentNode.SYSTEM_SESSION) : node.add()).exits(0);

        Certs read = scan(3);

        assertThat(read.findings()).containsExactly("critical expiring");
        assertThat(read.named("SQL user shop of app").path("findings").toString())
                .contains("give that user's clients")
                .doesNotContain("SIGHUP");
        assertThat(read.named("SQL user node").path("kind").asText()).isEqualTo("reported");
        assertThat(read.node("n1").path("dials"))
                .as("the user 'node' is no client.node.crt")
                .hasSize(1);
        assertThat(read.json().path("notes").toString()).doesNotContain("child_metrics");
    }

    @Test
    void withoutChildMetricsTheClientsAreSaidToBeUnseen() {
        node.moreGauges.add(CLIENTS + "tenant=\"system\"} 4e+09");
        node.addSignedIn();

        Certs read = scan(0);

        assertThat(read.json().path("notes").toString()).contains("server.child_metrics.enabled");
        assertThat(read.all()).extracting(each -> each.path("name").asText()).containsExactly("node", "Cockroach CA");
    }

    @Test
    void whereTheListOfCertificatesFailsTheOtherSourcesAreStillRead() {
        Cert tenants = node.addTenantCa("/CN=Tenant CA");
        node.replies.put(
                "/_status/certificates/1",
                CurrentNode.reply(500, CurrentNode.error(13, "An internal server error has occurred.")));
        node.addSignedIn();

        Certs read = scan(3);
        assertThat(read.notChecked()).containsExactly("db/n1");
        assertThat(Certs.facts(read.at("db/n1: SQL"))).isEqualTo(node.shell.facts("node.pem"));
        assertThat(read.named("ca-client-tenant.crt").path("notAfter").asText())
                .isEqualTo(tenants.notAfter().toString());

        node.addHostAccess();
        assertThat(scan(3).named("Tenant CA").path("trusted").asBoolean()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--store=data|''|true",
                "--node-cert-distinguished-name=O=Example,CN=db|''|false",
                "--node-cert-distinguished-name=O=Other,CN=db|''|true",
                "--node-cert-san=DNS=nodes.example|,DNS:nodes.example|false",
                "--node-cert-san=DNS=nodes.example|''|true",
                "--cert-principal-map=alice:bob|''|true",
                "--cert-principal-map=db:node|''|false",
                "--store=data|,URI:crdb://tenant-name/system/user/node|false",
                "--store=data|,DNS:node,URI:crdb://tenant/1/user/shop|true"
            })
    void aNodeMayHaveAnotherNameWhereAFlagOrAScopeSaysSo(String flag, String names, boolean wrong) {
        node.issue("/O=Example/CN=db", names);
        node.flags.add(flag);
        node.addSignedIn();

        Certs read = new Certs(admin.run("cert", "scan", "--json"));

        assertThat(Certs.findings(read.named("db"))).isEqualTo(wrong ? List.of("warning wrong-principal") : List.of());
    }

    private Certs scan(int status) {
        return new Certs(admin.run("cert", "scan", "--json").exits(status));
    }

    private static long inDays(int count) {
        return Instant.now().plus(Duration.ofDays(count)).getEpochSecond();
    }
}
