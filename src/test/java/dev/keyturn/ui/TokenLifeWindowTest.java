package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnMachines;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Repeating;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javafx.scene.control.MenuButton;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The map, the audit and the rest of a token's life in the window, on real Consul. */
@Exhaustive
class TokenLifeWindowTest extends OnMachines {
    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    @Test
    void theMapShowsAProcessWhoseRestartIsTickedAndAStaleSettingThatIsMended() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Path config = machines.write("c1", "etc/patroni.yml", "consul:\n  token: " + old.secret() + "\n");
        machines.startUnit("c1", "patroni", "ExecStart=" + machines.idler("patroni"));
        Path stale = machines.write("c2", "etc/default/backup", "CONSUL_HTTP_TOKEN=" + UUID.randomUUID() + "\n");
        openTokens();
        window.click("Map");
        window.awaitText("The tokens have not been mapped");
        window.screenshot("map-empty");
        window.click("Scan");
        window.fill("#search", "machines");
        window.awaitText("restart@c1:patroni");
        window.screenshot("map");

        window.click("Deliver…");
        window.fill("#token-search", name);
        window.click(name);
        window.screenshot("deliver");
        carryOut("Deliver the token", "deliver");
        assertThat(stale).hasContent("CONSUL_HTTP_TOKEN=" + old.secret());

        window.click("List");
        window.fill("#search", name);
        window.click("Rotate…");
        window.awaitText("a primary fails over");
        window.screenshot("holders-with-process");
        window.click("Show the plan");
        window.awaitText("restart-needed");
        window.screenshot("plan-restart-needed");
        window.click("Back");
        window.click("restart@c1:patroni");
        carryOut("Start the rotation", "restart");
        assertThat(api.exists(old.accessor())).isFalse();
        assertThat(Io.read(config))
                .contains(api.secretOf(api.accessorsDescribed(name).get(0)));
        assertThat(machines.restarts()).containsExactly("c1 patroni");
    }

    @Test
    void aTokenIsCreatedEditedAndNarrowed() {
        String policy =
                api.get("acl/policy/" + api.policy(READ_KEYS)).path("Name").asText();
        Path file = admin.path("app.token");
        openTokens();
        window.click("#create");
        window.fill("#token-create-description", name);
        window.choose("#grant-kind", "Service identity");
        window.fill("#grant-name", "web");
        window.click("#add-grant");
        window.fill("#grant-name", "db");
        window.click("#add-grant");
        window.choose("#kind", "File");
        window.fill("#place", file.toString());
        window.screenshot("create");
        carryOut("Create the token", "create");
        assertThat(api.as(Io.read(file)).get("acl/token/self").findValuesAsText("ServiceName"))
                .containsExactlyInAnyOrder("web", "db");

        window.fill("#search", name);
        chooseTask("Edit…");
        window.fill("#edit-owner", "Team Blue");
        window.screenshot("edit");
        carryOut("Make the changes", "edit");
        window.click("Details");
        window.awaitText("Team Blue");
        window.screenshot("tokens-with-owner");

        chooseTask("Change grants…");
        window.click(".remove-chosen");
        window.screenshot("narrow");
        window.click("Choose the holders");
        window.awaitText("file:" + file);
        carryOut("Start the rotation", "narrow");
        assertThat(api.as(Io.read(file)).get("acl/token/self").findValuesAsText("ServiceName"))
                .hasSize(1);

        window.click("Policies and roles");
        window.fill("#search", policy);
        window.awaitText("No token has it.");
        window.fill("#search", "");
        window.screenshot("policies");
        window.fill("#search", policy);
        window.click("Show…");
        window.awaitText(READ_KEYS);
        window.screenshot("policy");
    }

    @Test
    void anUnusedTokenIsRetiredFromItsFinding() {
        RawConsul.Token unused = api.token(name, READ_KEYS);
        openTokens();
        window.click("Audit");
        window.screenshot("audit-empty");
        window.click("Run the audit");
        window.awaitText("findings, as of");
        window.screenshot("audit");
        window.fill("#search", name);
        window.click("Retire…");
        window.screenshot("retire");
        carryOut("Start the retirement", "retire");
        assertThat(api.exists(unused.accessor())).isFalse();
    }

    @Test
    void aKeyThatAnyoneCanReadIsHiddenFromItsFinding() {
        String key = "kv/open/" + UUID.randomUUID();
        api.put(key, api.token(name, READ_KEYS).secret());
        String anonymous = "acl/token/" + AclToken.ANONYMOUS;
        api.put(
                anonymous,
                Map.of(
                        "Description",
                        "Anonymous Token",
                        "Policies",
                        List.of(Map.of("ID", api.policy("key_prefix \"open/\" { policy = \"read\" }")))));
        try {
            beginRemedy(name, "readable-by-others");
            carryOut("#start", "hide-key");
            await().until(() -> api.as("").call("GET", key, null).status() == 403);
        } finally {
            api.put(anonymous, Map.of("Description", "Anonymous Token"));
        }
    }

    @Test
    void aManagementTokenOfVaultIsRevokedFromItsFinding() {
        RawConsul.Token issued = api.managementToken("Vault deploy token 1767225600000000000");
        beginRemedy(issued.accessor(), "management");
        window.click("Revoke now");
        await().until(() -> !api.exists(issued.accessor()));
    }

    @Test
    void aSecretInArgumentsLeadsToADeliveryThatWaitsForAPerson() {
        RawConsul.Token token = api.token(name, READ_KEYS);
        machines.startBare("c1", Map.of(), "tail", "-f", "/dev/null", "--", "-token=" + token.secret());
        beginRemedy(name, "readable-by-others");
        window.click("Show the plan");
        window.click("#start");
        window.find("Copy secret");
        window.screenshot("once");
        assertThat(window.text()).contains("restart tail on c1").doesNotContain(token.secret());
    }

    private void beginRemedy(String search, String code) {
        openTokens();
        window.click("Audit");
        window.click("Run the audit");
        window.awaitText("findings, as of");
        window.fill("#search", search);
        window.click(".remedy-" + code);
    }

    private void openTokens() {
        window.open(admin.wiring());
        window.click("#tokensTab");
    }

    private void chooseTask(String task) {
        window.awaitText("1 of ");
        MenuButton more = (MenuButton) window.find("#more");
        window.run(() -> more.getItems().stream()
                .filter(item -> task.equals(item.getText()))
                .findFirst()
                .orElseThrow()
                .fire());
    }

    /** Takes the wizard from its first page to the end of its procedure, and closes it. */
    private void carryOut(String start, String screen) {
        window.click("Show the plan");
        window.find(start);
        window.screenshot("plan-" + screen);
        try (Repeating syncing = consul.keepSyncing("s1", "c1", "c2")) {
            window.click(start);
            window.awaitText("It can be rolled back until");
            await().atMost(Duration.ofSeconds(90))
                    .until(() -> admin.run("rotation", "list", "--json")
                            .json()
                            .path("rotations")
                            .valueStream()
                            .allMatch(each -> each.path("state").asText().equals("done")));
        }
        window.screenshot("done-" + screen);
        window.click("Close");
    }
}
