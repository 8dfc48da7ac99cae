package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnMachines;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.Tripwire;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Creating, editing, narrowing, delivering and retiring tokens on real Consul, and undoing each. */
class TokenLifeTest extends OnMachines {
    @Test
    void aNewTokenReachesItsHoldersUnseenAndItsRollbackLeavesThemAsTheyWere() {
        String policy = policyNamed(READ_KEYS);
        String settings = "consul {\r\n  token = \"\"\r\n}\r\nvault_token = \"\"\r\n";
        Path config = machines.write("c1", "srv/app.hcl", settings);
        String key = "fresh/" + own.accessor();

        JsonNode token = admin.quietly(
                        "token",
                        "create",
                        "--description",
                        name,
                        "--policy",
                        policy,
                        "--service",
                        "web",
                        "--ttl",
                        "2h",
                        "--to",
                        "file@c1:" + config,
                        "--to",
                        "kv:" + key,
                        "--out",
                        admin.path("new.token").toString())
                .exits(0)
                .json();

        String secret = api.secretOf(token.path("accessor").asText());
        assertThat(token.path("grants").findValuesAsText("name")).containsExactly(policy, "web");
        assertThat(api.read(token.path("accessor").asText()).has("ExpirationTime"))
                .isTrue();
        assertThat(token.path("holders")).hasSize(3);
        assertThat(List.of(Io.read(config), api.value(key), Io.read(admin.path("new.token"))))
                .containsExactly(settings.replaceFirst("\"\"", "\"" + secret + "\""), secret, secret);
        assertThat(Io.mode(admin.path("new.token"))).isEqualTo("rw-------");

        try (Repeating syncing = consul.keepSyncing("s1", "c1", "c2")) {
            admin.rotation("rollback", token.path("id").asText(), "--trial", "300ms")
                    .exits(0);
        }

        assertThat(api.works(secret)).isFalse();
        assertThat(List.of(Io.read(config), Io.read(admin.path("new.token")))).containsExactly(settings, "");
    }

    @Test
    void aCreationThatIsAskedForWronglyMakesNothing() {
        String policy = policyNamed(READ_KEYS);
        Path taken = admin.file("taken", own.secret());
        Function<String, Admin.Result> create = more -> admin.quietly(
                Stream.concat(Stream.of("token", "create", "--description", name), Stream.of(more.split(" ")))
                        .toArray(String[]::new));

        Stream.of(
                        "--to manual:x",
                        "--policy " + policy,
                        "--policy absent --out -",
                        "--service Web --out -",
                        "--policy " + policy + " --ttl 5s --out -",
                        "--policy " + policy + " --out " + taken)
                .forEach(more -> create.apply(more).exits(2));
        assertThat(create.apply("--policy " + policy + " --to file:" + taken)
                        .exits(3)
                        .blockers())
                .containsExactly("file-lacks-secret");
        assertThat(create.apply("--policy " + policy + " --to agent@c1")
                        .exits(3)
                        .blockers())
                .containsExactly("slot-holds-other-token");

        assertThat(api.accessorsDescribed(name)).isEmpty();
        assertThat(taken).hasContent(own.secret());
        Admin.Result shown = create.apply("--node c1 --out -");
        if (consul.isCurrent()) {
            assertThat(api.as(shown.exits(0).text("secret"))
                            .get("acl/token/self")
                            .at("/NodeIdentities/0/NodeName")
                            .asText())
                    .isEqualTo("c1");
            admin.revealed(shown.text("secret"));
        } else {
            assertThat(shown.refusal()).isEqualTo("grant-unsupported");
        }
    }

    @Test
    void aNewTokenTakesOneAgentOverFromASharedOneWhichStays() {
        RawConsul.Token shared = consul.agentToken("shared " + name, "c1", "c2");

        Admin.Result weak = admin.quietly(
                "token",
                "create",
                "--description",
                "weak " + name,
                "--policy",
                policyNamed(READ_KEYS),
                "--to",
                "agent@c1",
                "--replacing",
                shared.accessor());
        assertThat(pauseCode(weak)).isEqualTo("token-lacks-rights");
        admin.rotation("rollback", weak.text("id"), "--trial", "0s").exits(0);
        Admin.Result done = admin.quietly(
                        "token",
                        "create",
                        "--description",
                        name,
                        "--policy",
                        policyNamed(RealConsul.AGENT_RULES),
                        "--to",
                        "agent@c1",
                        "--replacing",
                        shared.accessor())
                .exits(0);

        assertThat(List.of(consul.slot("c1", "agent"), consul.slot("c2", "agent")))
                .containsExactly(api.secretOf(done.text("accessor")), shared.secret());
        assertThat(api.works(shared.secret())).isTrue();
        admin.rotation("rollback", done.text("id"), "--trial", "0s").exits(0);
        assertThat(consul.slot("c1", "agent")).isEqualTo(shared.secret());
        assertThat(api.accessorsDescribed(name)).isEmpty();
    }

    @Test
    void aForgottenHolderGetsThePresentSecretInPlaceOfItsDeadOne() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        String foreign = UUID.randomUUID().toString();
        Admin.Result rotated = admin.rotate(name, "--to", "run:true").exits(0);
        String before = "header " + old.secret() + "\nNOMAD_TOKEN=" + foreign + "\n";
        Path forgotten = machines.write("c1", "srv/forgotten", before);
        machines.startUnit("c1", "app", "ExecStart=" + machines.idler("app") + " " + forgotten);
        consul.setSlot("c2", "default", old.secret());

        assertThat(admin.quietly("token", "deliver", name, "--to", "file@c1:" + forgotten, "--plan")
                        .exits(0)
                        .err())
                .contains("until it is restarted by restart@c1:app");
        Admin.Result done = admin.quietly(
                        "token",
                        "deliver",
                        name,
                        "--to",
                        "file@c1:" + forgotten,
                        "--to",
                        "agent@c2:default",
                        "--to",
                        "restart@c1:app")
                .exits(0);

        assertThat(done.text("kind")).isEqualTo("delivery");
        assertThat(done.holders())
                .containsExactly(
                        "file@c1:" + forgotten + " delivered", "agent@c2:default proven", "restart@c1:app proven");
        assertThat(forgotten).hasContent(before.replace(old.secret(), newSecret(rotated)));
        assertThat(admin.run("token", "show", name, "--json").json().path("holders"))
                .hasSize(4);
        assertThat(admin.quietly("token", "deliver", name, "--to", "file@c1:" + forgotten)
                        .err())
                .contains("has this token already");

        admin.rotation("rollback", done.text("id")).exits(0);

        assertThat(forgotten).hasContent(before);
        assertThat(api.works(newSecret(rotated))).isTrue();
        assertThat(api.works(old.secret())).isFalse();
        assertThat(admin.run("token", "show", name, "--json").json().path("holders"))
                .hasSize(1);
    }

    @Test
    void anEditChangesOnlyWhatItNamesAndTheOwnerPassesToTheSuccessor() {
        RawConsul.Token token = api.token(Map.of(
                "Description",
                name,
                "ExpirationTTL",
                "3h",
                "ServiceIdentities",
                List.of(Map.of("ServiceName", "web", "Datacenters", List.of("dc1")))));
        Supplier<JsonNode> rest =
                () -> ((ObjectNode) api.read(token.accessor())).remove(List.of("Description", "Hash", "ModifyIndex"));
        JsonNode before = rest.get();
        Path file = admin.file("app.token", token.secret());
        assertThat(admin.quietly("token", "edit", name, "--add-holder", "file:" + admin.file("other", "x"))
                        .exits(3)
                        .blockers())
                .containsExactly("holder-lacks-secret");
        admin.quietly("token", "edit", name, "--remove-holder", "manual:none").exits(2);
        admin.quietly("token", "edit", name, "--remove-grant", "service identity web")
                .exits(2);

        String id = admin.quietly(
                        "token",
                        "edit",
                        name,
                        "--description",
                        "new " + name,
                        "--owner",
                        "Team Blue",
                        "--add-holder",
                        "file:" + file)
                .exits(0)
                .text("id");

        assertThat(api.accessorsDescribed("new " + name)).containsExactly(token.accessor());
        assertThat(rest.get()).isEqualTo(before);
        admin.rotation("rollback", id).exits(0);
        JsonNode undone = admin.run("token", "show", name, "--json").exits(0).json();
        assertThat(undone.path("owner").isNull() && undone.path("holders").isEmpty())
                .isTrue();

        String again = admin.quietly("token", "edit", name, "--owner", "Team Blue", "--add-holder", "file:" + file)
                .exits(0)
                .text("id");
        Admin.Result rotated = admin.rotate(name).exits(0);

        assertThat(file).hasContent(newSecret(rotated));
        assertThat(admin.run("token", "show", name, "--json").text("owner")).isEqualTo("Team Blue");
        assertThat(admin.rotation("rollback", again).refusal()).isEqualTo("rollback-impossible");
    }

    @Test
    void aRotationNarrowsTheGrantsAndItsRollbackBringsTheOldOnesBack() {
        RawConsul.Token old = api.managementToken(name);
        String policy = policyNamed(READ_KEYS);
        Path file = admin.file("app.token", old.secret());

        Admin.Result done = admin.rotate(name, "--to", "file:" + file, "--policy", policy, "--trial", "300ms")
                .exits(0);

        assertThat(done.err()).contains("It loses: global-management. It gains: " + policy + ".");
        assertThat(api.as(Io.read(file)).get("acl/token/self").path("Policies").findValuesAsText("Name"))
                .containsExactly(policy);
        admin.rotation("rollback", done.text("id"), "--trial", "0s").exits(0);
        assertThat(api.as(Io.read(file)).get("acl/token/self").path("Policies").findValuesAsText("Name"))
                .containsExactly("global-management");
        assertThat(admin.rotate(own.accessor(), "--policy", policy).exits(3).blockers())
                .containsExactly("own-token");
    }

    @Test
    void grantsThatARegistrationCannotDoWithPauseBeforeAnyDelivery() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        register("c1", "web", old.secret());
        Path file = admin.file("app.token", old.secret());

        Admin.Result paused = admin.rotate(name, "--also", "file:" + file, "--service", "db");

        assertThat(pauseCode(paused)).isEqualTo("token-lacks-rights");
        assertThat(paused.err()).contains("service:write on web, which services@c1 needs", "keyturn rotation rollback");
        assertThat(file).hasContent(old.secret());
        admin.rotation("rollback", paused.text("id")).exits(0);
        assertThat(admin.rotate(name, "--service", "web").exits(0).holders()).contains("services@c1 proven");
    }

    @Test
    void aHolderThatIsDeniedWithTheNarrowerTokenStopsTheTrial() {
        RawConsul.Token old = api.token(name, "key_prefix \"\" { policy = \"write\" }");
        Path file = admin.file("app.token", old.secret());
        try (Repeating client = new Repeating(
                Duration.ofMillis(100), () -> consul.at("c1").as(Io.read(file)).call("PUT", "kv/heartbeat", "1"))) {
            Admin.Result paused =
                    admin.rotateByDefault(name, "--to", "file:" + file, "--policy", policyNamed(READ_KEYS));

            assertThat(pauseCode(paused)).isEqualTo("requests-denied");
            assertThat(paused.err()).contains("refused PUT /v1/kv/heartbeat");
            assertThat(api.works(old.secret())).isTrue();
            admin.rotation("rollback", paused.text("id"), "--trial", "0s").exits(0);
        }
        assertThat(file).hasContent(old.secret());
    }

    @Test
    void unusedTokensAreRetiredTogetherAndComeBackWithTheirSecrets() {
        List<RawConsul.Token> tokens = List.of(api.token(name, READ_KEYS), api.token("other " + name, READ_KEYS));

        Admin.Result done = admin.quietly("token", "retire", name, "other " + name, "--trial", "200ms")
                .exits(0);

        assertThat(done.text("kind")).isEqualTo("retirement");
        assertThat(tokens).noneMatch(token -> api.works(token.secret()));
        assertThat(api.accessorsDescribed(name)).isEmpty();
        admin.rotation("rollback", done.text("id")).exits(0);
        assertThat(tokens).allMatch(token -> api.secretOf(token.accessor()).equals(token.secret()));
    }

    @Test
    void aTokenThatIsSeenInUseIsNotRetiredAndOneThatIsHeardInUseComesBack() {
        RawConsul.Token token = api.token(name, READ_KEYS);
        Path file = machines.write("c1", "etc/default/app", token.secret());
        assertThat(admin.quietly("token", "retire", name).exits(3).blockers()).containsExactly("holder-uncovered");
        assertThat(admin.quietly("token", "retire", own.accessor()).exits(3).blockers())
                .containsExactly("own-token");
        Io.write(file, "");
        admin.writes = new Tripwire(
                "after DELETE", () -> consul.at("c2").as(token.secret()).call("GET", "kv/unseen", null));

        Admin.Result paused = admin.quietly("token", "retire", name);

        assertThat(pauseCode(paused)).isEqualTo("trial-damage");
        assertThat(paused.err()).contains("roll back to keep it").doesNotContain("--to HOLDER");
        assertThat(api.works(token.secret())).isTrue();
        admin.rotation("resume", paused.text("id"), "--to", "run:true").exits(2);
        assertThat(admin.rotation("rollback", paused.text("id")).exits(0).text("state"))
                .isEqualTo("rolled-back");
        assertThat(api.accessorsDescribed(name)).containsExactly(token.accessor());
    }

    @Test
    void aRetirementThatIsKilledOnTrialIsRestoredByTheNextCommand() {
        RawConsul.Token token = api.token(name, READ_KEYS);
        admin.writes = Crash.at("after DELETE");
        assertThatThrownBy(() -> admin.quietly("token", "retire", name)).isInstanceOf(Crash.class);
        assertThat(api.works(token.secret())).isFalse();
        admin.writes = WriteObserver.logging();

        admin.quietly("token", "edit", own.accessor(), "--owner", "me").exits(0);

        assertThat(api.works(token.secret())).isTrue();
    }

    @Test
    void policiesAndRolesAreListedWithTheTokensThatHaveThem() {
        String policy = policyNamed(READ_KEYS);
        String role = "role-" + policy;
        api.put("acl/role", Map.of("Name", role, "Policies", List.of(Map.of("Name", policy))));
        RawConsul.Token direct = api.token(Map.of("Policies", List.of(Map.of("Name", policy))));
        RawConsul.Token indirect = api.token(Map.of("Roles", List.of(Map.of("Name", role))));

        JsonNode listed =
                named(admin.run("policy", "list", "--json").exits(0).json().path("policies"), policy);

        assertThat(listed.path("rules").asText()).isEqualTo(READ_KEYS);
        assertThat(listed.path("tokens").findValuesAsText("accessor"))
                .containsExactly(direct.accessor(), indirect.accessor());
        assertThat(named(admin.run("role", "list", "--json").exits(0).json().path("roles"), role)
                        .findValuesAsText("accessor"))
                .containsExactly(indirect.accessor());
    }

    private static JsonNode named(JsonNode all, String wanted) {
        return all.valueStream()
                .filter(each -> each.path("name").asText().equals(wanted))
                .findFirst()
                .orElseThrow();
    }

    private String policyNamed(String rules) {
        return api.get("acl/policy/" + api.policy(rules)).path("Name").asText();
    }
}
