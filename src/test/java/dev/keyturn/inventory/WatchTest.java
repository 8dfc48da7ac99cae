package dev.keyturn.inventory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.Secret;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import java.nio.file.Path;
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

    private static List<String> names(Admin.Result scan) {
        return new Certs(scan)
                .all().stream().map(each -> each.path("name").asText()).toList();
    }
}
