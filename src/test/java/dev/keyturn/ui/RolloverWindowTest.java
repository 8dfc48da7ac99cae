package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.RealCockroach;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tls;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A renewal and a rollover by clicks alone, on a real node. */
@RealServers
@Exhaustive
class RolloverWindowTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    @Test
    void anExpiringCertificateIsRenewedFromItsDetailsAndTheCaIsRolledOverAndBack() {
        try (RealCockroach db = new RealCockroach("a")) {
            Tls port = Tls.at(db.sql("a"));
            db.issue("a", "ca.key", "--lifetime=72h");
            db.reload("a");
            await().until(port::served, Tls.read(db.folder.resolve("a/node.crt"))::equals);
            admin.run("cluster", "add", "db", "--cockroach", db.http("a"), "--ca-file", db.file("client/ca.crt"))
                    .exits(0);
            admin.run("ca", "import", "--cert", db.file("client/ca.crt"), "--key", db.file("ca.key"))
                    .exits(0);
            window.open(admin.wiring());

            window.click("Show remedy");
            window.screenshot("renew-details");
            window.click("Renew…");
            window.fill("#cert-hosts", "db.example.com");
            window.screenshot("renew-options");
            window.click("#next");
            window.awaitText("Keyturn has no host access to n1");
            window.click(".remedy-add-host-access");
            window.awaitText("they seem to run on this workstation");
            window.click("Save");
            window.awaitText("for localhost, 127.0.0.1, db.example.com");
            window.screenshot("renew-plan");
            window.click("#start");
            window.awaitText("Renewed.");
            window.screenshot("renew-done");
            X509Certificate renewed = port.leaf();
            assertThat(renewed.getNotAfter()).isAfter(Instant.now().plus(Duration.ofDays(360)));
            window.click("#close");
            window.awaitText("Nothing in what was checked");

            window.click("#nodesTab");
            window.awaitText("1 node in db. Keyturn can reach 1, read 1");
            window.screenshot("nodes-cockroach");
            window.click("#authoritiesTab");
            window.screenshot("rollover-start");
            window.click("#rollOver");
            window.screenshot("rollover-options");
            window.click("#next");
            window.awaitText("Remove 'Cockroach CA' from every CA file");
            window.screenshot("rollover-plan");
            window.click("#start");
            window.awaitText("Give every outside client");
            window.click("#close");
            window.click("#review");
            window.click("#client-files");
            window.fill("#cert-files-folder", admin.path("client").toString());
            window.fill("#cert-files-reissue", db.file("client/client.root.crt"));
            window.screenshot("rollover-clients");
            window.click("Write");
            window.awaitText("Wrote ca.crt");
            window.screenshot("rollover-paused");
            window.click("Clients are ready…");
            window.click("They are ready");
            window.awaitText("The old CA is removed");
            window.screenshot("rollover-done");
            assertThat(Tls.read(db.folder.resolve("a/ca.crt")))
                    .hasSize(1)
                    .doesNotContainAnyElementsOf(Tls.read(db.folder.resolve("client/ca.crt")));
            assertThat(db.run(
                            "sql",
                            "--certs-dir=" + admin.path("client"),
                            "--host=" + db.sql("a"),
                            "-e",
                            "SELECT 41 + 1"))
                    .contains("42");

            db.kill("a");
            window.click("#roll-back");
            window.click("#dialog-confirm");
            window.click("Change and resume…");
            window.awaitText("A node that is left out keeps the files that it has");
            window.screenshot("rollover-amend");
            db.startBy("a", "cockroach start --certs-dir=a", "--listen-addr=" + db.sql("a"), "--join=" + db.sql("a"));
            db.awaitMember("a");
            window.click("#dialog-confirm");
            window.click("Clients are ready…");
            window.click("They are ready");
            window.awaitText("Rolled back.");
            assertThat(port.leaf()).isEqualTo(renewed);
        }
    }

    @Test
    void theSameIsDoneByKeyboardAlone() {
        window.byKeyboard = true;
        anExpiringCertificateIsRenewedFromItsDetailsAndTheCaIsRolledOverAndBack();
    }
}
