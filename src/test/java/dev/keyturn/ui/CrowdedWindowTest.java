package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.demo.SimulatedCall;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Simulation;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The screens with a long description, many blockers and many warnings at once. */
class CrowdedWindowTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final Simulation simulation = new Simulation();

    @RegisterExtension
    @Order(3)
    final WindowDriver window = new WindowDriver();

    @Test
    @Exhaustive
    void everyProblemCanBeReadAndDoubtfulStepsAreAskedAbout() {
        IntStream.rangeClosed(1, 5)
                .forEach(i -> simulation.cluster.addAgent("web-" + i, false, simulation.agentSecret));
        simulation.cluster.inject((call, server) ->
                call.node().startsWith("web-") ? new SimulatedCall.Reply(500, "out of order") : server.apply(call));
        String description = "Billing exporter, owned by the platform team, which reads the catalog each night";
        String accessor =
                simulation.admin.token(description, RealConsul.AGENT_RULES).accessor();
        admin.workspace().clusters().add(simulation.saved(), false);
        window.open(admin.wiring());
        window.click("#tokensTab");
        window.click(description);
        window.click("Details");
        window.awaitText("node_prefix");
        window.screenshot("tokens-long");
        window.click("Rotate…");
        window.click("Tick all");
        window.screenshot("wizard-holders-unchecked");
        window.click("Show the plan");
        window.awaitText("web-5 cannot be reached");
        window.screenshot("wizard-many-blockers");
        window.click("Cancel");
        window.click("#settingsTab");
        window.click("#edit-cluster");
        window.click("Test connection");
        window.awaitText("3 of 8 agents verified");
        window.screenshot("connect-problems");
        window.click("Cancel");

        admin.rotate(accessor, "--to", "manual:CI", "--trial", "200ms").exits(3);
        window.click("#rotationsTab");
        window.click(".confirm-holder");
        window.awaitText("Keyturn has not given the secret out yet.");
        window.screenshot("confirm-holder");
        window.click("#dialog-confirm");
        window.awaitText("things need your attention");
        window.find("#forget");
        window.screenshot("rotations-warnings");
        window.click("#forget");
        window.screenshot("forget");
        window.click("#dialog-confirm");
        window.awaitText("No rotations yet");
        assertThat(simulation.admin.exists(accessor)).isFalse();
        assertThat(admin.workspace().rotations().records().all()).isEmpty();
    }
}
