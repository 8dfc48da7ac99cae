package dev.keyturn.cockroach;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.pki.Cert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Rolling over the CA of CockroachDB 23 to 26. */
class CurrentRolloverTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final CurrentNode node = new CurrentNode(admin);

    @BeforeEach
    void connect() {
        node.addSignedIn();
        node.addHostAccess();
        node.importCa();
    }

    @Test
    void aTenantCaWithTheOldCasNameStaysAndStopsNeitherTheLastStepNorARollback() {
        Cert tenants = node.addTenantCa();

        String id = rollOver();

        assertThat(node.certificates("loaded/ca.crt"))
                .extracting(Cert::name)
                .singleElement()
                .asString()
                .startsWith("db CA");
        admin.rotation("rollback", id).exits(3);
        assertThat(admin.rotation("resume", id).exits(0).holders())
                .singleElement()
                .asString()
                .endsWith("node.crt proven");
        assertThat(node.certificates("loaded/ca.crt")).isEqualTo(node.certificates("ca.pem"));
        assertThat(node.certificates("loaded/ca-client-tenant.crt")).containsExactly(tenants);
    }

    @Test
    void theOldCaLeavesTheTenantsFileToo() {
        node.shell.sh("cp ca.pem certs/ca-client-tenant.crt");
        node.reload();
        assertThat(admin.run("ca", "rotate", "--plan", "--json").exits(0).out())
                .contains("does not reissue tenants' certificates");

        rollOver();

        assertThat(node.certificates("loaded/ca-client-tenant.crt"))
                .extracting(Cert::name)
                .singleElement()
                .asString()
                .startsWith("db CA");
    }

    @Test
    void aClientCertificateKeepsItsScope() {
        String scope = "crdb://tenant-name/app/user/shop";
        node.shell.make(
                "shop", "/O=Example/CN=shop", "ca", 90, "extendedKeyUsage=clientAuth\nsubjectAltName=URI:" + scope);
        node.shell.sh(
                "cp shop.pem certs/client.shop.crt; cp shop-key.pem certs/client.shop.key; chmod 600 certs/*.key");

        rollOver();

        Cert next = node.certificates("certs/client.shop.crt").get(0);
        assertThat(next.issuer().getName()).startsWith("CN=db CA");
        assertThat(next.extensions().uris()).containsExactly(scope);
    }

    private String rollOver() {
        Admin.Result paused = admin.quietly("ca", "rotate").exits(3);
        assertThat(paused.json().at("/pause/code").asText())
                .as(paused.toString())
                .isEqualTo("outside-clients");
        assertThat(admin.rotation("resume", paused.text("id")).exits(0).holders())
                .singleElement()
                .asString()
                .endsWith("node.crt proven");
        return paused.text("id");
    }
}
