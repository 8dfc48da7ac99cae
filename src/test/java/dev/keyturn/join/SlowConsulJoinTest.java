package dev.keyturn.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node joins while the only server that Keyturn knows is slow to answer. */
@RealServers
class SlowConsulJoinTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    void aServerThatStallsForThreeSecondsFailsNoJoin() {
        try (RealConsul consul =
                new RealConsul().server("s1", "bootstrap = true").ready().joined()) {
            admin.connect(consul);
            admin.importCa(consul);
            String address = "127.0.0.1:" + Ports.next();
            admin.serve(address);
            String id = admin.joinToken(address, "--host", consul.reserve("web"), "--node", "web");
            admin.file("join.sh", admin.run("join-token", "script", id).out());
            long server = consul.pid("s1");

            // The stall is the fault, so nothing could end it sooner.
            new Openssl(admin.path(""))
                    .sh("kill -STOP " + server + "; (sleep 3; kill -CONT " + server + ") & sh join.sh web < " + id);

            assertThat(consul.admin().accessorsDescribed("Agent token for web")).hasSize(1);
        }
    }
}
