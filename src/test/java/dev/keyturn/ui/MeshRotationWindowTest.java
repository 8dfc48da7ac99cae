package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Repeating;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The main job, with the holders that the window finds by itself, on a node of a real service mesh. */
class MeshRotationWindowTest extends OnSharedConsul {
    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    @Test
    @Exhaustive
    void aTokenOfAnAgentAServiceAndItsSidecarIsRotatedAndRolledBackWhileAClientIsNeverRefused() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES + "node \"c1\" { policy = \"write\" }");
        Stream.of("agent", "default").forEach(slot -> consul.setSlot("c1", slot, old.secret()));
        Map<String, String> listening = Map.of("TCP", consul.address("c1") + ":" + consul.httpsPort, "Interval", "1s");
        consul.at("c1")
                .as(old.secret())
                .put(
                        "agent/service/register",
                        Map.of(
                                "Name",
                                "web",
                                "Port",
                                80,
                                "Check",
                                listening,
                                "Connect",
                                Map.of("SidecarService", Map.of("Checks", List.of(listening)))));
        await().until(() ->
                api.passing("web").size() + api.passing("web-sidecar-proxy").size() == 2);
        addLocalHosts("*");
        RawConsul client = consul.at("c1").as("");
        AtomicInteger answered = new AtomicInteger();

        window.open(admin.wiring());
        window.click("#tokensTab");
        window.fill("#search", name);
        window.click("Rotate…");
        window.awaitText("services@c1");
        window.choose("#trial", "Watch for 10 seconds");
        window.click("Show the plan");
        window.awaitStep("service web with 1 check, sidecar web-sidecar-proxy with 1 check");
        window.screenshot("wizard-plan-mesh");

        try (Repeating asking = new Repeating(Duration.ofMillis(50), () -> {
            assertThat(client.passing("web")).containsExactly("web");
            assertThat(client.get("health/connect/web?passing")).hasSize(1);
            assertThat(client.get("agent/connect/ca/leaf/web").path("Service").asText())
                    .isEqualTo("web");
            assertThat(consul.answersDns("c1")).isTrue();
            answered.incrementAndGet();
        })) {
            window.click("Start the rotation");
            window.awaitText("Rotated. The old token is deleted.");
            window.screenshot("wizard-done-mesh");
            assertEveryHolderIsProvenToHave(
                    api.secretOf(api.accessorsDescribed(name).get(0)));
            assertThat(api.exists(old.accessor())).isFalse();
            int duringRotation = answered.get();

            window.click("Roll back…");
            window.click("#dialog-confirm");
            window.awaitText("Rolled back. The new token is deleted");
            assertEveryHolderIsProvenToHave(old.secret());
            assertThat(api.accessorsDescribed(name)).containsExactly(old.accessor());
            assertThat(List.of(duringRotation, answered.get() - duringRotation)).allMatch(count -> count > 10);
        }
    }

    private void assertEveryHolderIsProvenToHave(String secret) {
        assertThat(window.holdersMarked("Proven")).hasSize(3);
        assertThat(window.text()).contains("agent@c1", "agent@c1:default", "services@c1");
        assertThat(List.of(consul.slot("c1", "agent"), consul.slot("c1", "default")))
                .containsOnly(secret);
        assertThat(consul.stored("c1").values())
                .extracting(file -> file.path("Token").asText())
                .hasSize(4)
                .containsOnly(secret);
    }

    @Test
    @Exhaustive
    void theSameIsDoneByKeyboardAlone() {
        window.byKeyboard = true;
        aTokenOfAnAgentAServiceAndItsSidecarIsRotatedAndRolledBackWhileAClientIsNeverRefused();
    }
}
