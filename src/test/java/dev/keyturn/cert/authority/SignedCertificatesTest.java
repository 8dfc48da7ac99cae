package dev.keyturn.cert.authority;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.Io;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Whatever Keyturn signs for somebody else shows in the scans. */
class SignedCertificatesTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    void anIssuedCertificateIsWatchedUntilItIsReplacedOrGivenUp() {
        admin.run("ca", "create").exits(0);
        String first = issue();

        assertThat(Certs.findings(scan().at("signed for " + admin.path("app/client.app.crt"))))
                .containsExactly("warning expiring");
        assertThat(fingerprints()).containsExactly(first);

        Io.deleteTree(admin.path("app"));
        String second = issue();
        assertThat(fingerprints()).containsExactly(second);

        admin.run("cert", "unwatch", second.substring(0, 4)).exits(2);
        admin.run("cert", "unwatch", second.substring(0, 12)).exits(0);
        assertThat(SignedCertificates.all(admin.preferences())).isEmpty();
    }

    @Test
    void importingTheCaThatInitMadeRegistersRootsCertificate() {
        admin.run(
                        "init",
                        "--single-node",
                        "--host",
                        "127.0.0.1",
                        "--dir",
                        admin.path("certs").toString())
                .exits(0);

        admin.run(
                        "ca",
                        "import",
                        "--cert",
                        admin.path("certs-ca/ca.crt").toString(),
                        "--key",
                        admin.path("certs-ca/ca.key").toString())
                .exits(0);

        assertThat(scan().named("root").path("sources").toString()).contains("certs-ca/client.root.crt");
    }

    private String issue() {
        return admin.quietly(
                        "ca",
                        "issue",
                        "cockroach-client",
                        "--user",
                        "app",
                        "--cert-lifetime",
                        "20d",
                        "--dir",
                        admin.path("app").toString())
                .exits(0)
                .text("sha256");
    }

    private Certs scan() {
        return new Certs(admin.run("cert", "scan", "--json"));
    }

    private List<String> fingerprints() {
        return scan().all().stream()
                .filter(each -> each.path("name").asText().equals("app"))
                .map(each -> each.path("sha256").asText())
                .toList();
    }
}
