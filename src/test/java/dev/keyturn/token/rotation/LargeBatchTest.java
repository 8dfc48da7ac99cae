package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.Secret;
import dev.keyturn.demo.SimulatedCluster;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Simulation;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** More agents than real servers would fit on one machine. */
class LargeBatchTest {
    private static final int AGENTS = Integer.getInteger("agents", 40);

    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    @Test
    @Exhaustive
    void eachAgentEndsWithTheSuccessorOfItsOwnToken() {
        SimulatedCluster cluster = simulation.cluster;
        Map<String, Secret> old = new TreeMap<>();
        for (int i = 0; i < AGENTS; i++) {
            String node = "web-" + i;
            cluster.addPolicy(node, "node \"" + node + "\" { policy = \"write\" }");
            old.put(
                    node,
                    cluster.addToken(
                            Map.of("Description", node, "Policies", List.of(Map.of("Name", node))), Duration.ZERO));
            cluster.addAgent(node, false, old.get(node));
        }
        admin.workspace().clusters().add(simulation.saved(), false);

        Admin.Result done = admin.quietly("token", "rotate", "--agents", "web-*", "--trial", "0s")
                .exits(0);

        assertThat(done.holders()).hasSize(AGENTS).allMatch(holder -> holder.endsWith(" proven"));
        old.forEach((node, secret) -> {
            List<String> now = simulation.admin.accessorsDescribed(node);
            assertThat(now).hasSize(1);
            assertThat(cluster.slot(node, "agent").reveal())
                    .isEqualTo(simulation.admin.secretOf(now.get(0)))
                    .isNotEqualTo(secret.reveal());
        });
    }

    @Test
    void noTokenOfAWaveIsDeletedIfOneOfThemMayNotBe() {
        SimulatedCluster cluster = simulation.cluster;
        List<RawConsul.Token> old = IntStream.range(0, 5)
                .mapToObj(i -> simulation.admin.token("web-" + i, "node \"web-" + i + "\" { policy = \"write\" }"))
                .toList();
        IntStream.range(0, 5)
                .forEach(i ->
                        cluster.addAgent("web-" + i, false, Secret.of(old.get(i).secret())));
        admin.workspace().clusters().add(simulation.saved(), false);
        List<String> deleted = new CopyOnWriteArrayList<>();
        cluster.inject((call, simulated) -> {
            if (call.node().equals("web-3") && call.path().startsWith("agent/token/")) {
                simulation.admin.put(
                        "acl/token/" + old.get(3).accessor(),
                        Map.of(
                                "AccessorID",
                                old.get(3).accessor(),
                                "Description",
                                "web-3",
                                "Policies",
                                List.of(Map.of("Name", "agents"))));
            } else if (call.method().equals("DELETE") && call.path().startsWith("acl/token/")) {
                deleted.add(call.path());
            }
            return simulated.apply(call);
        });

        Admin.Result paused = admin.quietly("token", "rotate", "--agents", "web-*", "--trial", "0s")
                .exits(3);

        assertThat(paused.json().at("/pause/code").asText()).isEqualTo("grants-changed");
        assertThat(deleted).containsExactly("acl/token/" + old.get(0).accessor());
    }
}
