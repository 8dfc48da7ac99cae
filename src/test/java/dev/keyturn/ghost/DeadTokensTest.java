package dev.keyturn.ghost;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Simulation;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DeadTokensTest {
    private static final int SERVICES_ON_EACH = 3;

    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    @Test
    void aScanAsksAboutManyDeadTokensAtOnce() {
        simulation.connect(admin);
        admin.run("host", "add", "*", "--local").exits(0);
        List<String> dead = new CopyOnWriteArrayList<>();
        for (String node : List.of("c1", "c2")) {
            for (int i = 0; i < SERVICES_ON_EACH; i++) {
                RawConsul.Token token = simulation.admin.token("app", "service_prefix \"\" { policy = \"write\" }");
                simulation.at(node).as(token.secret()).register("app-" + i);
                simulation.cluster.syncAll();
                simulation.admin.delete("acl/token/" + token.accessor());
                dead.add(token.secret());
            }
        }
        CountDownLatch asked = new CountDownLatch(dead.size());
        List<Boolean> metTheOthers = new CopyOnWriteArrayList<>();
        simulation.cluster.inject((call, server) -> {
            if (call.path().equals("acl/token/self") && dead.remove(call.token())) {
                asked.countDown();
                metTheOthers.add(Io.get(() -> asked.await(5, TimeUnit.SECONDS)));
            }
            return server.apply(call);
        });

        Admin.Result scan = admin.run("ghosts", "scan", "--settle", "0s", "--json");

        assertThat(scan.exits(3).json().path("ghosts")).hasSize(2 * SERVICES_ON_EACH);
        assertThat(metTheOthers).hasSize(2 * SERVICES_ON_EACH).containsOnly(true);
    }
}
