package dev.keyturn.ghost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Monitor;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Repeating;
import dev.keyturn.token.journal.Timeouts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Two monitors that act as consul-esm does, on real agents. */
class EsmTest extends OnSharedConsul {
    private final List<Monitor> monitors = new ArrayList<>();

    @AfterEach
    void stop() {
        monitors.forEach(Monitor::close);
    }

    @Test
    void deletingOnesTokenByHandMakesAGhostAndAfterTheRepairTheOtherHasAllTheWork() {
        RawConsul.Token doomed = api.token(name, Monitor.RULES);
        start(doomed, api.token("the other", Monitor.RULES));
        Monitor first = monitors.get(0);
        List<String> share = first.work(api);
        api.delete("acl/token/" + doomed.accessor());
        await().atMost(Duration.ofSeconds(20))
                .until(() -> consul.at("c1")
                        .get("agent/checks")
                        .findValuesAsText("Status")
                        .equals(List.of("critical")));

        JsonNode ghosts = scan().exits(3).json().path("ghosts");

        assertThat(ghosts.findValuesAsText("serviceId")).containsExactly(first.id());
        assertThat(ghosts.at("/0/kind").asText()).isEqualTo("frozen");
        assertThat(ghosts.at("/0/uncheckedNodes").valueStream().map(JsonNode::asText))
                .hasSize(2)
                .isEqualTo(share);
        for (String action : List.of("quarantine", "remove")) {
            admin.run("ghosts", "repair", first.id(), "--node", "c1", "--action", action, "--yes")
                    .exits(0);
            await().until(() -> monitors.get(1).work(api).equals(Monitor.EXTERNAL_NODES));
        }
        scan().exits(0);
    }

    @Test
    void rotatingWithEveryDefaultRestartsOneAtATimeAndLeavesNoGhost() {
        admin.standInForSystemctl();
        RawConsul.Token old = api.token(name, Monitor.RULES);
        start(old, old);
        admin.run(
                        "host",
                        "add",
                        "c?",
                        "--local",
                        "--config-dir",
                        admin.path("{node}").toString())
                .exits(0);
        assertThat(admin.run("token", "holders", name).out())
                .contains("restart@c1:consul-esm", "proposed", "services@c2", "file@c2:" + admin.path("c2/token"));
        assertThat(admin.rotate(name, "--to", "services@c?", "--to", "file@c?:" + admin.path("{node}/token"))
                        .exits(3)
                        .blockers())
                .containsOnly("restart-needed");
        List<String> before = api.passing("consul-esm");

        try (Repeating syncing = consul.keepSyncing("s1", "c1", "c2");
                Repeating client = new Repeating(
                        Duration.ofMillis(10),
                        () -> assertThat(api.passing("consul-esm")).isNotEmpty())) {
            assertThat(admin.rotateByDefault(name).exits(0).text("watched")).isEqualTo("full");
        }

        assertThat(admin.path("restarts")).hasContent("c1\nc2");

        assertThat(api.exists(old.accessor())).isFalse();
        assertThat(api.passing("consul-esm")).hasSize(2).doesNotContainAnyElementsOf(before);
        awaitSharedWork();
        assertThat(scan().exits(0).json().path("ghosts")).isEmpty();
    }

    @Test
    void anInstanceThatDoesNotComeBackKeepsTheNextFromBeingRestartedEvenOnAResume() {
        RawConsul.Token old = api.token(name, Monitor.RULES);
        start(old, old);
        addLocalHosts("*");
        admin.pace = new Timeouts(
                Admin.QUICK.drain(),
                Admin.QUICK.listening(),
                Admin.QUICK.proof(),
                Duration.ofMillis(600),
                Admin.QUICK.command());
        String second = monitors.get(1).id();
        monitors.get(0).broken = true;

        Admin.Result paused = rotate();
        assertThat(paused.exits(3).json().findValuesAsText("code"))
                .as(paused.err())
                .contains("not-recovered");
        assertThat(admin.rotation("resume", paused.text("id")).exits(3).out()).contains("not-recovered");
        assertThat(api.passing("consul-esm")).containsExactly(second);

        monitors.get(0).broken = false;
        admin.pace = Admin.QUICK;
        admin.rotation("resume", paused.text("id")).exits(0);
        assertThat(api.passing("consul-esm")).hasSize(2).doesNotContain(second);
    }

    @Test
    void movingItsRegistrationIsNotEnoughAndTheTrialProposesTheRestart() {
        RawConsul.Token old = api.token(name, Monitor.RULES);
        start(old, api.token("the other", Monitor.RULES));
        addLocalHosts("*");

        Admin.Result paused = admin.rotate(
                name, "--to", "services@c1", "--trial", "20s", "--accept", "restart-needed,source-unknown");

        assertThat(pauseCode(paused)).isEqualTo("trial-damage");
        assertThat(paused.err()).contains("accepted consul-esm on c1 has this token, and reads it only at its start");
        assertThat(paused.json().at("/pause/missed/0").asText()).isEqualTo("restart@c1:consul-esm");
    }

    @Test
    void anAgentlessInstanceIsAGhostOnceItsSessionHasEnded() {
        String id = "consul-esm:agentless";
        api.put(
                "catalog/register",
                Map.of(
                        "Node",
                        id + ":node",
                        "Address",
                        "127.0.0.1",
                        "Service",
                        Map.of("ID", id, "Service", "consul-esm"),
                        "Check",
                        Map.of(
                                "CheckID",
                                id + ":session-check",
                                "Name",
                                "alive",
                                "ServiceID",
                                id,
                                "Status",
                                "passing",
                                "Type",
                                "session")));
        try {
            api.put("kv/consul-esm/agents/" + id, "{\"Nodes\": [\"ext-1\"], \"Probes\": [\"ext-2\"]}");
            String session = api.put(
                            "session/create",
                            Map.of("Node", id + ":node", "Checks", List.of(), "NodeChecks", List.of()))
                    .path("ID")
                    .asText();
            scan().exits(0);
            api.put("session/destroy/" + session, "");

            JsonNode ghost = scan().exits(3).json().at("/ghosts/0");

            assertThat(ghost.path("kind").asText() + ghost.path("uncheckedNodes"))
                    .isEqualTo("orphan[\"ext-1\",\"ext-2\"]");
            admin.run("ghosts", "repair", id, "--node", ghost.path("node").asText(), "--action", "remove", "--yes")
                    .exits(0);
            assertThat(api.get("catalog/nodes").findValuesAsText("Node")).containsExactly("c1", "c2", "s1");
        } finally {
            api.put("catalog/deregister", Map.of("Node", id + ":node"));
        }
    }

    private void start(RawConsul.Token onC1, RawConsul.Token onC2) {
        monitors.add(new Monitor(consul.at("c1"), admin.path("c1"), onC1.secret()));
        monitors.add(new Monitor(consul.at("c2"), admin.path("c2"), onC2.secret()));
        awaitSharedWork();
    }

    private void awaitSharedWork() {
        await().atMost(Duration.ofSeconds(20))
                .until(() -> monitors.stream()
                        .allMatch(each -> !each.id().isEmpty() && each.work(api).size() == 2));
    }

    private Admin.Result rotate(String... more) {
        String running = admin.path("{node}/running").toString();
        return admin.rotate(
                name,
                Stream.concat(
                                Stream.of(
                                        "--to",
                                        "file@c1,c2:" + admin.path("{node}/token"),
                                        "--to",
                                        "run@c1,c2:rm " + running + "; until [ -e " + running
                                                + " ]; do sleep 0.05; done"),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    private Admin.Result scan() {
        return admin.run("ghosts", "scan", "--settle", "1s", "--json");
    }
}
