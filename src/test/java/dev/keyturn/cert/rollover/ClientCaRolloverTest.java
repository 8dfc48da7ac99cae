package dev.keyturn.cert.rollover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RealCockroach;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tls;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real node with a CA of its own for clients, to which CockroachDB gives the same name as the nodes' CA. */
@RealServers
class ClientCaRolloverTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    void theClientsCaStaysAndStallsNoStep() {
        try (RealCockroach db = new RealCockroach("a")) {
            db.run("cert", "create-client-ca", "--certs-dir=a", "--ca-key=client-ca.key");
            Stream.of("node", "root")
                    .forEach(user -> db.run("cert", "create-client", user, "--certs-dir=a", "--ca-key=client-ca.key"));
            db.reload("a");
            Path folder = db.folder.resolve("a");
            await().until(() -> Tls.at(db.sql("a"))
                    .accepts(
                            folder.resolve("ca.crt"),
                            folder.resolve("client.root.crt"),
                            folder.resolve("client.root.key")));
            String clients = Io.read(folder.resolve("ca-client.crt"));
            admin.run("cluster", "add", "db", "--cockroach", db.http("a"), "--ca-file", db.file("client/ca.crt"))
                    .exits(0);
            admin.run("ca", "import", "--cert", db.file("client/ca.crt"), "--key", db.file("ca.key"))
                    .exits(0);
            admin.run("host", "add", "n1", "--local").exits(0);

            Admin.Result paused = admin.quietly("ca", "rotate").exits(3);
            assertThat(paused.json().at("/pause/code").asText())
                    .as(paused.err())
                    .isEqualTo("outside-clients");
            Admin.Result done = admin.rotation("resume", paused.text("id"), "--confirm", "clients")
                    .exits(0);

            assertThat(done.holders()).singleElement().asString().endsWith(" proven");
            assertThat(folder.resolve("ca.crt")).hasContent(done.text("newCaPem"));
            assertThat(folder.resolve("ca-client.crt")).hasContent(clients);
            assertThat(db.run("sql", "--certs-dir=a", "--host=" + db.sql("a"), "-e", "SELECT 41 + 1"))
                    .contains("42");
        }
    }
}
