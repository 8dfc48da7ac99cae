package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RealCockroach;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.net.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import javafx.scene.input.Clipboard;
import javafx.stage.WindowEvent;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Signing keys and join tokens by clicks alone, on real servers. */
class JoinWindowTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    private final String address = "127.0.0.1:" + Ports.next();

    @Test
    @RealServers
    @Exhaustive
    void aCockroachNodeIsAdmittedAndFollowedIntoTheCluster() {
        try (RealCockroach db = new RealCockroach("a")) {
            admin.run(
                            "cluster",
                            "add",
                            "db",
                            "--cockroach",
                            db.http("a"),
                            "--ca-file",
                            db.file("client/ca.crt"),
                            "--cookie-file",
                            admin.file("cookie", db.cookie()).toString())
                    .exits(0);
            window.open(admin.wiring());
            window.click("#joinTab");
            window.screenshot("join-empty");
            window.click("New join token…");
            window.awaitText("localhost, 127.0.0.1");
            window.awaitText("127.0.0.1:7443");
            window.fill("#join-form-hosts", "127.0.0.1");
            window.fill("#join-form-address", address);
            window.click("Make the token");
            window.awaitText("Keyturn cannot sign with any valid CA that db trusts");
            window.screenshot("join-form");
            window.click("Import a CA…");
            window.fill("#import-certificate", db.file("client/ca.crt"));
            window.fill("#import-key", db.file("ca.key"));
            window.screenshot("ca-import");
            window.click("Import");
            window.click("Make the token");
            window.awaitText("Listening on " + address);
            window.awaitText("29:5");
            window.fill("#folder", admin.path("b").toString());
            window.screenshot("join-waiting");
            window.click("#copyCommand");
            List<String> pasted = clipboard().lines().toList();
            admin.neverLeak(pasted.get(1));
            assertThat(window.text()).contains("full control of the database").doesNotContain(pasted.get(1));
            assertThat(pasted.get(0)).isEqualTo("keyturn join --token-file - --dir " + admin.path("b") + " <<'TOKEN'");

            admin.file("token", pasted.get(1));
            String start = admin.run(admin.join("token", "b")).exits(0).text("start");
            window.awaitText("Start the node from its folder");
            window.screenshot("join-issued");
            db.startBy("b", start, "--listen-addr=" + db.add("b"));
            window.awaitText("n2 is in the cluster");
            window.screenshot("join-joined");
            assertThat(db.execute("SELECT count(*) FROM crdb_internal.gossip_nodes WHERE is_live"))
                    .contains("\n2");
            await().until(() -> !listens());

            window.click("#revoke");
            window.awaitText("its certificate stays valid");
            window.screenshot("join-revoke-used");
            window.click("#dialog-confirm");
            window.awaitText("Revoking it took nothing back");
        }
    }

    @Test
    @RealServers
    @Exhaustive
    void theListenerRunsOnlyWhileATokenIsOpenAndOutlastsTheLock() throws IOException {
        RealConsul consul = RealConsul.shared();
        admin.connect(consul);
        assertThat(admin.run("join-token", "create", "--json", "--host", "x", "--address", address, "--out", "-")
                        .refusal())
                .isEqualTo("no-authority");
        admin.importCa(consul);
        String late = admin.joinToken(address, "--host", "late.example.com", "--ttl", "3h");
        String locked = admin.joinToken(address, "--host", "locked.example.com");
        String carried = admin.joinToken(address, "--host", "carried.example.com");
        try (ServerSocket taken =
                new ServerSocket(Endpoint.advertised(address).port(), 1, InetAddress.getLoopbackAddress())) {
            window.open(admin.wiring());
            window.click("#joinTab");
            window.awaitText("The node cannot join");
            window.screenshot("join-deaf");
        }
        window.awaitText("Listening on");
        window.click("#script");
        window.find("Copy the script");
        window.screenshot("join-script");
        window.click("Copy the script");
        assertThat(clipboard())
                .isEqualTo(admin.run("join-token", "script", carried).out());

        window.click("#signRequest");
        window.click("Copy");
        new Openssl(admin.path("")).sh(clipboard());
        window.fill("#join-sign-csr", admin.path("request.csr").toString());
        window.fill("#issue-folder", admin.path("carried").toString());
        window.screenshot("join-sign");
        window.click("Sign");
        window.awaitText("Copy all that is in it to /etc/consul.d");
        window.screenshot("join-signed");
        new Openssl(admin.path("")).sh("mv agent-key.pem carried");
        admin.run(admin.join("none", "carried", "--if-needed")).exits(0);
        assertThat(consul.admin().accessorsDescribed("Agent token for carried")).hasSize(1);

        window.run(() -> window.stage().fireEvent(new WindowEvent(window.stage(), WindowEvent.WINDOW_CLOSE_REQUEST)));
        window.awaitText("Closing stops the listener");
        window.click("Cancel");
        window.click("#lock");
        admin.run(admin.join(locked, "locked")).exits(0);
        assertThat(listens()).isTrue();
        admin.clock.advance(Duration.ofHours(4));
        await().until(() -> !listens());
        assertThat(admin.run("join-token", "show", late, "--json").text("state"))
                .isEqualTo("expired");
    }

    @Test
    @Exhaustive
    void aCaIsCreatedIssuesIsBackedUpAndRemoved() {
        window.open(admin.wiring());
        window.click("#authoritiesTab");
        window.click("#signingMode");
        window.awaitText("Keyturn cannot sign yet");
        window.screenshot("signers-empty");
        window.click("Create a CA…");
        window.fill("#create-name", "Orders");
        window.screenshot("ca-create");
        window.click("Create");
        window.click("Issue…");
        window.fill("#issue-user", "app");
        window.click("Issue");
        window.awaitText("Fill in \"Output folder\"");
        window.fill("#issue-folder", admin.path("app").toString());
        window.screenshot("ca-issue");
        window.click("Issue");
        window.click("Back up…");
        window.fill("#backup-file", admin.path("ca.p12").toString());
        window.fill("#import-password", "a long password");
        window.click("Write the backup");
        window.awaitText("The two passwords differ");
        window.screenshot("ca-backup");
        window.fill("#backup-again", "a long password");
        window.click("Write the backup");
        window.awaitText("Wrote the backup");
        window.screenshot("signers");
        new Openssl(admin.path(""))
                .sh(
                        "openssl pkcs12 -in ca.p12 -passin 'pass:a long password' -nokeys -out root.pem; openssl verify -CAfile root.pem app/client.app.crt");

        window.click("Remove…");
        window.click("#dialog-confirm");
        window.awaitText("Keyturn cannot sign yet");
        assertThat(admin.workspace().signers().saved().all()).isEmpty();
    }

    private String clipboard() {
        return window.onFx(() -> Clipboard.getSystemClipboard().getString());
    }

    private boolean listens() {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), Endpoint.advertised(address).port())) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Test
    @RealServers
    @Exhaustive
    void aNodeIsAdmittedByKeyboardAlone() {
        window.byKeyboard = true;
        aCockroachNodeIsAdmittedAndFollowedIntoTheCluster();
    }
}
