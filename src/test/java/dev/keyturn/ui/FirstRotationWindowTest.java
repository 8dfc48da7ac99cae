package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.keyturn.base.file.InputFiles;
import dev.keyturn.host.Hosts;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Machines;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.SkippingTicker;
import dev.keyturn.lab.Sshd;
import dev.keyturn.net.FanOut;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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

    @RegisterExtension
    @Order(0)
    final Sshd sshd = new Sshd();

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

        window.awaitText("Keyturn can create tokens of its own for lab");
        window.screenshot("adopt-offer");
        window.click("Create them…");
        window.awaitText("Create Keyturn's own tokens on lab?");
        window.click("Cancel");
        window.click("#tokensTab");
        window.find("#tokenTable");
        window.fill("#search", old.accessor());
        window.click("Details");
        window.awaitText("node_prefix \"\" { policy = \"write\" }");
        window.click("Rotate…");
        window.awaitText("agent@c2");
        window.choose("#trial", "Watch for 10 seconds");
        window.click("Show the plan");
        window.click(".add-possible");
        await().until(() -> window.holdersMarked("Planned").size() == 3);
        window.awaitStep("Set the agent token of c1, c2, s1");
        assertThat(consul.admin().accessorsDescribed("Agent token for the lab")).containsExactly(old.accessor());
        window.click("Start the rotation");
        window.awaitText("Rotated. The old token is deleted.");

        window.screenshot("wizard-done-real");
        assertThat(window.holdersMarked("Proven")).hasSize(3);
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

    @Test
    @Exhaustive
    void aFirstRotationWithHostAccessTakesAtMostTenClicksAndOnlyThePassphraseAndANameAreTyped() {
        assumeTrue(Sshd.ROOT, "the suggested host access uses sudo, which only root is sure to have");
        try (RealConsul consul = new RealConsul()
                        .server("s1", "bootstrap = true")
                        .ready()
                        .client("c1", "")
                        .joined();
                Machines machines = new Machines(admin, "s1", "c1");
                Repeating syncing = consul.keepSyncing("s1", "c1")) {
            Stream.of("s1", "c1").forEach(node -> machines.show(node, consul.pid(node)));
            RawConsul.Token old = consul.admin().token("web", "key_prefix \"web/\" { policy = \"read\" }");
            Path file = machines.write("c1", "etc/default/web", "CONSUL_HTTP_TOKEN=" + old.secret() + "\n");
            admin.environment.remove("KEYTURN_PASSPHRASE_FILE");
            admin.environment.putAll(sshd.environment());
            admin.environment.putAll(Map.of(
                    "CONSUL_HTTP_ADDR",
                    consul.url("s1"),
                    "CONSUL_CACERT",
                    consul.caFile().toString(),
                    "CONSUL_HTTP_TOKEN",
                    consul.admin().managementToken("the administrator's").secret()));
            Path config = Path.of(Hosts.searchRoot(admin.environment) + InputFiles.path("~/.ssh/config"));
            Io.get(() -> Files.createDirectories(config.getParent()));
            Io.write(config, "Host s1 c?\n  User root\n");
            window.open(admin.wiring());

            window.find("#passphrase");
            window.robot.write(Admin.PASSPHRASE.reveal()).push(KeyCode.TAB).write(Admin.PASSPHRASE.reveal());
            window.click("Get started");
            window.click("#connect");
            window.awaitText("Filled in from the environment.");
            window.robot.write("lab");
            window.click("Save");
            window.awaitText("Map the tokens");
            window.screenshot("overview-checklist");
            window.click("Add host access…");
            window.awaitText("Your ssh configuration knows every node by its name.");
            window.screenshot("host-from-ssh");
            window.click("Save");
            window.click("#tokensTab");
            window.click("web");
            window.click("Rotate…");
            window.click("Show the plan");
            window.click("Start the rotation");
            window.awaitText("Rotated. The old token is deleted.");

            assertThat(window.find("#verdict").getStyleClass()).contains("tone-success");
            assertThat(window.clicks).isLessThanOrEqualTo(10);
            assertThat(sshd.logins()).isPositive();
            assertThat(consul.admin().exists(old.accessor())).isFalse();
            assertThat(file)
                    .hasContent("CONSUL_HTTP_TOKEN="
                            + consul.admin()
                                    .secretOf(consul.admin()
                                            .accessorsDescribed("web")
                                            .get(0)));
        }
    }
}
