package dev.keyturn.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tls;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One of three real servers dies, and another takes its name. */
@RealServers
@Exhaustive
class ServerJoinTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    void aDeadServerIsReplacedByTokenAndVotes() {
        String gossip = "encrypt = \"bGFiIGdvc3NpcCBrZXkgb2YgMzIgY2hhcmFjdGVycy4=\"\n";
        try (RealConsul consul = RealConsul.threeServers(gossip + ConsulRelease.verifyIncomingRpc())) {
            String address = "127.0.0.1:" + Ports.next();
            admin.connect(consul);
            admin.importCa(consul);
            admin.serve(address);
            String host = consul.reserve("next");
            String[] create = {
                "join-token",
                "create",
                "--address",
                address,
                "--host",
                host,
                "--node",
                "s3",
                "--out",
                admin.path("refused").toString(),
                "--server"
            };
            assertThat(admin.quietly(create).refusal()).isEqualTo("node-exists");
            consul.kill("s3");

            // The others have yet to notice, so the keyring cannot be read.
            String client = admin.joinToken(address, "--host", consul.reserve("web"), "--node", "web");
            admin.run(admin.join(client, "web", "--timeout", "2m")).exits(0);
            String id = admin.joinToken(address, "--host", host, "--node", "s3", "--server");
            admin.run(admin.join(id, "s3")).exits(0);

            Admin.Result issued = admin.run("join-token", "show", id, "--json").exits(0);
            assertThat(issued.text("kind") + " " + issued.text("stage")).isEqualTo("consul-server issued");
            assertThat(issued.json().path("warnings").toString()).contains("opens the whole cluster");
            assertThat(consul.validate(admin.path("s3/00-keyturn.json")))
                    .contains("valid")
                    .doesNotContain("deprecated");
            consul.startFrom("next", admin.path("s3"));
            await().atMost(Duration.ofSeconds(90))
                    .until(() -> admin.run("join-token", "show", id, "--json")
                            .text("stage")
                            .equals("joined"));
            assertThat(consul.voters()).containsExactlyInAnyOrder("s1", "s2", "s3");
            assertThat(new Tls(host, consul.rpcPort, true)
                            .accepts(consul.caFile(), consul.file("s1.pem"), consul.file("s1-key.pem")))
                    .isTrue();
            assertThat(new Tls(host, consul.rpcPort, true)
                            .accepts(
                                    consul.caFile(),
                                    Path.of(new Openssl(admin.path(""))
                                            .make("stranger", "/CN=x", null, 1, "extendedKeyUsage=clientAuth")),
                                    admin.path("stranger-key.pem")))
                    .isFalse();
            admin.run(admin.join("none", "s3", "--if-needed")).exits(0);

            consul.kill("s2");
            await().atMost(Duration.ofSeconds(60))
                    .ignoreExceptions()
                    .until(() -> consul.at("next")
                                    .call("PUT", "kv/quorum", "two of three")
                                    .status()
                            == 200);
        }
    }
}
