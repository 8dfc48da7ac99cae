package dev.keyturn.cockroach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.Tripwire;
import dev.keyturn.pki.x509.Cert;
import java.time.Duration;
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
    @Exhaustive
    void aTenantCaWithTheOldCasNameStaysAndStopsNeitherTheLastStepNorARollback() {
        Cert tenants = node.addTenantCa();

        String id = rollOver();

        assertThat(node.certificates("loaded/ca.crt"))
                .extracting(Cert::name)
                .singleElement()
                .asString()
                .startsWith("db CA");
        admin.rotation("rollback", id).exits(3);
        assertThat(admin.rotation("resume", id)
                        .exits(3)
                        .json()
                        .at("/pause/code")
                        .asText())
                .isEqualTo("clients-go-back");
        assertThat(admin.rotation("resume", id, "--confirm", "clients").exits(0).holders())
                .singleElement()
                .asString()
                .endsWith("node.crt proven");
        assertThat(node.certificates("loaded/ca.crt")).isEqualTo(node.certificates("ca.pem"));
        assertThat(node.certificates("loaded/ca-client-tenant.crt")).containsExactly(tenants);
    }

    @Test
    @Exhaustive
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
    @Exhaustive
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

    @Test
    void consentCountsOnlyAtThePauseThatAsksForIt() {
        admin.writes = new Tripwire("before file", () -> {
            throw new OutOfMemoryError();
        });
        Admin.Result broken = admin.quietly("ca", "rotate").exits(3);
        assertThat(broken.text("state") + " " + broken.json().at("/pause/code").asText())
                .isEqualTo("paused internal-error");

        Admin.Result early = admin.rotation("resume", broken.text("id"), "--confirm", "clients")
                .exits(3);

        assertThat(early.json().at("/pause/confirm").asText()).isEqualTo("clients");
        assertThat(node.certificates("loaded/ca.crt")).hasSize(2);
    }

    @Test
    void aCertificateFromTheNewCaIsJournalledBeforeAnybodyHasIt() {
        admin.writes = new Tripwire("before file", () -> {
            throw new IllegalStateException("a fault before step 3");
        });
        Admin.Result paused = admin.quietly("ca", "rotate").exits(3);
        admin.writes = Crash.at("before preferences");
        String[] issue = {
            "ca",
            "issue",
            "cockroach-client",
            "--user",
            "app",
            "--ca",
            paused.text("newCa"),
            "--dir",
            admin.path("app").toString()
        };
        assertThatThrownBy(() -> admin.quietly(issue)).isInstanceOf(Crash.class);
        assertThat(admin.path("app")).doesNotExist();

        admin.quietly(issue).exits(0);

        assertThat(admin.rotation("rollback", paused.text("id"))
                        .exits(3)
                        .json()
                        .at("/pause/code")
                        .asText())
                .isEqualTo("clients-go-back");
    }

    @Test
    @Exhaustive
    void aKeyThatJoinedLongAgoAndIsOnNoNodeCannotRenewUnderTheNewCa() {
        String address = "127.0.0.1:" + Ports.next();
        admin.serve(address);
        String id = admin.joinToken(address, "--host", "gone.example.com");
        admin.run(admin.join(id, "gone")).exits(0);
        assertThat(admin.run("ca", "rotate", "--plan").exits(0).out())
                .contains("may yet turn up")
                .doesNotContain("Revoke the");
        admin.clock.advance(Duration.ofDays(2));

        assertThat(admin.quietly("ca", "rotate").exits(3).err()).contains("Revoke the join tokens " + id);

        assertThat(admin.quietly("renew", "--force", "--dir", admin.path("gone").toString())
                        .refusal())
                .isEqualTo("key-barred");
    }

    @Test
    void aNewCaThatMayNotSignForTheNodesIsBlocked() {
        String narrow =
                node.shell.make("narrow", "/CN=Narrow", null, 900, Openssl.CA + "\nextendedKeyUsage=serverAuth");
        admin.run("ca", "import", "--cert", narrow, "--key", node.shell.path("narrow-key.pem"))
                .exits(0);

        Admin.Result blocked = admin.quietly("ca", "rotate", "--ca", "Narrow").exits(3);

        assertThat(blocked.blockers()).containsExactly("no-authority");
        assertThat(blocked.err()).contains("does not allow clientAuth");
    }

    private String rollOver() {
        Admin.Result paused = admin.quietly("ca", "rotate").exits(3);
        assertThat(paused.json().at("/pause/code").asText())
                .as(paused.toString())
                .isEqualTo("outside-clients");
        assertThat(admin.rotation("resume", paused.text("id"), "--confirm", "clients")
                        .exits(0)
                        .holders())
                .singleElement()
                .asString()
                .endsWith("node.crt proven");
        return paused.text("id");
    }
}
