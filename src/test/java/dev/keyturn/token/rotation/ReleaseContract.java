package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulLab;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.Tripwire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The jobs in which Consul's releases differ. They run on the real release at hand, and on the simulation of a current one. */
abstract class ReleaseContract {
    private static final String WRITE_SERVICES =
            "service_prefix \"\" { policy = \"write\" }\nnode_prefix \"\" { policy = \"read\" }";
    private static final Map<String, Object> TIMED_CHECK = Map.of(
            "TCP", "127.0.0.1:1", "Interval", "24h0m0s", "Timeout", "7s", "Status", "passing", "Notes", "a note");

    @RegisterExtension
    final Admin admin = new Admin();

    private ConsulLab lab;
    private RawConsul api;

    /** Saves the cluster on the workstation. */
    abstract ConsulLab connect();

    @BeforeEach
    void open() {
        lab = connect();
        api = lab.admin();
    }

    @AfterEach
    void noMarkerIsLeft() {
        List<String> markers = api.markers();
        String stored = lab.stored("c1").toString();
        clear();
        assertThat(markers).isEmpty();
        assertThat(stored).doesNotContain("keyturn-");
    }

    /** Leaves a shared cluster as it was found. */
    void clear() {}

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aServiceIsMovedAndProvenWithOrWithoutACheck(boolean checked) {
        RawConsul.Token old = register(checked ? Map.of("Name", "web", "Check", TIMED_CHECK) : Map.of("Name", "web"));
        JsonNode before = catalog();
        addHosts();

        Admin.Result done = admin.rotate(old.accessor(), "--to", "services@c1", "--accept", "source-unknown")
                .exits(0);

        assertThat(done.holders()).containsExactly("services@c1 proven");
        assertThat(storedTokens()).containsOnly(api.secretOf(done.text("newAccessor")));
        assertThat(catalog()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"resume", "rollback"})
    void aMoveThatIsInterruptedIsProvenAfterAllAndLeavesNoMarker(String verb) {
        RawConsul.Token old = register(Map.of("Name", "web"));
        JsonNode before = catalog();
        addHosts();
        admin.writes = Crash.at("after PUT /v1/agent/service/register");
        assertThatThrownBy(() -> admin.rotate(old.accessor(), "--to", "services@c1", "--accept", "source-unknown"))
                .isInstanceOf(Crash.class);
        assertThat(lab.stored("c1").toString()).contains("keyturn-probe");

        Admin.Result done = admin.rotation(
                        verb,
                        admin.workspace()
                                .rotations()
                                .records()
                                .unfinished()
                                .get(0)
                                .id())
                .exits(0);

        assertThat(done.holders()).containsExactly("services@c1 proven");
        assertThat(storedTokens())
                .containsOnly(api.secretOf(done.text(verb.equals("resume") ? "newAccessor" : "oldAccessor")));
        assertThat(catalog()).isEqualTo(before);
    }

    @Test
    void whatItsOwnerRegistersDuringAMoveStays() {
        RawConsul.Token old = register(Map.of("Name", "web", "Port", 1));
        addHosts();
        admin.writes = new Tripwire(
                "after PUT /v1/agent/service/register",
                () -> lab.at("c1").put("agent/service/register", Map.of("Name", "web", "Port", 2)));

        admin.rotate(old.accessor(), "--to", "services@c1", "--accept", "source-unknown")
                .exits(0);

        assertThat(lab.stored("c1").get("web").at("/Service/Port").asInt()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"web", "www"})
    void aDeploymentWithTheOldTokenDuringAMoveStaysAndIsMovedToo(String service) {
        RawConsul.Token old = register(Map.of("Name", "web", "Port", 1));
        RawConsul owner = lab.at("c1").as(old.secret());
        owner.put("agent/service/register", Map.of("Name", "www", "Port", 1));
        Stream.of("web", "www")
                .forEach(id -> owner.put(
                        "agent/check/register", Map.of("Name", id + "-alive", "ServiceID", id, "TTL", "10m")));
        addHosts();
        admin.writes = new Tripwire(
                "after PUT /v1/agent/service/register",
                () -> owner.put("agent/service/register", Map.of("Name", service, "Port", 2)));

        Admin.Result result = admin.rotate(old.accessor(), "--to", "services@c1", "--accept", "source-unknown");

        assertThat(result.exits(0).holders()).containsExactly("services@c1 proven");
        assertThat(lab.stored("c1").get(service).at("/Service/Port").asInt()).isEqualTo(2);
        assertThat(storedTokens()).hasSize(4).containsOnly(api.secretOf(result.text("newAccessor")));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aMoveThatFailsHalfwayLeavesNoMarker(int failing) {
        RawConsul.Token old = register(Map.of("Name", "web"));
        lab.at("c1").as(old.secret()).put("agent/service/register", Map.of("Name", "www"));
        addHosts();
        AtomicInteger registrations = new AtomicInteger();
        admin.writes = Crash.watching(write -> {
            if (write.startsWith("before PUT /v1/agent/service/register")
                    && registrations.incrementAndGet() == failing) {
                throw new KeyturnException(ErrorCode.PERMISSION_DENIED, "the agent refused", "try again");
            }
        });

        admin.rotate(old.accessor(), "--to", "services@c1", "--accept", "source-unknown")
                .exits(3);

        assertThat(lab.stored("c1").get("web").path("Token").asText()).isNotEqualTo(old.secret());
        assertThat(lab.stored("c1").toString()).doesNotContain("keyturn-probe");
    }

    @ParameterizedTest
    @CsvSource({
        "service/register, maintenance/web?enable=false",
        "check/register, maintenance/web?enable=false",
        "service/register, deregister/web",
        "check/register, deregister/web"
    })
    void aMaintenanceThatEndsDuringAMoveStaysEnded(String moment, String ending) {
        RawConsul.Token old = inMaintenance();
        RawConsul owner = lab.at("c1").as(old.secret());
        admin.writes = new Tripwire("after PUT /v1/agent/" + moment, () -> owner.put("agent/service/" + ending, ""));

        admin.rotate(old.accessor(), "--to", "services@c1", "--accept", "source-unknown")
                .exits(0);

        assertThat(lab.at("c1").get("agent/checks")).isEmpty();
        assertThat(lab.at("c1").get("agent/services").has("web")).isEqualTo(!ending.startsWith("deregister"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"service/maintenance", "check/deregister"})
    void aFailureWhileAMaintenanceIsMovedLeavesItOnAndNoGuard(String route) {
        RawConsul.Token old = inMaintenance();
        admin.writes = new Tripwire("before PUT /v1/agent/" + route, () -> {
            throw new KeyturnException(ErrorCode.PERMISSION_DENIED, "the agent refused", "try again");
        });

        admin.rotate(old.accessor(), "--to", "services@c1", "--accept", "source-unknown")
                .exits(3);

        assertThat(lab.at("c1").get("agent/checks").fieldNames())
                .toIterable()
                .containsExactly("_service_maintenance:web");
    }

    @ParameterizedTest
    @CsvSource({"check/register, true", "check/register, false", "service/maintenance, false"})
    void aResumeStartsAMaintenanceAgainOnlyIfKeyturnHadEndedIt(String crashAfter, boolean ownerEndsIt) {
        RawConsul.Token old = inMaintenance();
        admin.writes = Crash.at("after PUT /v1/agent/" + crashAfter);
        assertThatThrownBy(() -> admin.rotate(old.accessor(), "--to", "services@c1", "--accept", "source-unknown"))
                .isInstanceOf(Crash.class);
        if (ownerEndsIt) {
            lab.at("c1").put("agent/service/maintenance/web?enable=false", "");
        }

        admin.rotation(
                        "resume",
                        admin.workspace()
                                .rotations()
                                .records()
                                .unfinished()
                                .get(0)
                                .id())
                .exits(0);

        assertThat(lab.at("c1").get("agent/checks").findValuesAsText("Notes"))
                .isEqualTo(ownerEndsIt ? List.of() : List.of("disk"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"agent", "catalog"})
    void tagsThatOthersMaySetKeepAChangeDuringAMove(String where) {
        RawConsul.Token old = register(Map.of("Name", "web"));
        RawConsul owner = lab.at("c1").as(old.secret());
        owner.put("agent/service/register", Map.of("Name", "www", "EnableTagOverride", true, "Tags", List.of("v1")));
        await().until(() -> api.get("catalog/node/c1").path("Services").has("www"));
        addHosts();
        admin.writes = new Tripwire("after PUT /v1/agent/service/register", () -> {
            if (where.equals("agent")) {
                owner.put(
                        "agent/service/register",
                        Map.of("Name", "www", "EnableTagOverride", true, "Tags", List.of("v2")));
            } else {
                JsonNode node = api.get("catalog/node/c1");
                ObjectNode service = (ObjectNode) node.at("/Services/www");
                service.putArray("Tags").add("v2");
                api.put("catalog/register", Map.of("Node", "c1", "SkipNodeUpdate", true, "Service", service));
            }
        });

        admin.rotate(old.accessor(), "--to", "services@c1", "--accept", "source-unknown")
                .exits(0);

        assertThat(api.get("catalog/node/c1").at("/Services/www/Tags").toString())
                .isEqualTo("[\"v2\"]");
    }

    @Test
    void whatIsRegisteredWithTheOldTokenJustBeforeItsDeletionBringsItBack() {
        RawConsul.Token old = register(Map.of("Name", "web"));
        RawConsul owner = lab.at("c1").as(old.secret());
        addHosts();
        admin.writes = new Tripwire(
                "before DELETE /v1/acl/token/" + old.accessor(),
                () -> owner.put("agent/service/register", Map.of("Name", "web", "Port", 2)));

        Admin.Result paused = admin.rotate(
                        old.accessor(), "--to", "services@c1", "--accept", "source-unknown", "--trial", "100ms")
                .exits(3);

        assertThat(paused.json().path("pause").toString()).contains("service web on c1");
        assertThat(api.exists(old.accessor())).isTrue();
        Admin.Result done = admin.rotation("resume", paused.text("id")).exits(0);
        assertThat(storedTokens()).containsOnly(api.secretOf(done.text("newAccessor")));
    }

    @Test
    void servicesInEveryStateAreMovedAndOneThatLeavesMeanwhileStaysAway() {
        RawConsul.Token old = register(Map.of("Name", "web"));
        List<String> states = List.of("critical", "passing", "warning");
        RawConsul owner = lab.at("c1").as(old.secret());
        states.forEach(state -> owner.put(
                "agent/service/register",
                Map.of("ID", "a/" + state, "Name", "app", "Check", Map.of("TTL", "10m", "Status", state))));
        addHosts();
        admin.writes = new Tripwire(
                "after PUT /v1/agent/service/register", () -> owner.put("agent/service/deregister/web", ""));

        Admin.Result done = admin.rotate(old.accessor(), "--to", "services@c1", "--accept", "source-unknown")
                .exits(0);

        assertThat(done.holders()).containsExactly("services@c1 proven");
        assertThat(storedTokens()).hasSize(6).containsOnly(api.secretOf(done.text("newAccessor")));
        assertThat(lab.at("c1").get("agent/services").has("web")).isFalse();
        JsonNode checks = lab.at("c1").get("agent/checks");
        assertThat(states.stream()
                        .map(state ->
                                checks.path("service:a/" + state).path("Status").asText()))
                .isEqualTo(states);
    }

    @Test
    void aSettingThatIsFalseSurvivesAMove() {
        assumeTrue(lab.isCurrent());
        RawConsul.Token old = register(Map.of(
                "Name", "web", "Check", Map.of("H2PING", "127.0.0.1:1", "H2PingUseTLS", false, "Interval", "24h")));
        addHosts();

        Admin.Result done = admin.rotate(old.accessor(), "--to", "services@c1", "--accept", "source-unknown")
                .exits(0);

        assertThat(storedTokens()).containsOnly(api.secretOf(done.text("newAccessor")));
        assertThat(lab.stored("c1")
                        .get("service:web")
                        .at("/ChkType/H2PingUseTLS")
                        .toString())
                .isEqualTo("false");
    }

    @Test
    void aTrialMarksACheckThatTheTokenMayWriteAndLeavesItAsItWas() {
        register(Map.of("Name", "web", "Check", TIMED_CHECK));
        JsonNode before = catalog();
        Queue<String> writes = new ConcurrentLinkedQueue<>();
        admin.writes = Crash.watching(writes::add);

        admin.rotate(api.token("another", WRITE_SERVICES).accessor(), "--to", "run:true", "--trial", "100ms")
                .exits(0);

        assertThat(writes)
                .filteredOn(write -> write.startsWith("after PUT /v1/txn"))
                .hasSizeGreaterThan(3);
        assertThat(catalog()).isEqualTo(before);
    }

    @Test
    void everyCheckOfAGhostFollowsAgainOnceItIsRegisteredAgain() {
        RawConsul.Token dead = register(Map.of(
                "Name",
                "web",
                "Checks",
                Stream.of("a", "b")
                        .map(id -> Map.of("CheckID", id, "TTL", "10m", "Status", "passing"))
                        .toList()));
        api.delete("acl/token/" + dead.accessor());
        Stream.of("a", "b").forEach(id -> lab.at("c1").put("agent/check/fail/" + id, ""));
        assertThat(statuses()).containsExactly("passing", "passing");
        addHosts();

        admin.quietly(
                        "ghosts",
                        "repair",
                        "web",
                        "--node",
                        "c1",
                        "--action",
                        "reregister",
                        "--token",
                        api.token("live", WRITE_SERVICES).accessor())
                .exits(0);

        assertThat(statuses()).containsExactly("critical", "critical");
    }

    @Test
    void aQuarantineOfAServiceWithNoCheckWhoseAgentIsOutOfReachHoldsOrIsRefused() {
        api.delete("acl/token/" + register(Map.of("Name", "web")).accessor());
        admin.run("cluster", "update", "--agent-address", "c1=:1").exits(0);

        Admin.Result result = admin.quietly("ghosts", "repair", "web", "--node", "c1", "--action", "quarantine");

        if (lab.isCurrent()) {
            assertThat(result.refusal()).isEqualTo("agent-unreachable");
            assertThat(result.err()).contains("would remove an added one at its next sync");
            assertThat(statuses()).isEmpty();
        } else {
            result.exits(0);
            lab.awaitSync("c1");
            assertThat(statuses()).containsExactly("critical");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"s1", "c1"})
    void theTokenThatServesDnsIsNeverDeletedWhileItsSlotIsLeftOut(String node) {
        RawConsul.Token old = api.token("dns", RealConsul.AGENT_RULES);
        lab.setSlot(node, "default", old.secret());
        String holder = "agent@" + node + ":default";

        try (Repeating queries = new Repeating(
                Duration.ofMillis(10), () -> assertThat(lab.answersDns(node)).isTrue())) {
            Admin.Result blocked = admin.rotate(old.accessor(), "--to", "run:true", "--trial", "1s")
                    .exits(3);
            assertThat(blocked.blockers()).containsExactly("holder-uncovered");
            assertThat(blocked.json().at("/blockers/0/remedy").asText()).contains(holder);

            Admin.Result paused = admin.rotate(
                            old.accessor(), "--to", "run:true", "--trial", "1s", "--accept", "holder-uncovered")
                    .exits(3);
            assertThat(paused.json().at("/pause/code").asText()).isEqualTo("trial-damage");
            assertThat(paused.json().path("pause").toString()).contains(holder);

            assertThat(admin.rotation("resume", paused.text("id"), "--to", holder)
                            .exits(0)
                            .holders())
                    .contains(holder + " proven");
        }

        assertThat(api.exists(old.accessor())).isFalse();
        assertThat(lab.answersDns(node)).isTrue();
    }

    @Test
    void anAdministratorWhoInsistsCanDeleteTheTokenThatServesDns() {
        RawConsul.Token old = api.token("dns", RealConsul.AGENT_RULES);
        lab.setSlot("c1", "default", old.secret());
        String id = admin.rotate(old.accessor(), "--to", "run:true", "--trial", "1s", "--accept", "holder-uncovered")
                .exits(3)
                .text("id");

        admin.rotation("resume", id, "--accept", "trial-damage").exits(0);

        assertThat(lab.answersDns("c1")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSidecarWithNoTokenGoesOnFollowingServiceDefaults(boolean hostAccess) {
        assumeTrue(lab.isCurrent());
        String service = "meshed-" + UUID.randomUUID().toString().substring(0, 8);
        RawConsul.Token old = api.token("agent", RealConsul.AGENT_RULES);
        lab.setSlot("c1", "agent", old.secret());
        lab.setSlot("c1", "default", api.token("default", WRITE_SERVICES).secret());
        if (hostAccess) {
            addHosts();
        }

        lab.withConfiguredSidecar("c1", service, () -> {
            assertThat(admin.run("token", "rotate", "--agents", "c1", "--own", "c1=" + old.accessor(), "--plan")
                            .exits(0)
                            .out())
                    .contains("Reload c1");
            Admin.Result done = admin.rotate(old.accessor(), "--to", "agent@c1").exits(0);

            assertThat(done.holders()).containsExactly("agent@c1 proven");
            assertThat(done.err()).contains("Reload c1 once the agent token is set");
            // A query that was waiting when its token was deleted still gets the first change.
            for (String protocol : List.of("http", "grpc")) {
                api.put("config", Map.of("Kind", "service-defaults", "Name", service, "Protocol", protocol));
                await().until(() -> lab.at("c1")
                        .get("agent/services")
                        .at("/" + service + "-sidecar-proxy/Proxy/Config/protocol")
                        .asText()
                        .equals(protocol));
            }
        });
    }

    @Test
    void anAgentWhoseSidecarIsSeenToHaveATokenIsNotReloaded() {
        register(Map.of("Name", "web", "Port", 1, "Connect", Map.of("SidecarService", Map.of())));
        RawConsul.Token old = api.token("agent", RealConsul.AGENT_RULES);
        lab.setSlot("c1", "agent", old.secret());
        addHosts();
        Queue<String> writes = new ConcurrentLinkedQueue<>();
        admin.writes = Crash.watching(writes::add);

        admin.rotate(old.accessor(), "--to", "agent@c1").exits(0);

        assertThat(writes.toString()).contains("/v1/agent/token/agent").doesNotContain("/v1/agent/reload");
    }

    @Test
    void anAliasCheckOfAnotherNodeBlocksAMoveAndAReloadSinceTheAgentWouldStall() {
        RawConsul.Token old = register(Map.of(
                "Name",
                "web",
                "Port",
                1,
                "Check",
                // Its query outlives the check, and would then write to a later test's check of the same ID.
                Map.of("CheckID", "alias-of-c2", "AliasNode", "c2"),
                "Connect",
                Map.of("SidecarService", Map.of())));
        RawConsul.Token agents = api.token("agent", RealConsul.AGENT_RULES);
        Queue<String> writes = new ConcurrentLinkedQueue<>();
        admin.writes = Crash.watching(writes::add);
        assertThat(admin.rotate(agents.accessor(), "--to", "agent@c1").exits(3).blockers())
                .contains("agent-would-stall");
        addHosts();
        assertThat(admin.rotate(old.accessor(), "--to", "services@c1", "--accept", "source-unknown")
                        .exits(3)
                        .blockers())
                .containsExactly("agent-would-stall");

        // A change on the aliased node ends the query that the agent waits for.
        try (Repeating waking = new Repeating(
                Duration.ofMillis(100),
                () -> lab.at("c2")
                        .put(
                                "agent/check/register",
                                Map.of(
                                        "Name",
                                        "wake",
                                        "TTL",
                                        "10m",
                                        "Status",
                                        "passing",
                                        "Notes",
                                        UUID.randomUUID().toString())))) {
            Admin.Result done = admin.rotate(
                            old.accessor(),
                            "--to",
                            "services@c1",
                            "--accept",
                            "source-unknown",
                            "--accept",
                            "agent-would-stall")
                    .exits(0);

            assertThat(done.holders()).containsExactly("services@c1 delivered");
            assertThat(storedTokens()).containsOnly(api.secretOf(done.text("newAccessor")));
            assertThat(writes)
                    .filteredOn(write -> write.startsWith("after PUT /v1/agent/service/register"))
                    .hasSizeBetween(1, 2);
            lab.at("c1").put("agent/service/deregister/web", "");
        } finally {
            lab.at("c2").put("agent/check/deregister/wake", "");
        }
    }

    /** Registers it on c1 with a new token, and waits until the catalog has it. */
    private RawConsul.Token register(Map<String, Object> service) {
        RawConsul.Token token = api.token("web", WRITE_SERVICES);
        lab.at("c1").as(token.secret()).put("agent/service/register", service);
        await().until(() -> api.get("catalog/node/c1").path("Services").has("web"));
        return token;
    }

    private RawConsul.Token inMaintenance() {
        RawConsul.Token token = register(Map.of("Name", "web"));
        lab.at("c1").as(token.secret()).put("agent/service/maintenance/web?enable=true&reason=disk", "");
        await().until(() -> statuses().contains("critical"));
        addHosts();
        return token;
    }

    private void addHosts() {
        admin.run("host", "add", "*", "--local").exits(0);
    }

    private List<String> storedTokens() {
        return lab.stored("c1").values().stream()
                .map(file -> file.path("Token").asText())
                .toList();
    }

    private List<String> statuses() {
        return api.get("health/node/c1")
                .valueStream()
                .filter(check -> check.path("ServiceID").asText().equals("web"))
                .map(check -> check.path("Status").asText())
                .toList();
    }

    private JsonNode catalog() {
        ArrayNode all = RawConsul.JSON
                .createArrayNode()
                .add(api.get("catalog/node/c1").path("Services"))
                .add(api.get("health/node/c1"));
        all.findParents("ModifyIndex").forEach(entry -> ((ObjectNode) entry).remove("ModifyIndex"));
        return all;
    }
}
