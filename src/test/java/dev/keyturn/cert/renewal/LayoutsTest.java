package dev.keyturn.cert.renewal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tls;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real server with a folder of CAs and one file for its certificate and key, and two clients that share a key file. */
@RealServers
@Exhaustive
class LayoutsTest {
    @RegisterExtension
    final Admin admin = new Admin();

    private RealConsul consul;
    private Openssl shell;

    @BeforeEach
    void start() {
        consul = new RealConsul()
                .server("s1", "bootstrap = true\n" + ConsulRelease.verifyIncomingRpc())
                .ready()
                .client("c1", "")
                .client("c2", "")
                .joined();
        shell = new Openssl(consul.file(""));
        shell.make("other", "/CN=Somebody else", null, 900, Openssl.CA);
        consul.restartAfter(
                () -> {
                    shell.sh("""
                    mkdir -p cas/more; cp consul-agent-ca.pem cas/more/cluster.pem; cp other.pem cas
                    sed -i 's|ca_file = "consul-agent-ca.pem"|ca_path = "cas"|' s1.hcl
                    (echo '# from the playbook'; cat s1-key.pem s1.pem) > both.pem; chmod 600 both.pem; rm s1.pem s1-key.pem
                    sed -i 's/s1-key.pem/both.pem/; s/s1.pem/both.pem/' s1-role.hcl
                    chmod 600 dc1-client-consul-0-key.pem
                    for c in c1 c2; do cp dc1-client-consul-0.pem $c.pem; sed -i "s/dc1-client-consul-0.pem/$c.pem/" $c-role.hcl; done
                    """);
                },
                "s1",
                "c1",
                "c2");
        awaitAgents();
        admin.connect(consul);
        admin.importCa(consul);
        admin.run("host", "add", "*", "--local").exits(0);
    }

    @AfterEach
    void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    @Test
    void aRenewalACaRenewalAndARolloverKeepEachLayoutWorking() {
        String both = Io.read(consul.file("both.pem"));
        String sharedKey = Io.read(consul.file("dc1-client-consul-0-key.pem"));
        X509Certificate first = https("s1").leaf();
        X509Certificate client = https("c1").leaf();

        Admin.Result renewed = admin.quietly("cert", "renew", "s1,c1").exits(0);

        assertThat(https("s1").leaf().getPublicKey()).isNotEqualTo(first.getPublicKey());
        assertThat(Io.read(consul.file("both.pem")))
                .startsWith("# from the playbook\n-----BEGIN")
                .containsOnlyOnce("BEGIN CERTIFICATE")
                .containsOnlyOnce("END PRIVATE KEY");
        assertThat(Io.mode(consul.file("both.pem"))).isEqualTo("rw-------");
        assertThat(https("c1").leaf()).isNotEqualTo(client);
        assertThat(consul.file("dc1-client-consul-0-key.pem")).hasContent(sharedKey);
        consul.at("c2").put("agent/reload", "");

        admin.rotation("rollback", renewed.text("id")).exits(0);
        assertThat(consul.file("both.pem")).hasContent(both);
        assertThat(https("c1").leaf()).isEqualTo(client);

        String cluster = Io.read(consul.file("cas/more/cluster.pem"));
        String later = admin.quietly("ca", "renew").exits(0).text("id");
        assertThat(Io.read(consul.file("cas/more/cluster.pem"))).isNotEqualTo(cluster);
        admin.rotation("rollback", later).exits(0);
        assertThat(consul.file("cas/more/cluster.pem")).hasContent(cluster);

        String id = admin.quietly("ca", "rotate").exits(3).text("id");
        String next =
                admin.rotation("resume", id, "--confirm", "clients").exits(0).text("newCaPem");

        assertThat(Io.filesUnder(consul.file("cas")).stream().map(Io::read))
                .containsExactlyInAnyOrder(next, Io.read(consul.file("other.pem")));
        Tls rpc = new Tls(consul.address("s1"), consul.rpcPort, true);
        assertThat(rpc.accepts(
                        consul.caFile(), consul.file("dc1-cli-consul-0.pem"), consul.file("dc1-cli-consul-0-key.pem")))
                .isFalse();
        consul.restartAfter(() -> {}, "s1", "c1", "c2");
        await().atMost(Duration.ofSeconds(60))
                .until(() -> admin.run("cluster", "check").status() == 0);
    }

    private void awaitAgents() {
        Stream.of("s1", "c1", "c2")
                .forEach(name -> await().atMost(Duration.ofSeconds(60))
                        .ignoreExceptions()
                        .until(() -> consul.at(name).call("PUT", "kv/up", name).status() == 200));
    }

    private Tls https(String node) {
        return new Tls(consul.address(node), consul.httpsPort, false);
    }
}
