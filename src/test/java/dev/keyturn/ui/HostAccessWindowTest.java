package dev.keyturn.ui;

import static org.awaitility.Awaitility.await;

import dev.keyturn.base.file.InputFiles;
import dev.keyturn.host.Hosts;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Simulation;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javafx.scene.control.TextField;
import javafx.scene.control.TitledPane;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The window says where host access does not work, and leads to the rule at fault. */
class HostAccessWindowTest {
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
    void theChecklistAndABlockerBothOpenTheRuleThatFails() {
        admin.environment.put(Hosts.SEARCH_ROOT, admin.path("root").toString());
        Io.get(() -> Files.createDirectories(admin.path("root/etc/consul.d")));
        simulation.connect(admin);
        admin.run(
                        "host",
                        "add",
                        "c1",
                        "--local",
                        "--data-dir",
                        simulation.file("c1").toString())
                .exits(0);
        admin.run(
                "host",
                "add",
                "c2",
                "--local",
                "--data-dir",
                admin.path("missing").toString());
        window.open(admin.wiring());

        window.awaitText("Host access does not work on c2.");
        window.screenshot("overview-unreached");
        window.click("Change the host access…");
        await().until(() -> ((TextField) window.find("#nodes")).getText().equals("c2"));
        window.click("Cancel");

        TokenTask task = TokenTask.of(TokenTask.Action.DELIVER, null, Holder.services("c2"));
        String accessor = simulation
                .admin
                .token("web", "service \"web\" { policy = \"write\" }")
                .accessor();
        ListedToken token = admin.workspace().tokens().list("simulated").choose(accessor);
        window.run(() -> window.desk().navigation().begin(task, List.of(token)));
        window.click("Show the plan");
        window.click(".remedy-host-access");
        await().until(() -> ((TextField) window.find("#nodes")).getText().equals("c2"));
        window.fill("#dataDir", simulation.file("c2").toString());
        window.click("Save");
        await().until(() -> !window.text().contains("data-dir-unusable"));
        window.click("Cancel");
        window.click("#overviewTab");
        await().until(() -> window.text().contains("Done\nReach the nodes"));
    }

    @Test
    void aBastionIsPickedFromTheSshConfiguration() {
        admin.environment.put(Hosts.SEARCH_ROOT, admin.path("root").toString());
        Path config = Path.of(Hosts.searchRoot(admin.environment) + InputFiles.path("~/.ssh/config"));
        Io.get(() -> Files.createDirectories(config.getParent()));
        Io.write(config, "Host jump web-*\n  User root\n");
        simulation.connect(admin);
        window.open(admin.wiring());
        window.find("#tokensTab");
        window.run(() -> window.desk().navigation().editCluster());
        window.run(() -> window.stage()
                .getScene()
                .getRoot()
                .lookupAll(".titled-pane")
                .forEach(pane -> ((TitledPane) pane).setExpanded(true)));

        window.click("#known-hosts");
        window.pick("jump");

        await().until(() -> ((TextField) window.find("#via")).getText().equals("jump"));
    }
}
