package dev.keyturn.cert.rollover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.WriteObserver;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tls;
import dev.keyturn.store.Preferences;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real server with host access, and a real client without, whose port lists no CA. */
@RealServers
class RolloverByHandTest {
    @RegisterExtension
    final Admin admin = new Admin();

    private final RealConsul consul = new RealConsul();

    @AfterEach
    void stop() {
        consul.close();
    }

    @Test
    @Exhaustive
    void eachExportStandsUntilItIsInstalledAndARollbackWithdrawsIt() {
        Io.write(consul.file("c1-ca.pem"), Io.read(consul.caFile()));
        consul.server("s1", "bootstrap = true\n" + ConsulRelease.verifyIncomingRpc())
                .ready()
                .client("c1", ConsulRelease.caFile("c1-ca.pem"))
                .joined();
        admin.connect(consul);
        admin.importCa(consul);
        admin.run("host", "add", "s1", "--local").exits(0);
        String[] rotate = {"ca", "rotate", "--out", admin.path("out").toString()};

        String withdrawn = admin.quietly(rotate).exits(3).text("id");
        assertThat(admin.path("out/step-2/c1/dc1-client-consul-0-key.pem")).exists();
        admin.rotation("rollback", withdrawn).exits(3);
        assertThat(Io.snapshot(admin.path("out/step-2/c1")))
                .containsOnlyKeys("consul-agent-ca.pem", "dc1-client-consul-0.pem");
        install("undo-2");
        admin.rotation("resume", withdrawn).exits(3);
        install("undo-5");
        admin.rotation("resume", withdrawn).exits(0);

        String id = admin.quietly(rotate).exits(3).text("id");
        assertItStaysWithItsCluster(id);
        install("step-2");
        admin.rotation("resume", id).exits(3);
        Map<String, String> exported = Io.snapshot(admin.path("out/step-3/c1"));
        assertThat(admin.rotation("resume", id).exits(3).holders())
                .anyMatch(holder -> holder.matches("file@c1.* pending"));
        assertThat(Io.snapshot(admin.path("out/step-3/c1")))
                .isEqualTo(exported)
                .containsKey("dc1-client-consul-0-key.pem");
        install("step-3");
        assertThat(admin.rotation("resume", id)
                        .exits(3)
                        .json()
                        .at("/pause/code")
                        .asText())
                .isEqualTo("outside-clients");
        assertThat(admin.path("out/step-3/c1/dc1-client-consul-0-key.pem")).doesNotExist();

        // What was added to a certificate meanwhile survives the last step, and a rollback.
        admin.quietly("cert", "renew", "s1", "--add-host", "later.example.com").exits(0);
        admin.rotation("resume", id, "--confirm", "clients").exits(3);
        install("step-5");
        Admin.Result done = admin.rotation("resume", id).exits(0);

        assertThat(done.holders()).hasSize(2).allMatch(holder -> holder.endsWith(" proven"));
        assertThat(Io.read(consul.file("c1-ca.pem"))).isEqualTo(done.text("newCaPem"));
        admin.rotation("rollback", id).exits(3);
        install("undo-2");
        admin.rotation("resume", id).exits(3);
        admin.rotation("resume", id, "--confirm", "clients").exits(3);
        X509Certificate back = new Tls(consul.address("s1"), consul.rpcPort, true).leaf();
        assertThat(back.getIssuerX500Principal().getName()).contains("Consul Agent CA");
        assertThat(Io.get(back::getSubjectAlternativeNames)).contains(List.of(2, "later.example.com"));
    }

    @Test
    void aNodeThatNoHandshakeVouchesForIsNamedAndTheResultIsNotClean() {
        consul.server(
                        "s1",
                        "bootstrap = true\n" + RealConsul.CONNECT + ConsulRelease.verifyIncomingRpc()
                                + "auto_encrypt { allow_tls = true }")
                .ready()
                .autoEncryptClient("a1")
                .joined();
        admin.connect(consul);
        admin.importCa(consul);
        admin.run("host", "add", "*", "--local").exits(0);
        String id = admin.quietly("ca", "rotate").exits(3).text("id");

        Admin.Result done = admin.rotation("resume", id, "--confirm", "clients").exits(3);

        assertThat(done.text("state")).isEqualTo("done");
        assertThat(done.json().path("errors").findValuesAsText("source")).containsExactly("a1");
        assertThat(Io.read(consul.caFile())).isEqualTo(done.text("newCaPem"));
    }

    private void assertItStaysWithItsCluster(String id) {
        RealConsul other = RealConsul.shared();
        Path token = admin.file(
                "other.token",
                other.admin().managementToken("another cluster's").secret());
        Path bothCas = admin.file("both.pem", Io.read(other.caFile()) + Io.read(consul.caFile()));
        assertThat(admin.quietly(
                                "cluster",
                                "update",
                                "--consul",
                                other.url("s1"),
                                "--ca-file",
                                bothCas.toString(),
                                "--token-file",
                                token.toString())
                        .refusal())
                .isEqualTo("other-cluster");

        // As when its address has come to lead elsewhere.
        Preferences preferences =
                Preferences.open(admin.state(), Admin.PASSPHRASE, Admin.CHEAP, WriteObserver.logging());
        ConsulSection before = preferences.get(ConsulSection.SECTION);
        ConsulSection moved = admin.asColleague(() -> {
            admin.connect(other);
            return admin.workspace().clusters().saved();
        });
        SavedConsul elsewhere = moved.choose("lab").withTls(Io.read(bothCas), null);
        preferences.update(draft -> draft.change(ConsulSection.SECTION, all -> all.with(elsewhere)));
        assertThat(admin.rotation("resume", id).refusal()).isEqualTo("other-cluster");
        assertThat(admin.rotation("rollback", id).refusal()).isEqualTo("other-cluster");
        assertThat(preferences.get(ConsulSection.SECTION).choose("lab")).isEqualTo(elsewhere);
        preferences.update(draft -> draft.change(ConsulSection.SECTION, all -> before));
    }

    private void install(String step) {
        Io.snapshot(admin.path("out/" + step + "/c1"))
                .forEach((name, content) ->
                        Io.write(consul.file(name.equals("consul-agent-ca.pem") ? "c1-ca.pem" : name), content));
        Io.get(() -> new ProcessBuilder("kill", "-HUP", Long.toString(consul.pid("c1")))
                .start()
                .waitFor());
        await().pollDelay(Duration.ZERO)
                .until(
                        new Tls(consul.address("c1"), consul.httpsPort, false)::served,
                        Tls.read(consul.file("dc1-client-consul-0.pem"))::equals);
    }
}
