package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Tripwire;
import java.util.stream.Stream;
import javafx.scene.input.Clipboard;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Host access, ghosts and their repairs by clicks alone, on real Consul. */
class ServicesWindowTest extends OnSharedConsul {
    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    @Test
    @Exhaustive
    void aGhostIsFoundQuarantinedRegisteredAgainAndReleased() {
        RawConsul.Token dead = api.token(name, WRITE_SERVICES);
        Stream.of("billing", "checkout", "reports").forEach(service -> register("c1", service, dead.secret()));
        revoke(dead, "c1");
        consul.at("c1").put("agent/check/fail/service:billing?note=connection+refused", "");
        orphan("c1", "checkout");
        RawConsul.Token live = api.token("Billing, " + name, "service \"billing\" { policy = \"write\" }");
        api.token("Payroll, " + name, "service \"payroll\" { policy = \"write\" }");
        window.open(admin.wiring());

        window.click("#settingsTab");
        window.click("#add-host");
        window.awaitText("they seem to run on this workstation");
        window.screenshot("host-suggested");
        window.choose("#local", "Through ssh");
        window.fill("#nodes", "c*");
        window.click("Test access");
        window.awaitText("No ssh destination was given");
        window.choose("#local", "On this workstation");
        window.fill("#dataDir", "/no/such/folder");
        window.click("Test access");
        window.awaitText("It works on 0 of 2 nodes.");
        window.screenshot("host-failed");
        window.fill("#dataDir", consul.file("{node}").toString());
        window.click("Test access");
        window.awaitText("It works on 2 of 2 nodes.");
        window.screenshot("host-tested");
        window.click("Save");
        window.find(".edit-host");
        window.screenshot("settings-hosts");

        window.click("#servicesTab");
        window.screenshot("services-unscanned");
        window.choose("#settle", "Must last 10 seconds");
        window.click("Scan for ghosts");
        window.awaitText("Watching 2 differences");
        window.screenshot("services-scanning");
        window.awaitText("3 ghosts in lab");
        window.awaitText("is critical on the agent (connection refused) but passing in the catalog");
        window.screenshot("services");

        window.click("#quarantine");
        window.find("#carryOut");
        window.screenshot("repair-quarantine");
        assertThat(api.passing("billing")).hasSize(1);
        window.click("#carryOut");
        window.awaitText("Quarantined: no traffic");
        assertThat(api.passing("billing")).isEmpty();

        window.click("#reregister");
        window.fill("#token-search", name);
        window.find("Billing, " + name);
        assertThat(window.text()).doesNotContain("Payroll, " + name);
        window.click("Billing, " + name);
        window.find("#carryOut");
        window.screenshot("repair-reregister");
        window.click("#carryOut");
        window.awaitText("The catalog follows the agent again");
        assertThat(consul.stored("c1").get("service:billing").path("Token").asText())
                .isEqualTo(live.secret());
        window.click("#release");
        window.click("#carryOut");
        window.awaitText("with no quarantine");
        consul.at("c1").put("agent/check/pass/service:billing", "");
        await().until(() -> api.passing("billing").size() == 1);

        window.click("checkout");
        window.click("#remove");
        window.click("Copy as command");
        assertThat(window.onFx(() -> Clipboard.getSystemClipboard().getString()))
                .isEqualTo("keyturn ghosts repair checkout --node c1 --action remove --cluster lab");
        window.click("#carryOut");
        window.awaitText("1 ghost in lab");
        window.screenshot("services-repaired");
        assertThat(api.get("catalog/service/checkout")).isEmpty();
    }

    @Test
    @Exhaustive
    void theWizardFindsTheServicesProposesARestartForEsmAndOffersWhatWasMissed() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        register("c1", "consul-esm", old.secret());
        addLocalHosts("c*");
        admin.writes = new Tripwire("after PUT /v1/acl/token", () -> register("c2", "latecomer", old.secret()));
        window.open(admin.wiring());

        window.click("#tokensTab");
        window.fill("#search", name);
        window.click("Rotate…");
        window.awaitText("restart@c1:consul-esm");
        window.screenshot("wizard-holders-esm");
        window.click(".edit-holder");
        window.choose("#kind", "Command");
        window.fill("#place", "touch " + admin.path("restarted"));
        window.screenshot("wizard-holders-editing");
        window.choose("#trial", "Do not watch");
        window.click("Show the plan");
        window.awaitStep("On c1 that is now service consul-esm with 1 check.");
        window.screenshot("wizard-plan-services");
        window.click("Start the rotation");
        window.awaitText("it is still the token of service latecomer");
        window.screenshot("wizard-missed");
        window.click("Add holder…");
        window.awaitText("services@c2");
        window.screenshot("add-missed");
        window.click("Show the plan");
        window.click("#accept-source-unknown");
        window.click("Go on");
        window.awaitText("Rotated.");

        assertThat(admin.path("restarted")).exists();
        assertThat(Stream.of("c1", "c2")
                        .flatMap(node -> consul.stored(node).values().stream())
                        .map(file -> file.path("Token").asText()))
                .hasSize(4)
                .containsOnly(api.secretOf(api.accessorsDescribed(name).get(0)));
    }

    @Test
    @Exhaustive
    void aGhostIsRepairedByKeyboardAlone() {
        window.byKeyboard = true;
        aGhostIsFoundQuarantinedRegisteredAgainAndReleased();
    }
}
