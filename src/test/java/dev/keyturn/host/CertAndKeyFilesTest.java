package dev.keyturn.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A key that every user can read, of a server that runs as another user than the key's owner. */
class CertAndKeyFilesTest {
    private static final int SERVER = 4321;

    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    void itBecomesTheServersAloneAndSoDoTheKeptKeyAndOneThatIsPutBack() throws IOException {
        Assumptions.assumeTrue(
                System.getProperty("user.name").equals("root") && Files.exists(Path.of("/usr/bin/setpriv")));
        Openssl openssl = new Openssl(admin.path(""));
        Stream.of("node", "next").forEach(name -> openssl.make(name, "/CN=node", null, 5, ""));
        openssl.sh("chmod 644 node-key.pem");
        Process server = new ProcessBuilder("setpriv", "--reuid=" + SERVER, "sleep", "60").start();
        try (Hosts hosts = new Hosts(admin.environment, Duration.ofSeconds(10), null, WriteObserver.logging())) {
            await().until(() ->
                    Io.read(Path.of("/proc/" + server.pid() + "/status")).contains("Uid:\t" + SERVER));
            CertAndKeyFiles files = new CertAndKeyFiles(
                    hosts.open(new HostLogin(null, false)), openssl.path("node.pem"), openssl.path("node-key.pem"));
            files.sendKey(Secret.of(Io.read(admin.path("next-key.pem"))));

            files.install(Files.readAllBytes(admin.path("next.pem")), "kept", () -> "" + server.pid());

            assertThat(admin.path("node-key.pem")).hasSameTextualContentAs(admin.path("next-key.pem"));
            assertThat(openssl.sh("stat -c '%u %a' node-key.pem node-key.pem.kept")
                            .lines())
                    .containsExactly(SERVER + " 600", SERVER + " 600");
            files.putBack();
            assertThat(admin.path("node-key.pem")).hasSameTextualContentAs(admin.path("node-key.pem.kept"));
            assertThat(openssl.sh("stat -c '%u %a' node-key.pem").strip()).isEqualTo(SERVER + " 600");
        } finally {
            server.destroy();
        }
    }
}
