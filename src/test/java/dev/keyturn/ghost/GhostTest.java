package dev.keyturn.ghost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.Cancellation;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.Tripwire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Ghosts made by deleting a token by hand, and their repairs, on real agents. */
class GhostTest extends OnSharedConsul {
    @Test
    void eachKindIsFoundWithItsEvidenceAndALatentOneOnlyWithHostAccess() {
        RawConsul.Token dead = api.token(name, WRITE_SERVICES);
        Stream.of("frozen", "orphan", "hidden", "latent").forEach(service -> register("c1", service, dead.secret()));
        register("c1", "healthy", own.secret());
        revoke(dead, "c1");
        consul.at("c1").put("agent/check/fail/service:frozen?note=disk+full", "");
        orphan("c1", "orphan");
        api.put("catalog/deregister", Map.of("Node", "c1", "ServiceID", "hidden"));

        Admin.Result scan = scan().exits(3);

        assertThat(ghosts(scan)).containsExactly("c1 frozen frozen", "c1 hidden hidden", "c1 orphan orphan");
        assertThat(scan.json().at("/ghosts/0/evidence").asText())
                .isEqualTo(
                        "Check service:frozen is critical on the agent (disk full) but passing in the catalog. It stayed so for 1s.");
        assertThat(scan.json().findValuesAsText("getsTraffic")).containsExactly("true", "false", "true");
        assertThat(scan.json().path("errors")).isEmpty();

        addLocalHosts("*");
        assertThat(ghosts(scan())).contains("c1 latent latent").hasSize(4);
        assertThat(admin.run("ghosts", "scan", "--settle", "0s").out())
                .contains(
                        "The token that registered service latent with 1 check no longer exists.",
                        "keyturn ghosts repair orphan --node c1 --action remove");
    }

    @Test
    void aTokenThatHasLostItsRightMakesALatentGhostToo() {
        RawConsul.Token token = api.token(name, WRITE_SERVICES);
        register("c1", "web", token.secret());
        api.put("acl/token/" + token.accessor(), Map.of("Policies", List.of(Map.of("ID", api.policy(READ_KEYS)))));
        addLocalHosts("c1");

        assertThat(scan().json().at("/ghosts/0/evidence").asText()).contains("lacks service:write on web");
    }

    @Test
    void aFrozenServiceWhoseCheckFlapsIsFoundAlthoughItOftenAgrees() {
        RawConsul.Token dead = api.token(name, WRITE_SERVICES);
        register("c1", "web", dead.secret());
        revoke(dead, "c1");
        consul.at("c1").put("agent/check/fail/service:web", "");
        List<String> verbs = List.of("pass", "fail", "pass");
        AtomicInteger looks = new AtomicInteger();

        GhostReport report = admin.workspace()
                .ghosts()
                .scan(
                        "lab",
                        Duration.ofSeconds(2),
                        progress -> consul.at("c1")
                                .put(
                                        "agent/check/" + verbs.get(Math.min(2, looks.getAndIncrement()))
                                                + "/service:web",
                                        ""),
                        Cancellation.never());

        assertThat(report.ghosts())
                .singleElement()
                .satisfies(
                        ghost -> assertThat(ghost.evidence()).last().asString().contains("the catalog never followed"));
    }

    @Test
    @Exhaustive
    void aBusyHealthyClusterGivesNoGhost() {
        addLocalHosts("*");
        RawConsul c1 = consul.at("c1");
        IntStream.range(0, 5).forEach(i -> register("c1", "flapping-" + i, own.secret()));
        Random random = new Random(4);
        AtomicInteger jobs = new AtomicInteger();
        AtomicInteger suspected = new AtomicInteger();

        try (Repeating flapping = new Repeating(
                        Duration.ofMillis(1),
                        () -> c1.put(
                                "agent/check/" + (random.nextBoolean() ? "pass" : "fail") + "/service:flapping-"
                                        + random.nextInt(5),
                                ""));
                Repeating churning = new Repeating(Duration.ofMillis(5), () -> {
                    // Each job has a token of its own, which goes just after its service.
                    String job = "job-" + jobs.incrementAndGet() % 3;
                    RawConsul.Token token = api.token(Map.of("ServiceIdentities", List.of(Map.of("ServiceName", job))));
                    consul.at("c2").as(token.secret()).register(job);
                    consul.at("c2").put("agent/service/deregister/" + job, "");
                    await().pollDelay(Duration.ZERO)
                            .until(() -> api.get("catalog/service/" + job).isEmpty());
                    api.delete("acl/token/" + token.accessor());
                })) {
            // It goes on until several scans have met a difference, since only those can go wrong.
            await().atMost(Duration.ofSeconds(90)).pollInSameThread().until(() -> {
                GhostReport report = admin.workspace()
                        .ghosts()
                        .scan(
                                "lab",
                                Duration.ofSeconds(5),
                                progress -> suspected.incrementAndGet(),
                                Cancellation.never());
                assertThat(report.ghosts()).isEmpty();
                assertThat(report.unchecked()).isEmpty();
                return suspected.get() >= 10;
            });
        }
    }

    @Test
    void anUnreachableAgentAndMissingRightsAreNeverACleanResult() {
        scan().exits(0);
        admin.run("cluster", "update", "--agent-address", "c2=:1").exits(0);
        assertThat(scan().exits(3).json().path("errors").findValuesAsText("source"))
                .containsExactly("c2");

        String blind = api.token(
                        name,
                        "acl = \"write\"\nagent_prefix \"\" { policy = \"read\" }\nnode_prefix \"\" { policy = \"read\" }")
                .secret();
        admin.run(
                        "cluster",
                        "update",
                        "--token-file",
                        admin.file("blind", blind).toString())
                .exits(0);
        assertThat(scan().exits(3).err()).contains("not checked: catalog", "lacks service:read");
    }

    @Test
    void aQuarantineStopsTrafficWithATokenOfItsOwnUntilItIsReleased() {
        frozen("web");
        int tokens = api.get("acl/tokens").size();
        assertThat(repair("web", "quarantine", "--plan").exits(0).text("state")).isEqualTo("planned");
        admin.run("ghosts", "repair", "web", "--node", "c1", "--action", "quarantine")
                .exits(2);
        assertThat(api.passing("web")).hasSize(1);

        repair("web", "quarantine").exits(0);
        repair("web", "quarantine").exits(0);

        assertThat(api.passing("web")).isEmpty();
        assertThat(api.get("acl/tokens")).hasSize(tokens + 1);
        assertThat(consul.stored("c1").toString()).doesNotContain(own.secret());
        assertThat(scan().json().at("/ghosts/0/quarantined").asBoolean()).isTrue();
        assertThat(repair("web", "reregister", "--token", "Keyturn's quarantine of web on c1")
                        .exits(2)
                        .err())
                .contains("would leave a ghost again");

        repair("web", "release").exits(0);
        assertThat(api.passing("web")).hasSize(1);
        assertThat(api.get("acl/tokens")).hasSize(tokens);
        assertThat(admin.workspace().activity())
                .extracting(Activity.Entry::action)
                .startsWith("repair-done", "repair-started");
    }

    @Test
    void aQuarantineAndSomebodyElsesMaintenanceOutlastEachOther() {
        register("c1", "web", own.secret());
        consul.at("c1").put("agent/service/maintenance/web?enable=true&reason=upgrade", "");
        assertThat(repair("web", "release").exits(1).json().at("/error/code").asText())
                .isEqualTo("not-quarantined");

        repair("web", "quarantine").exits(0);
        repair("web", "release").exits(0);
        assertThat(api.get("health/state/critical").findValuesAsText("Notes")).containsExactly("upgrade");

        repair("web", "quarantine").exits(0);
        consul.at("c1").put("agent/service/maintenance/web?enable=false", "");
        consul.forceSync("c1");
        await().until(() ->
                api.get("health/state/critical").findValuesAsText("CheckID").equals(List.of("keyturn-quarantine:web")));
        repair("web", "release").exits(0);
        assertThat(api.passing("web")).hasSize(1);
    }

    @Test
    void aReleaseGoesAheadIfTheAgentHasUndonePartOfTheQuarantineSinceThePreview() {
        register("c1", "web", own.secret());
        repair("web", "quarantine").exits(0);
        Repair release =
                admin.workspace().ghosts().preview("lab", new Repair.Request("c1", "web", Repair.Action.RELEASE, null));
        consul.forceSync("c1");
        await().until(() ->
                api.get("health/checks/web").findValuesAsText("Status").contains("passing"));

        admin.workspace().ghosts().repair(release, outage -> {});

        assertThat(api.passing("web")).hasSize(1);
    }

    @Test
    void aQuarantineHoldsWhenTheAgentDropsTheService() {
        frozen("web");
        repair("web", "quarantine").exits(0);

        orphan("c1", "web");

        // An old agent takes the quarantine's own check away, since that one's token works.
        await().until(() -> api.get("health/checks/web").size() == (consul.isCurrent() ? 2 : 1));
        assertThat(api.passing("web")).isEmpty();
        assertThat(admin.run("ghosts", "repair", "web", "--node", "C1", "--action", "remove", "--yes")
                        .exits(0)
                        .out())
                .contains("Neither the agent nor the catalog");
    }

    @Test
    void aNodesCheckNeverTurnsCriticalWhileItIsRegisteredAgainOrRemoved() {
        RawConsul.Token dead = api.token(name, "node \"c1\" { policy = \"write\" }");
        consul.at("c1")
                .as(dead.secret())
                .put(
                        "agent/check/register",
                        Map.of("Name", "port", "TCP", consul.address("c1") + ":" + consul.httpsPort, "Interval", "1s"));
        await().until(() -> api.get("health/node/c1").findValuesAsText("Status").equals(List.of("passing", "passing")));
        // A session ends the moment that one of its checks is critical in the catalog, however briefly.
        String session = api.put("session/create", Map.of("Node", "c1", "Checks", List.of("port")))
                .path("ID")
                .asText();
        revoke(dead, "c1");
        addLocalHosts("c1");

        repair(
                        "check:port",
                        "reregister",
                        "--token",
                        api.token("live", "node \"c1\" { policy = \"write\" }").accessor())
                .exits(0);
        assertThat(api.get("session/info/" + session)).hasSize(1);

        List<String> seen = new CopyOnWriteArrayList<>();
        admin.writes = new Tripwire(
                "before PUT /v1/agent/check/deregister",
                () -> seen.addAll(consul.at("c1").get("agent/checks").findValuesAsText("Status")));
        repair("check:port", "remove").exits(0);
        assertThat(seen).containsExactly("passing");
    }

    @Test
    void aPartThatAWorkingTokenRegisteredStaysThatTokens() {
        RawConsul.Token dead = api.token(name, WRITE_SERVICES);
        RawConsul.Token owner = api.token("owner", WRITE_SERVICES);
        register("c1", "web", owner.secret());
        consul.at("c1")
                .as(dead.secret())
                .put("agent/check/register", Map.of("Name", "extra", "ServiceID", "web", "TTL", "10m"));
        revoke(dead, "c1");
        addLocalHosts("c1");
        RawConsul.Token live = api.token("live", WRITE_SERVICES);

        repair("web", "reregister", "--token", live.accessor()).exits(0);

        assertThat(Stream.of("web", "service:web", "extra")
                        .map(id -> consul.stored("c1").get(id).path("Token").asText()))
                .containsExactly(owner.secret(), owner.secret(), live.secret());
    }

    @Test
    void aServiceFromAConfigurationFileIsFoundByItsPortOrItsDefaultTokenAndTheFileIsNamed() {
        try (RealConsul lab = new RealConsul().server("s1", "bootstrap = true").ready()) {
            RawConsul.Token fallback = lab.admin().token("default", WRITE_SERVICES);
            String settings = "acl { tokens { default = \"" + fallback.secret()
                    + "\" } }\nservice { name = \"web\", port = 1003 }";
            lab.client("c1", settings).joined();
            await().until(() -> lab.admin().passing("web").size() == 1);
            admin.run("cluster", "remove", "lab", "--yes").exits(0);
            admin.connect(lab);
            addLocalHosts("*");
            scan().exits(0);
            lab.admin().delete("acl/token/" + fallback.accessor());

            await().untilAsserted(() -> assertThat(ghosts(scan())).containsExactly("c1 web latent"));
            assertThat(repair(
                                    "web",
                                    "reregister",
                                    "--token",
                                    lab.admin().token("live", WRITE_SERVICES).accessor())
                            .exits(1)
                            .err())
                    .contains("comes from", "c1-own.hcl");

            Io.write(lab.file("c1-own.hcl"), settings.replace("1003", "2003"));
            lab.at("c1").put("agent/reload", "");
            admin.run("host", "remove", "*").exits(0);
            assertThat(scan().json().at("/ghosts/0/evidence").asText())
                    .startsWith("The agent has port 2003, and the catalog 1003.");
        }
    }

    @Test
    void anOrphanIsQuarantinedInTheCatalogAndReleasedAsItWas() {
        frozen("web");
        orphan("c1", "web");

        repair("web", "quarantine").exits(0);
        assertThat(api.passing("web")).isEmpty();

        repair("web", "release").exits(0);
        assertThat(api.passing("web")).hasSize(1);
        assertThat(api.get("health/checks/web").findValuesAsText("Notes")).containsExactly("");
    }

    @Test
    void aRemovalLeavesNothingOnEitherSideAndNothingForTheAgentToRetry() {
        RawConsul.Token dead = api.token(name, WRITE_SERVICES + "node \"c1\" { policy = \"write\" }");
        RawConsul asDead = consul.at("c1").as(dead.secret());
        asDead.put(
                "agent/service/register",
                Map.of(
                        "Name",
                        "web",
                        "Port",
                        1,
                        "Check",
                        Map.of("TTL", "10m"),
                        "Connect",
                        Map.of("SidecarService", Map.of())));
        asDead.put("agent/check/register", Map.of("Name", "disk", "TTL", "10m", "Status", "passing"));
        Stream.of("orphan", "hidden").forEach(service -> register("c1", service, dead.secret()));
        revoke(dead, "c1");
        orphan("c1", "orphan");
        consul.at("c1").put("agent/check/warn/disk", "");
        api.put("catalog/deregister", Map.of("Node", "c1", "ServiceID", "hidden"));
        repair("web", "quarantine").exits(0);

        Stream.of("web", "orphan", "hidden", "check:disk")
                .forEach(id -> repair(id, "remove").exits(0));

        assertThat(api.get("catalog/node/c1").path("Services")).isEmpty();
        assertThat(api.get("health/node/c1")).hasSize(1);
        assertThat(consul.stored("c1")).isEmpty();
        assertThat(api.accessorsDescribed("Keyturn's quarantine of web on c1")).isEmpty();
        consul.resetSlots();
        int logged = Io.read(consul.file("c1.log")).length();
        api.put(
                "catalog/register",
                Map.of("Node", "c1", "SkipNodeUpdate", true, "Service", Map.of("Service", "stray")));
        consul.setSlot("c1", "default", api.token("sweeper", WRITE_SERVICES).secret());
        await().until(() -> api.get("catalog/service/stray").isEmpty());
        assertThat(Io.read(consul.file("c1.log")).substring(logged))
                .doesNotContainPattern("blocked by ACLs: \\w+=(service:)?(web|orphan|hidden|disk)");
    }

    @Test
    void aCheckWhoseIdFitsInNoUrlIsRemoved() {
        RawConsul.Token dead = api.token(name, WRITE_SERVICES + "node \"c1\" { policy = \"write\" }");
        List<String> ids = List.of("http://a", "..");
        ids.forEach(id -> consul.at("c1")
                .as(dead.secret())
                .put("agent/check/register", Map.of("Name", id, "TTL", "10m", "Status", "passing")));
        await().until(() -> api.get("health/node/c1").size() == 3);
        revoke(dead, "c1");

        ids.forEach(id -> repair("check:" + id, "remove").exits(0));

        await().until(() -> api.get("catalog/node/c1").path("Services").isEmpty());
        assertThat(api.get("health/node/c1")).hasSize(1);
        assertThat(consul.stored("c1")).isEmpty();
    }

    /** The agent takes a minute and a half. */
    @Test
    @Exhaustive
    void aServiceWhoseIdFitsInNoUrlIsRemovedByItsAgent() {
        RawConsul.Token dead = api.token(name, WRITE_SERVICES);
        List<String> ids = List.of("a//b", "../up", "..");
        ids.forEach(id -> consul.at("c1")
                .as(dead.secret())
                .put(
                        "agent/service/register",
                        Map.of("ID", id, "Name", "odd", "Check", Map.of("TTL", "10m", "Status", "passing"))));
        await().until(() -> api.passing("odd").size() == 3);
        revoke(dead, "c1");
        assertThat(repair("a//b", "quarantine").refusal()).isEqualTo("unaddressable-id");

        List<Admin.Running> removals = ids.stream()
                .map(id -> admin.start("ghosts", "repair", id, "--node", "c1", "--action", "remove", "--yes"))
                .toList();

        await().until(() -> api.passing("odd").isEmpty());
        await().atMost(Duration.ofMinutes(2)).until(() -> removals.stream().noneMatch(Admin.Running::isRunning));
        removals.forEach(removal -> removal.end().exits(0));
        assertThat(api.get("catalog/service/odd")).isEmpty();
        assertThat(consul.at("c1").get("agent/services")).isEmpty();
        assertThat(consul.stored("c1")).isEmpty();
    }

    @Test
    void aServiceWhoseAgentIsGoneIsListedAndRemoved() {
        try (RealConsul lab = new RealConsul()
                .server("s1", "bootstrap = true")
                .ready()
                .client("c1", "")
                .joined()) {
            admin.run("cluster", "remove", "lab", "--yes").exits(0);
            admin.connect(lab);
            lab.at("c1").register("web");
            await().until(() -> lab.admin().passing("web").size() == 1);
            lab.kill("c1");
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> lab.admin().passing("web").isEmpty());

            Admin.Result scan = scan().exits(3);
            assertThat(scan.json().path("agentDown").findValuesAsText("serviceId"))
                    .containsExactly("web");
            assertThat(scan.err()).contains("c1: the agent is down");
            assertThat(repair("web", "remove").exits(0).err()).contains("The agent is down");
            assertThat(lab.admin().get("catalog/node/c1").path("Services")).isEmpty();
        }
    }

    @Test
    void registeringAgainNeedsTheDefinitionAndATokenWithTheRightAndThenTheCatalogFollows() {
        frozen("web");
        RawConsul.Token live = api.token("live " + name, "service \"web\" { policy = \"write\" }");
        admin.neverLeak(live.secret());
        repair("web", "reregister").exits(2);
        assertThat(repair("web", "reregister", "--token", live.accessor())
                        .exits(1)
                        .err())
                .contains("no host access to c1");
        addLocalHosts("c1");
        assertThat(repair(
                                "web",
                                "reregister",
                                "--token",
                                api.token("powerless", "").accessor())
                        .exits(1)
                        .err())
                .contains("lacks service:write on web");

        repair("web", "reregister", "--token", "live " + name).exits(0);

        assertThat(api.passing("web")).isEmpty();
        consul.at("c1").put("agent/check/pass/service:web", "");
        await().until(() -> api.passing("web").size() == 1);
        scan().exits(0);
        assertThat(admin.run("token", "show", live.accessor(), "--json")
                        .json()
                        .path("holders")
                        .toString())
                .isEqualTo("[\"services@c1\"]");
    }

    @Test
    void whatCannotBeRepairedIsRefusedByName() {
        frozen("web");
        orphan("c1", "web");

        assertThat(Stream.of(
                                repair("nothing", "remove"),
                                repair("", "remove"),
                                repair("web", "reregister", "--token", own.accessor()),
                                admin.run(
                                        "ghosts",
                                        "repair",
                                        "web",
                                        "--node",
                                        "nowhere",
                                        "--action",
                                        "remove",
                                        "--yes",
                                        "--json"))
                        .map(result -> result.exits(1).json().at("/error/code").asText()))
                .containsExactly("unknown-service", "unknown-service", "no-definition", "unknown-node");
        repair("web", "exorcise").exits(2);
        repair("web", "remove", "--token", own.accessor()).exits(2);
        assertThat(api.passing("web")).hasSize(1);
    }

    @Test
    void aPreviewThatNoLongerHoldsIsNotCarriedOut() {
        frozen("web");
        Repair removal =
                admin.workspace().ghosts().preview("lab", new Repair.Request("c1", "web", Repair.Action.REMOVE, null));
        consul.at("c1").register("web");
        consul.at("c1").put("agent/check/pass/service:web", "");

        assertThatThrownBy(() -> admin.workspace().ghosts().repair(removal, outage -> {}))
                .hasMessageContaining("has changed since the preview");
        assertThat(api.passing("web")).hasSize(1);
    }

    private void frozen(String service) {
        RawConsul.Token dead = api.token(name, WRITE_SERVICES);
        register("c1", service, dead.secret());
        revoke(dead, "c1");
        consul.at("c1").put("agent/check/fail/service:" + service, "");
    }

    private Admin.Result scan() {
        return admin.run("ghosts", "scan", "--settle", "1s", "--json");
    }

    private Admin.Result repair(String id, String action, String... more) {
        return admin.run(Stream.concat(
                        Stream.of("ghosts", "repair", id, "--node", "c1", "--action", action, "--yes", "--json"),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    private static List<String> ghosts(Admin.Result scan) {
        return scan.json()
                .path("ghosts")
                .valueStream()
                .map(each -> each.path("node").asText() + " "
                        + each.path("serviceId").asText() + " "
                        + each.path("kind").asText())
                .toList();
    }
}
