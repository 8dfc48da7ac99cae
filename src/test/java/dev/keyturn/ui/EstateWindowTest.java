package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.token.inventory.TokenNotes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Batches, a leak, Keyturn's own tokens and colleagues by clicks alone, on real Consul. */
class EstateWindowTest extends OnSharedConsul {
    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    @Test
    @Exhaustive
    void selectedTokensAreRotatedAsOneBatchAndRolledBackAsOne() {
        List<String> nodes = List.of("c1", "c2", "s1");
        Map<String, RawConsul.Token> old = new TreeMap<>();
        for (String node : nodes) {
            old.put(node, consul.agentToken(name + " of " + node, node));
            admin.neverLeak(old.get(node).secret());
            admin.file(node + ".token", old.get(node).secret());
        }
        addLocalHosts("*");
        window.open(admin.wiring());
        window.click("#tokensTab");
        window.fill("#search", name);
        window.click(name + " of c1");
        window.robot.push(KeyCode.SHORTCUT, KeyCode.A);
        window.find("Rotate 3 tokens…");
        window.screenshot("tokens-selected");

        window.click("Rotate 3 tokens…");
        window.fill("#batch-agents", "c1,c2,s1");
        window.fill("#batch-wave", "two");
        window.click("Show the plan");
        window.awaitText("Tokens in a wave takes a whole number");
        window.fill("#batch-wave", "2");
        window.choose("#kind", "File");
        window.fill("#place", admin.path("{node}.token").toString());
        window.click("#add");
        window.choose("#wizard-trial", "Do not watch");
        window.screenshot("batch-form");
        window.click("Show the plan");
        window.awaitText("3 tokens in 2 waves");
        window.screenshot("batch-plan");
        assertThat(api.accessorsDescribed(name + " of c1")).hasSize(1);

        window.click("Start the rotation");
        window.awaitText("of 3 rotated");
        window.screenshot("batch-running");
        window.awaitText("Rotated 3 tokens.");
        for (String node : nodes) {
            List<String> now = api.accessorsDescribed(name + " of " + node);
            assertThat(now).hasSize(1).doesNotContain(old.get(node).accessor());
            assertThat(consul.slot(node, "agent")).isEqualTo(api.secretOf(now.get(0)));
            assertThat(admin.path(node + ".token")).hasContent(api.secretOf(now.get(0)));
        }

        window.click("Close");
        window.click("#rotationsTab");
        window.awaitText("Batch of 3 tokens");
        window.screenshot("batch-done");
        window.click("Details");
        window.awaitText("Rotated. The old token is deleted.");
        window.screenshot("batch-member");
        window.click("#dialog-close");
        window.click("Roll back…");
        window.click("#dialog-confirm");
        window.awaitText("Rolled 3 tokens back.");
        for (String node : nodes) {
            assertThat(api.accessorsDescribed(name + " of " + node))
                    .containsExactly(old.get(node).accessor());
            assertThat(consul.slot(node, "agent")).isEqualTo(old.get(node).secret());
        }
    }

    @Test
    void anAmbiguousAgentTokenIsAskedAboutAndAPausedBatchIsResumed() {
        String rules = "node \"c1\" { policy = \"write\" }\nservice_prefix \"\" { policy = \"read\" }";
        RawConsul.Token used = api.token(name, rules);
        RawConsul.Token spare = api.token("spare " + name, rules);
        consul.setSlot("c1", "agent", used.secret());
        window.open(admin.wiring());
        window.click("#tokensTab");
        window.click("#batch");
        window.fill("#batch-agents", "c1");
        window.choose("#kind", "Command");
        window.fill("#place", "test -e " + admin.path("{node}.ready"));
        window.choose("#wizard-trial", "Do not watch");
        window.click("Show the plan");
        window.awaitText("Which token does c1 have?");
        window.screenshot("batch-question");

        window.choose(".question", used.accessor().substring(0, 8) + "  " + name);
        window.awaitText("1 token in 1 wave");
        window.click("Start the rotation");
        window.find("Resume");
        window.screenshot("batch-paused");
        assertThat(api.works(used.secret())).isTrue();

        admin.file("c1.ready", "");
        window.click("Skip dead nodes…");
        window.screenshot("batch-skip");
        window.click("#dialog-confirm");
        window.awaitText("Rotated 1 token.");
        assertThat(consul.slot("c1", "agent"))
                .isEqualTo(api.secretOf(api.accessorsDescribed(name).get(0)))
                .isNotEqualTo(used.secret());
        assertThat(api.works(spare.secret())).isTrue();
        assertThat(admin.workspace().rotations().records().batches().get(0).skipLimit())
                .isOne();
    }

    @Test
    void aLeakedSecretIsRevokedAndItsHoldersGetASuccessor() {
        RawConsul.Token first = api.token(name, "acl = \"write\"");
        Path file = admin.file("deploy.token", first.secret());
        String leaked = newSecret(admin.rotate(name, "--to", "file:" + file).exits(0));
        admin.neverLeak(leaked);
        api.token("back door " + name, READ_KEYS);
        String planted = "planted/" + first.accessor();
        String wanted = "wanted/" + first.accessor();
        Stream.of(planted, wanted).forEach(key -> api.put("kv/" + key, leaked));
        window.open(admin.wiring());
        window.click("#tokensTab");
        window.click("#leak");
        window.fill("#leak-secret", " " + leaked + "\n");
        window.screenshot("leak-find");
        window.click("#dialog-confirm");
        window.awaitText("Whatever has this token stops working now");
        window.screenshot("leak-confirm");
        assertThat(api.works(leaked)).isTrue();

        window.click("Revoke now");
        window.awaitText("The token is deleted.");
        assertThat(api.accessorsDescribed(name)).isEmpty();
        window.awaitText("back door " + name);
        window.awaitText("which may be the leak");
        window.screenshot("leak-aftermath");
        assertThat(window.text()).doesNotContain(leaked);

        window.click("Issue a new token");
        window.awaitText("The revoked token is still in");
        window.screenshot("leak-open");
        assertThat(window.find("#add-holder").getStyleClass()).contains("accent");
        window.click("Deliver or dismiss…");
        window.click("Show the plan");
        window.awaitText("Tick or dismiss a holder");
        window.click(".dismiss-holder");
        window.click("kv:" + wanted);
        window.screenshot("leak-decide");
        window.click("Show the plan");
        window.awaitText("Leave the key " + planted + " with the old secret");
        window.screenshot("leak-decide-plan");
        window.click("Go on");
        window.awaitText("Revoked, and replaced by a new token");
        window.screenshot("leak-replaced");
        assertThat(file).hasContent(api.secretOf(api.accessorsDescribed(name).get(0)));
        assertThat(List.of(api.value(planted), api.value(wanted))).containsExactly(leaked, Io.read(file));
        assertThat(window.text()).doesNotContain("Roll back…");

        String unknown = UUID.randomUUID().toString();
        window.click("#tokensTab");
        window.click("#leak");
        window.fill("#leak-secret", unknown);
        window.click("#dialog-confirm");
        window.awaitText("Bar this secret?");
        window.screenshot("leak-bar");
        int barred = api.get("kv/keyturn/revoked/?keys").size();
        window.click("Bar it");
        await().until(() -> api.get("kv/keyturn/revoked/?keys").size() == barred + 1);
    }

    @Test
    @Exhaustive
    void theSettingsShowRoutesAdoptAndHandTheClusterOver() {
        api.token(name, READ_KEYS);
        admin.rotate(name, "--to", "run:true").exits(0);
        admin.run("token", "max-age", "1d", name).exits(0);
        api.delete("kv/keyturn/rotations/?recurse");
        String claim = admin.asColleague(() -> {
            admin.connect(consul);
            return admin.rotate(api.token("theirs " + name, READ_KEYS).accessor(), "--to", "manual:app")
                    .exits(3)
                    .text("id");
        });
        admin.clock.advance(Duration.ofDays(2));
        window.open(admin.wiring());
        window.awaitText("1 token past the maximum age in lab");
        window.screenshot("overview-overdue");

        window.click("#rotationsTab");
        window.awaitText("is rotating 1 token");
        window.screenshot("colleague");
        window.click("Clear…");
        window.click("#dialog-confirm");
        await().until(() ->
                api.call("GET", "kv/keyturn/rotations/" + claim, null).status() == 404);

        window.click("#nodesTab");
        window.awaitText("3 nodes in lab. Keyturn can reach 3, read 0 and fix 0.");
        window.screenshot("nodes");
        window.click("Add host access…");
        window.awaitText("they seem to run on this workstation");
        window.click("Save");
        window.awaitText("Keyturn can reach 3, read 3");
        window.click("#settingsTab");

        window.click("Change…");
        window.fill("#maxage", "90d");
        window.screenshot("max-age");
        window.click("#dialog-confirm");
        window.awaitText("Tokens older than");
        assertThat(admin.workspace().tokens().notes().of("lab", TokenNotes.ALL).maxAge())
                .isEqualTo(Duration.ofDays(90));

        window.click("Create them…");
        window.screenshot("adopt");
        window.click("#dialog-confirm");
        window.awaitText("and rotated weekly");
        String first =
                admin.workspace().clusters().saved().choose("lab").token().reveal();
        assertThat(first).isNotEqualTo(own.secret()).matches(api::works);
        window.screenshot("settings-estate");

        window.robot.push(KeyCode.SHORTCUT, KeyCode.L);
        admin.clock.advance(Duration.ofDays(8));
        window.fill("#passphrase", Admin.PASSPHRASE.reveal());
        window.robot.push(KeyCode.ENTER);
        await().atMost(Duration.ofSeconds(60)).until(() -> !api.works(first));
        String minted =
                admin.workspace().clusters().saved().choose("lab").token().reveal();
        assertThat(api.works(minted)).isTrue();

        window.click("#add-store");
        window.awaitText("Keyturn runs the vault program");
        window.screenshot("store");
        window.click("#dialog-confirm");
        window.awaitText("vault kv patch {key} token=-");

        window.click("Export…");
        window.fill("#sharing-file", admin.path("lab.keyturn").toString());
        window.fill("#sharing-password", "for my colleague");
        window.fill("#sharing-again", "for my colleague");
        window.screenshot("export");
        window.click("#dialog-confirm");
        window.click("Import…");
        window.fill("#sharing-file", admin.path("lab.keyturn").toString());
        window.fill("#sharing-password", "for my colleague");
        window.fill("#sharing-name", "copy");
        window.screenshot("import");
        window.click("#dialog-confirm");
        window.awaitText("Client agents see your management token");
        window.screenshot("import-caution");
        window.click("#dialog-close");
        window.awaitText("These came with the import");
        window.screenshot("approve");
        assertThat(admin.workspace().sharing().unreviewed("copy")).containsExactly("true");
        window.click("Approve");
        window.awaitText("Connection to copy");
        window.click("#estate");
        window.screenshot("connect-estate");
        window.click("Cancel");
        assertThat(admin.workspace().sharing().unreviewed("copy")).isEmpty();

        window.choose("#clusterChoice", "lab");
        window.click("#remove-cluster");
        window.click("#delete-tokens");
        window.screenshot("remove-adopted");
        window.click("#dialog-confirm");
        await().atMost(Duration.ofSeconds(60))
                .until(() -> admin.workspace().clusters().names().equals(List.of("copy")));
        assertThat(api.works(minted)).isFalse();
    }

    @Test
    @Exhaustive
    void aLeakedSecretIsRevokedByKeyboardAlone() {
        window.byKeyboard = true;
        aLeakedSecretIsRevokedAndItsHoldersGetASuccessor();
    }
}
