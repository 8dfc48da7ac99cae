package dev.keyturn.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tls;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The schedules of certificates and of the gossip key, on real Consul. */
@RealServers
@Exhaustive
class NodeSchedulesTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    void eachIsReplacedOnceAndANodeThatNobodyHasSeenIsNotRenewed() {
        String gossip = "encrypt = \"bGFiIGdvc3NpcCBrZXkgb2YgMzIgY2hhcmFjdGVycy4=\"\n";
        try (RealConsul consul = new RealConsul()
                .server("s1", "bootstrap = true\n" + gossip)
                .ready()
                .joined()) {
            admin.connect(consul);
            admin.importCa(consul);
            admin.run("host", "add", "*", "--local").exits(0);
            admin.quietly("schedule", "add", "certificates", "--certificates", "--every", "2d")
                    .exits(0);
            admin.quietly("schedule", "add", "gossip", "--gossip", "--every", "30d")
                    .exits(0);
            Supplier<Object> served = () -> new Tls(consul.address("s1"), consul.rpcPort, true).leaf();
            Supplier<String> keys =
                    () -> consul.admin().get("operator/keyring").at("/0/Keys").toString();
            Object certificate = served.get();
            String key = keys.get();
            assertThat(pass()).containsExactly("not-due", "done");
            assertThat(keys.get()).isNotEqualTo(key);
            assertThat(pass()).containsExactly("not-due", "not-due");
            consul.client(
                            "c1",
                            "encrypt = \""
                                    + consul.admin()
                                            .get("operator/keyring")
                                            .at("/0/Keys")
                                            .fieldNames()
                                            .next() + "\"\n")
                    .joined();
            admin.clock.advance(Duration.ofDays(2));
            assertThat(pass()).containsExactly("blocked", "not-due");
            assertThat(served.get()).isEqualTo(certificate);
            admin.clock.advance(Duration.ofDays(-2));
            admin.quietly("schedule", "add", "certificates", "--certificates", "--every", "1s")
                    .exits(0);
            admin.clock.advance(Duration.ofSeconds(2));
            assertThat(pass()).containsExactly("done", "not-due");
            assertThat(served.get()).isNotEqualTo(certificate);
            assertThat(admin.run("report", "--json").json().path("changes").findValuesAsText("kind"))
                    .contains("gossip", "renewal");
        }
    }

    private List<String> pass() {
        return admin.run("schedule", "run", "--json")
                .json()
                .path("jobs")
                .valueStream()
                .map(job -> job.path("state").asText())
                .toList();
    }
}
