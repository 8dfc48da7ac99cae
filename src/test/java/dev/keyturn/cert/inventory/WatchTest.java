package dev.keyturn.cert.inventory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.inventory.source.ScanTarget;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.TlsPort;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.InMemoryCa;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The watched targets, and the last scan. */
class WatchTest {
    @RegisterExtension
    final Admin admin = new Admin();

    private Openssl openssl;
    private String file;

    @BeforeEach
    void makeACertificate() {
        openssl = new Openssl(admin.path(""));
        file = openssl.make("site", "/CN=site", null, 90, "");
    }

    @Test
    void aFileIsReadAnewAndPastedTextOrALockedStoreIsCopiedWithoutItsKey() {
        admin.run("cert", "scan").exits(2);
        openssl.make("pasted", "/CN=pasted", null, 400, "");
        openssl.make("locked", "/CN=locked", null, 500, "");
        openssl.sh("openssl pkcs12 -export -in locked.pem -inkey locked-key.pem -passout pass:secret -out store");
        admin.input = Io.read(admin.path("pasted-key.pem")) + Io.read(admin.path("pasted.pem"));
        admin.run("cert", "watch", file, openssl.path("store")).exits(2);
        assertThat(admin.workspace().expiries().watched().all()).isEmpty();

        admin.run(
                        "cert",
                        "watch",
                        file,
                        "-",
                        openssl.path("store"),
                        "--password-file",
                        admin.file("password", "secret").toString())
                .exits(0);
        openssl.make("site", "/CN=renewed", null, 300, "");

        assertThat(names(admin.run("cert", "scan", "--json").exits(0))).containsExactly("renewed", "pasted", "locked");
        assertThat(admin.workspace().expiries().watched().toString()).doesNotContain("PRIVATE");
        admin.run("cert", "unwatch", "elsewhere:443").exits(2);
        admin.run("cert", "unwatch", file).exits(0);
        assertThat(names(admin.run("cert", "scan", "--json"))).containsExactly("pasted", "locked");
    }

    @Test
    void theLastScanIsDisposableAndGoesWithTheOldPassphrase() {
        admin.run("cert", "watch", file).exits(0);
        admin.run("cert", "scan", "--at", "2099-01-01").exits(3);
        admin.run("cert", "scan", "--last").exits(1);
        admin.run("cert", "scan").exits(0);
        assertThat(names(admin.run("cert", "scan", "--last", "--json"))).containsExactly("site");

        Path kept = Io.write(admin.state().path().resolve("last-scan.cache.keyturn"), "garbage");
        admin.run("cert", "scan", "--last").exits(1);
        admin.run("cert", "scan").exits(0);
        admin.run("cert", "scan", "--last").exits(0);

        admin.workspace().changePassphrase(Secret.of("another passphrase"));
        assertThat(kept).doesNotExist();
    }

    @Test
    void aPrivateRootCanBeTrustedAndNoLonger() {
        openssl.make("root", "/CN=Private", null, 900, Openssl.CA);
        admin.run("cert", "watch", openssl.make("leaf", "/CN=leaf", "root", 90, ""))
                .exits(0);
        assertThat(new Certs(admin.run("cert", "scan", "--json")).findings()).containsExactly("warning untrusted");

        String entry = admin.run("cert", "watch", "--trust", openssl.path("root.pem"), "--json")
                .json()
                .at("/watched/1")
                .asText();
        assertThat(new Certs(admin.run("cert", "scan", "--json")).findings()).isEmpty();

        admin.run("cert", "unwatch", entry).exits(0);
        assertThat(new Certs(admin.run("cert", "scan", "--json")).findings()).containsExactly("warning untrusted");
    }

    @Test
    void aPortThatIsAwayKeepsItsCertificateWhichGoesOnRunningOut() {
        Instant now = Instant.now();
        CertifiedKey leaf = new InMemoryCa("CA", now.minusSeconds(60), now.plus(Duration.ofDays(900)))
                .issue("away", List.of("127.0.0.1"), now.minusSeconds(60), now.plus(Duration.ofDays(60)));
        try (TlsPort port = new TlsPort(leaf, "TLSv1.3", false)) {
            admin.run("cert", "watch", port.address()).exits(0);
            admin.run("cert", "scan").exits(0);
        }
        admin.clock.advance(Duration.ofDays(55));

        Admin.Result kept = admin.run("cert", "scan", "--last", "--json").exits(3);
        assertThat(kept.err()).contains("This scan is 55 days old");
        assertThat(Certs.findings(new Certs(kept).named("away")))
                .containsExactly("critical expiring", "warning untrusted");

        admin.run("cert", "scan").exits(3);
        admin.clock.advance(Duration.ofDays(6));
        Certs again = new Certs(admin.run("cert", "scan", "--json").exits(3));
        assertThat(again.notChecked()).hasSize(1);
        assertThat(Certs.findings(again.named("away")))
                .containsExactly("critical expired", "warning untrusted", "info not-seen");
    }

    @Test
    void aLockedStoreThatHasChangedIsNotChecked() {
        String export = "openssl pkcs12 -export -in site.pem -inkey site-key.pem -passout pass:secret -out store";
        String password = admin.file("password", "secret").toString();
        openssl.sh(export);
        admin.run("cert", "watch", openssl.path(""), "--password-file", password)
                .exits(2);
        admin.run("cert", "watch", openssl.path("store"), "--password-file", password)
                .exits(0);
        admin.run("cert", "scan").exits(0);

        openssl.sh(export);

        assertThat(new Certs(admin.run("cert", "scan", "--json").exits(3)).notChecked())
                .containsExactly(openssl.path("store"));
    }

    @Test
    void aKeyThatIsPastedWithoutItsMarkersIsNotRepeatedAsAFilesName() {
        for (String command : List.of("ec -in site-key.pem", "genpkey -algorithm ed25519")) {
            String body = openssl.sh("openssl " + command + " 2>/dev/null | grep -v -e -----");

            assertThatThrownBy(() -> admin.workspace().expiries().watch(ScanTarget.pasted(body), List.of()))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageNotContaining(body.substring(0, 30));
        }
    }

    private static List<String> names(Admin.Result scan) {
        return new Certs(scan)
                .all().stream().map(each -> each.path("name").asText()).toList();
    }
}
