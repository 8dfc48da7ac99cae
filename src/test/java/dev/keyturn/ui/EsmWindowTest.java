package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Machines;
import dev.keyturn.lab.Monitor;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealEsm;
import dev.keyturn.lab.Repeating;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two instances of real consul-esm, rotated by an administrator who only presses the primary button. */
@EnabledIfSystemProperty(named = RealEsm.PROPERTY, matches = ".+")
class EsmWindowTest extends OnSharedConsul {
    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    @Test
    void bothAreRestartedInTurnAndEveryExternalNodeIsStillChecked() throws IOException {
        RawConsul.Token old = api.token(name, RealEsm.RULES);
        ServerSocket external = new ServerSocket(0, 4096, InetAddress.getLoopbackAddress());
        Monitor.EXTERNAL_NODES.forEach(node -> register(node, external.getLocalPort()));

        try (external;
                Machines machines = Machines.of(admin, consul, "s1", "c1", "c2");
                Repeating syncing = consul.keepSyncing("s1", "c1", "c2")) {
            Stream.of("c1", "c2").forEach(node -> RealEsm.start(consul, machines, node, old.secret()));
            await().until(() -> api.passing("consul-esm").size() == 2 && externalChecks("passing") == 4);
            List<String> before = api.passing("consul-esm");
            window.open(admin.wiring());
            window.click("#tokensTab");
            window.fill("#search", name);
            window.click("Rotate…");
            window.awaitText("services@c1");
            window.screenshot("wizard-holders-esm");
            window.click("Show the plan");
            window.awaitStep("Restart consul-esm on c1, then c2");
            window.screenshot("wizard-plan-esm");

            try (Repeating client = new Repeating(
                    Duration.ofMillis(20),
                    () -> assertThat(api.passing("consul-esm")).isNotEmpty())) {
                window.click("Start the rotation");
                await().atMost(Duration.ofMinutes(3))
                        .until(() -> admin.workspace().rotations().records().all().stream()
                                .anyMatch(each -> each.isFinished() || each.pause() != null));
                assertThat(admin.workspace().rotations().records().all().get(0).pause())
                        .isNull();
                window.awaitText("Rotated. The old token is deleted.");
            }

            window.screenshot("wizard-done-esm");
            assertThat(admin.workspace().rotations().records().all().get(0).isFullyChecked())
                    .isTrue();
            assertThat(api.exists(old.accessor())).isFalse();
            assertThat(machines.restarts()).containsExactly("c1 consul-esm", "c2 consul-esm");
            assertThat(api.passing("consul-esm")).hasSize(2).doesNotContainAnyElementsOf(before);
            assertThat(List.of(machines.log("c1", "consul-esm"), machines.log("c2", "consul-esm")))
                    .noneMatch(log -> log.contains("ACL not found"));
            assertThat(admin.run("ghosts", "scan", "--settle", "3s", "--json")
                            .exits(0)
                            .json()
                            .path("ghosts"))
                    .isEmpty();
            external.close();
            await().until(() -> externalChecks("critical") == 4);
        } finally {
            Monitor.EXTERNAL_NODES.forEach(node -> api.put("catalog/deregister", Map.of("Node", node)));
            api.delete("kv/consul-esm/?recurse");
        }
    }

    private void register(String node, int port) {
        api.put(
                "catalog/register",
                Map.of(
                        "Node",
                        node,
                        "Address",
                        "127.0.0.1",
                        "NodeMeta",
                        Map.of("external-node", "true"),
                        "Check",
                        Map.of(
                                "CheckID",
                                "port",
                                "Name",
                                "port",
                                "Status",
                                "warning",
                                "Definition",
                                Map.of("TCP", "127.0.0.1:" + port, "Interval", "1s", "Timeout", "1s"))));
    }

    private long externalChecks(String status) {
        return api.get("health/state/" + status).findValuesAsText("Node").stream()
                .filter(Monitor.EXTERNAL_NODES::contains)
                .count();
    }
}
