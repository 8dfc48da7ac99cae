package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.SkippingTicker;
import dev.keyturn.net.FanOut;
import java.util.List;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The main job, by clicks alone, on real Consul. */
@RealServers
class FirstRotationWindowTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    @Test
    void fromFirstStartToAFinishedRotationAndBack() {
        RealConsul consul = RealConsul.shared();
        RawConsul.Token old = consul.agentToken("Agent token for the lab", "s1", "c1", "c2");
        String management =
                consul.admin().managementToken("Keyturn in the window").secret();
        admin.neverLeak(old.secret());
        admin.neverLeak(management);
        admin.environment.remove("KEYTURN_PASSPHRASE_FILE");
        admin.ticker = new SkippingTicker();
        window.open(admin.wiring());

        window.screenshot("first-start");
        window.fill("#passphrase", "short");
        window.click("#repeated");
        window.awaitText("could guess a passphrase this short");
        window.screenshot("first-start-short");
        window.fill("#passphrase", Admin.PASSPHRASE.reveal());
        window.fill("#repeated", Admin.PASSPHRASE.reveal());
        window.click("Get started");
        window.find("#connect");
        window.screenshot("no-cluster");
        window.click("#connect");
        window.screenshot("connect-empty");

        window.robot.write("lab");
        window.fill("#addresses", consul.address("s1") + ":" + consul.httpsPort + "/ui/");
        window.fill("#token", "  " + management + "\r\n");
        window.click("Test connection");
        window.awaitText("comes from an unknown CA");
        window.screenshot("connect-failed");
        window.fill("#caFile", consul.caFile().toString());
        window.click("Test connection");
        window.awaitText("3 of 3 agents verified");
        window.screenshot("connect-tested");
        window.robot.push(KeyCode.ENTER);

        window.awaitText("Keyturn can mint tokens of its own for lab");
        window.screenshot("adopt-offer");
        window.click("Adopt…");
        window.awaitText("Mint Keyturn's own tokens on lab?");
        window.click("Cancel");
        window.click("#tokensTab");
        window.find("#tokenTable");
        window.fill("#search", old.accessor());
        window.awaitText("node_prefix \"\" { policy = \"write\" }");
        window.click("Rotate…");
        window.awaitText("agent@c2");
        window.click("Tick all");
        window.choose("#trial", "Watch for 10 seconds");
        window.click("Show the plan");
        window.awaitText("Set the agent token of c1, c2, s1");
        assertThat(consul.admin().accessorsDescribed("Agent token for the lab")).containsExactly(old.accessor());
        window.click("Start the rotation");
        window.awaitText("Rotated. The old token is deleted.");

        window.screenshot("wizard-done-real");
        assertThat(window.text().lines().filter("Proven"::equals)).hasSize(3);
        assertThat(consul.admin().exists(old.accessor())).isFalse();
        List<String> successors = consul.admin().accessorsDescribed("Agent token for the lab");
        assertThat(successors).hasSize(1);
        String secret = consul.admin().secretOf(successors.get(0));
        admin.neverLeak(secret);
        assertThat(window.text()).doesNotContain(secret, old.secret(), management);
        for (String node : List.of("s1", "c1", "c2")) {
            assertThat(consul.slot(node, "agent")).isEqualTo(secret);
        }
        // Only an agent whose token works can put its own catalog entry right again.
        FanOut.forEach(List.of("s1", "c1", "c2"), consul::awaitSync);
        assertThat(consul.admin().markers()).isEmpty();

        window.click("Roll back…");
        window.click("#dialog-confirm");
        window.awaitText("Rolled back. The new token is deleted");
        assertThat(consul.admin().accessorsDescribed("Agent token for the lab")).containsExactly(old.accessor());
        assertThat(consul.slot("c2", "agent")).isEqualTo(old.secret());
    }
}
