package dev.keyturn.net.tls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Simulation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Exhaustive
class SystemTrustTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    @Test
    void withNoCaFileTheSystemsBundleCountsAndNotJavasOwnList() {
        String[] add = {
            "cluster",
            "add",
            "lab",
            "--json",
            "--consul",
            simulation.cluster.endpoint("s1").toString(),
            "--token-file",
            admin.file("token", simulation.cluster.management().reveal()).toString()
        };
        assertThat(admin.run(add).refusal()).isEqualTo("unknown-ca");
        admin.environment.put(
                "SSL_CERT_FILE",
                admin.file("bundle.pem", simulation.saved().caPem()).toString());
        assertThat(admin.finish(admin.spawn(add)).exits(0).text("datacenter")).isEqualTo("dc1");
    }
}
