package dev.keyturn.ui;

import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Machines;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The audit's remedy in the window, on a cluster whose default policy allows whatever no rule denies. */
@RealServers
@Exhaustive
class DefaultAllowWindowTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    @Test
    void theAnonymousTokenIsMadeReadOnlyFromItsFinding() {
        try (RealConsul consul = new RealConsul()
                .server("s1", "bootstrap = true\nacl { default_policy = \"allow\" }")
                .ready()
                .joined()) {
            admin.connect(consul);
            try (Machines machines = Machines.of(admin, consul, "s1")) {
                RawConsul anyone = consul.admin().as("");
                anyone.put("kv/open", "before");
                window.open(admin.wiring());
                window.click("#tokensTab");
                window.click("Audit");
                window.click("Run the audit");
                window.click(".remedy-anonymous-can-write");
                window.click("Show the plan");
                window.find(".plan-summary");
                window.screenshot("plan-read-only");
                window.click("#start");
                window.awaitText("Done.");

                await().until(() -> anyone.call("PUT", "kv/open", "before").status() == 403);
            }
        }
    }
}
