package dev.keyturn.consul;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Ticker;
import dev.keyturn.demo.SimulatedCall.Reply;
import dev.keyturn.demo.SimulatedCluster;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Simulation;
import dev.keyturn.lab.Tripwire;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Releases and editions that cannot be run here, with replies and log lines in the shapes that their source and documentation give. */
class LaterReleasesTest {
    private static final String WRITE_SERVICES = "service_prefix \"\" { policy = \"write\" }";

    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    private final SimulatedCluster cluster = simulation.cluster;
    private final RawConsul api = simulation.admin;

    @BeforeEach
    void connect() {
        simulation.connect(admin);
    }

    @Test
    void aServiceWithNamedPortsIsNoGhostUnlessTheyDifferAndIsMovedWithThem() {
        RawConsul.Token old = api.token("web", WRITE_SERVICES);
        List<Map<String, Object>> ports = List.of(
                Map.of("Name", "http", "Port", 8080, "Default", true),
                Map.of("Name", "admin", "Port", 9090, "Default", false));
        simulation.at("c1").as(old.secret()).put("agent/service/register", Map.of("Name", "web", "Ports", ports));
        assertThat(simulation.at("c1").get("agent/services").at("/web/Port").asInt())
                .isEqualTo(8080);
        assertThat(api.get("catalog/node/c1").at("/Services/web").has("Port")).isFalse();
        addHosts();

        scanGhosts().exits(0);
        Admin.Result done = admin.rotate("web", "--to", "services@c1", "--accept", "source-unknown")
                .exits(0);

        assertThat(simulation.stored("c1").get("web").at("/Service/Ports"))
                .isEqualTo(RawConsul.JSON.valueToTree(ports));
        assertThat(simulation.stored("c1").get("web").path("Service").has("Port"))
                .isFalse();

        api.delete("acl/token/" + done.text("newAccessor"));
        ObjectNode listed = (ObjectNode) api.get("catalog/node/c1").at("/Services/web");
        listed.withObject("/Ports/1").put("Port", 9091);
        api.put("catalog/register", Map.of("Node", "c1", "SkipNodeUpdate", true, "Service", listed));
        assertThat(scanGhosts().exits(3).json().at("/ghosts/0/evidence").asText())
                .contains("admin=9090", "admin=9091");
    }

    @Test
    void fieldsThatKeyturnDoesNotKnowSurviveAMoveEvenIfTheyAreFalseOrZero() {
        RawConsul.Token old = api.token("web", WRITE_SERVICES);
        Map<String, Object> future = Map.of("Flag", false, "Count", 0, "Text", "", "Nested", Map.of("On", false));
        Map<String, Object> check = new HashMap<>(future);
        check.put("TTL", "10m");
        Map<String, Object> service = new HashMap<>(future);
        service.putAll(Map.of("Name", "web", "Check", check));
        simulation.at("c1").as(old.secret()).put("agent/service/register", service);
        addHosts();

        Admin.Result done = admin.rotate("web", "--to", "services@c1", "--accept", "source-unknown")
                .exits(0);

        Map<String, JsonNode> stored = simulation.stored("c1");
        assertThat(stored.get("web").path("Token").asText()).isEqualTo(api.secretOf(done.text("newAccessor")));
        future.forEach((field, value) -> assertThat(List.of(
                        stored.get("web").at("/Service/" + field),
                        stored.get("service:web").at("/ChkType/" + field)))
                .containsOnly(RawConsul.JSON.<JsonNode>valueToTree(value)));
    }

    @ParameterizedTest
    @CsvSource({"'', proven", "set, failed"})
    void aStoredFieldThatTheAgentRefusesIsLeftOutOnlyIfItIsUnset(String value, String result) {
        RawConsul.Token old = api.token("web", WRITE_SERVICES);
        simulation
                .at("c1")
                .as(old.secret())
                .put("agent/service/register", Map.of("Name", "web", "Future", value, "Meta", Map.of("Future", "")));
        cluster.inject((call, server) -> call.path().equals("agent/service/register")
                        && Io.get(() -> RawConsul.JSON.readTree(call.body())).has("Future")
                ? new Reply(400, "Request decode failed: json: unknown field \"Future\"")
                : server.apply(call));
        addHosts();

        assertThat(admin.rotate("web", "--to", "services@c1", "--accept", "source-unknown")
                        .holders())
                .containsExactly("services@c1 " + result);
        assertThat(simulation.stored("c1").get("web").at("/Service/Meta").toString())
                .isEqualTo("{\"Future\":\"\"}");
    }

    @Test
    void aMoveThatTheCatalogDoesNotFollowIsNeverProvenEvenOnAResume() {
        RawConsul.Token old = api.token("web", WRITE_SERVICES);
        simulation.at("c1").as(old.secret()).register("web");
        Map<String, Reply> frozen = new ConcurrentHashMap<>();
        cluster.inject((call, server) -> call.path().endsWith("/node/c1")
                ? frozen.computeIfAbsent(call.path(), path -> server.apply(call))
                : server.apply(call));
        admin.pace = Admin.withProof(Duration.ofMillis(300));
        addHosts();

        Admin.Result paused = admin.rotate("web", "--to", "services@c1", "--accept", "source-unknown")
                .exits(3);

        assertThat(paused.holders()).containsExactly("services@c1 failed");
        assertThat(admin.rotation("resume", paused.text("id")).exits(3).holders())
                .containsExactly("services@c1 failed");
        assertThat(simulation.stored("c1").toString()).contains("service:web").doesNotContain("keyturn-");
    }

    @ParameterizedTest
    @CsvSource({"namespaces, namespace team", "partitions, partition team"})
    void anEnterpriseClusterWithMoreThanTheDefaultsBlocksPlansAndIsNeverScannedClean(String route, String named) {
        enterprise(Map.of(route, new Reply(200, "[{\"Name\":\"default\"},{\"Name\":\"team\"}]")));
        RawConsul.Token token = api.token("app", "");

        assertThat(admin.rotate("app", "--to", "run:true").exits(3).blockers())
                .containsExactly("enterprise-unsupported");
        assertThat(admin.quietly("ca", "rotate", "--plan").exits(3).blockers()).contains("enterprise-unsupported");
        assertThat(admin.quietly("cert", "renew", "*", "--plan")
                        .exits(3)
                        .json()
                        .path("errors")
                        .toString())
                .contains(named);
        for (String scan : List.of("ghosts scan", "cert scan", "token list", "token holders app", "cluster check")) {
            assertThat(admin.run((scan + " --json").split(" ", -1))
                            .exits(3)
                            .json()
                            .path("errors")
                            .toString())
                    .as(scan)
                    .contains("Consul Enterprise", named);
        }

        Admin.Result accepted = admin.rotate(
                        "app", "--to", "run:true", "--trial", "1m", "--accept", "enterprise-unsupported")
                .exits(3);
        assertThat(accepted.text("state") + " " + accepted.text("watched")).isEqualTo("done partial");
        assertThat(api.exists(token.accessor())).isFalse();
    }

    @Test
    void anEnterpriseClusterWithJustTheDefaultsIsSeenWholeOnlyByATokenThatMayListThem() {
        enterprise(Map.of());
        scanGhosts().exits(0);

        String narrow = api.token(
                        "narrow",
                        "acl = \"write\"\n" + RealConsul.AGENT_RULES + "\nagent_prefix \"\" { policy = \"write\" }")
                .secret();
        admin.run(
                        "cluster",
                        "update",
                        "--token-file",
                        admin.file("narrow", narrow).toString())
                .exits(0);

        assertThat(scanGhosts().exits(3).err()).contains("lacks operator:read");
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 404, 500})
    void anOddAnswerAboutNamespacesIsAGapOnlyOnEnterprise(int status) {
        Reply odd = new Reply(status, "<html>");
        cluster.inject((call, server) -> call.path().equals("namespaces") ? odd : server.apply(call));
        scanGhosts().exits(0);

        enterprise(Map.of("namespaces", odd));

        assertThat(scanGhosts().exits(3).err()).contains("could not be listed");
    }

    @Test
    void anAgentThatWouldForgetItsNewTokenIsNotReloadedForItsProxies() {
        cluster.configureService("c1", Map.of("Name", "web", "Connect", Map.of("SidecarService", Map.of())));
        simulation.editSelf(
                (node, debug) -> debug.withObjectProperty("ACLTokens").put("EnablePersistence", false));
        Queue<String> writes = new ConcurrentLinkedQueue<>();
        admin.writes = Crash.watching(writes::add);

        Admin.Result done = admin.rotate("agents", "--to", "agent@*", "--accept", "agent-would-forget")
                .exits(0);

        assertThat(writes.toString()).contains("/v1/agent/token/agent").doesNotContain("/v1/agent/reload");
        assertThat(done.json().path("warnings").toString())
                .contains("web-sidecar-proxy may not follow service-defaults");
    }

    @Test
    void theTokenFromAutoConfigIsFoundAndItsAgentWouldForgetAnother() {
        RawConsul.Token fetched = api.token("Auto Config Token for Node \"c1\"", RealConsul.AGENT_RULES);
        simulation.setSlot("c1", "agent", "");
        Io.write(
                simulation.file("c1/auto-config.json"),
                "{\"Config\":{\"ACL\":{\"Tokens\":{\"Agent\":\"" + fetched.secret() + "\"}}}}");
        simulation.editSelf((node, debug) -> debug.putObject("AutoConfig").put("Enabled", node.equals("c1")));
        addHosts();

        JsonNode found =
                admin.run("token", "holders", fetched.accessor(), "--json").json();
        Admin.Result blocked =
                admin.rotate(fetched.accessor(), "--to", "agent@c1").exits(3);

        assertThat(found.findValuesAsText("holder")).containsExactly("agent@c1");
        assertThat(found.findValuesAsText("basis")).containsExactly("found");
        assertThat(blocked.blockers()).containsExactly("agent-would-forget");
        assertThat(blocked.err()).contains("auto_config");
    }

    @Test
    void aNodeWithNoAgentIsNamedAsNotCheckedUnlessItStandsForSomethingExternal() {
        cluster.inject((call, server) -> switch (call.path()) {
            case "catalog/nodes" -> new Reply(200, server.apply(call).body().replaceFirst("\\[", """
                    [{"Node": "k8s-1-virtual", "Meta": {"synthetic-node": "true"}}, {"Node": "mail", "Meta": {"external-node": "true"}},"""));
            case "catalog/node/k8s-1-virtual" -> new Reply(200, """
                    {"Node": {"Node": "k8s-1-virtual"}, "Services": {"pod": {"ID": "pod", "Service": "pod"}}}""");
            case "catalog/services" -> new Reply(200, "{\"pod\": []}");
            default -> server.apply(call);
        });
        api.token("pods", WRITE_SERVICES);
        api.token("unrelated", "");
        addHosts();

        assertThat(Stream.of(scanGhosts(), admin.run("token", "holders", "pods", "--json"), rotateWithTrial("pods"))
                        .map(result -> result.exits(3).json().path("errors").findValuesAsText("source")))
                .containsOnly(List.of("k8s-1-virtual"));
        assertThat(rotateWithTrial("unrelated").exits(0).text("watched")).isEqualTo("full");
    }

    @Test
    void aClientsDnsSlotIsNoticedByItsFailedQueries() {
        RawConsul.Token old = api.token("dns", RealConsul.AGENT_RULES);
        simulation.setSlot("c1", "dns", old.secret());
        admin.writes = new Tripwire("after DELETE /v1/acl/token", () -> simulation.answersDns("c1"));

        Admin.Result paused = rotateWithTrial("dns").exits(3);

        assertThat(paused.json().path("pause").toString())
                .contains("trial-damage", "a DNS query failed", "agent@c1:dns");
        assertThat(simulation.answersDns("c1")).isTrue();
    }

    @Test
    void aServersDnsSlotBlocksWhereItsDiskIsReadAndLowersTheTrialWhereNot() {
        simulation.setSlot("s1", "dns", api.token("dns", RealConsul.AGENT_RULES).secret());
        api.token("could serve dns", RealConsul.AGENT_RULES);

        Admin.Result unseen = rotateWithTrial("could serve dns").exits(0);
        assertThat(unseen.text("watched")).isEqualTo("partial");
        assertThat(unseen.json().path("warnings").toString()).contains("s1: if the old token was the dns token");

        addHosts();
        assertThat(rotateWithTrial("could serve dns").exits(0).text("watched")).isEqualTo("full");
        assertThat(rotateWithTrial("dns").exits(3).blockers()).containsExactly("holder-uncovered");
        assertThat(admin.rotate("dns", "--to", "run:true", "--trial", "1m", "--accept", "holder-uncovered")
                        .exits(3)
                        .json()
                        .path("pause")
                        .toString())
                .contains("trial-damage", "agent@s1:dns");
        assertThat(simulation.answersDns("s1")).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "ACL not found, no such token, c1 c2 s1",
        "RPC failed to server, call failed, c1 c2",
        "url, path, c1 c2 s1"
    })
    void aLogWhoseWordingHasChangedLowersTheTrial(String words, String reworded, String nodes) {
        cluster.injectIntoLogs((line, age) -> line.replace(words, reworded));
        admin.pace = Admin.withProof(Duration.ofSeconds(1));
        api.token("app", "");

        Admin.Result done = rotateWithTrial("app").exits(3);

        assertThat(done.text("watched")).isEqualTo("partial");
        assertThat(done.json().path("errors").findValuesAsText("source")).contains(nodes.split(" ", -1));
    }

    @Test
    void aLogIsStillHeardAfterTheWriteTimeoutHasCutItsFirstStream() {
        Duration timeout = Duration.ofSeconds(6);
        RawConsul.Token old = api.token("app", "");
        simulation.editSelf((node, debug) -> debug.put("HTTPWriteTimeout", "6s"));
        cluster.injectIntoLogs((line, age) -> age.compareTo(timeout) < 0 ? line : "");
        admin.ticker = Ticker.SYSTEM;
        admin.writes = new Tripwire("after DELETE /v1/acl/token", () -> {
            Deadline firstStreamIsCut = Deadline.after(timeout);
            await().until(firstStreamIsCut::hasPassed);
            simulation.at("c1").as(old.secret()).call("GET", "kv/config", null);
        });

        Admin.Result paused =
                admin.rotate("app", "--to", "run:true", "--trial", "1s").exits(3);

        assertThat(paused.json().at("/pause/message").asText()).contains("c1 logged: refused GET /v1/kv/config");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "@message":"handling error in Cache.Notify","cache-type":"intention-match" | service a on c1, service b on c1
            "@message":"RPC failed to server","method":"ConnectCA.Sign" | service a on c1, service b on c1
            "@message":"Failed to handle update from watch","service_id":"b","id":"leaf" | service b on c1
            """)
    void aRefusedFetchIsPutDownToTheProxiesThatMayHaveTheToken(String fields, String proxies) {
        RawConsul.Token old = api.token(
                "web",
                Stream.of("a", "b", "plain")
                        .map(name -> "service \"" + name + "\" { policy = \"write\" }")
                        .collect(joining("\n")));
        simulation.at("c1").put("agent/service/register", Map.of("Name", "plain"));
        for (String name : List.of("a", "b", "c")) {
            simulation
                    .at("c1")
                    .put(
                            "agent/service/register",
                            Map.of(
                                    "Name",
                                    name,
                                    "Kind",
                                    "connect-proxy",
                                    "Proxy",
                                    Map.of("DestinationServiceName", "plain")));
        }
        cluster.syncAll();
        cluster.injectIntoLogs(
                (line, age) -> line.contains("kv/fetch") ? "{" + fields + ",\"error\":\"ACL not found\"}" : line);
        admin.writes = new Tripwire(
                "after DELETE /v1/acl/token",
                () -> simulation.at("c1").as(old.secret()).call("GET", "kv/fetch", null));

        JsonNode pause = rotateWithTrial("web").exits(3).json().path("pause");

        assertThat(pause.path("message").asText()).contains("probably for " + proxies + ";");
        assertThat(pause.path("missed").toString()).isEqualTo("[\"services@c1\"]");
    }

    @Test
    void aReloadThatFailsIsNamedAlthoughTheAgentGivesOnlyTheCause() {
        cluster.configureService("c1", Map.of("Name", "web", "Connect", Map.of("SidecarService", Map.of())));
        cluster.inject((call, server) -> call.path().equals("agent/reload")
                ? new Reply(500, "failed to parse /etc/consul.d/a.hcl: At 1:1: illegal char")
                : server.apply(call));

        Admin.Result paused = admin.rotate("agents", "--to", "agent@*").exits(3);

        assertThat(paused.json().at("/holders/0/detail").asText())
                .contains("could not load its configuration", "consul validate");
        assertThat(api.exists(paused.text("oldAccessor"))).isTrue();
    }

    @Test
    void anAgentThatStallsOverARegistrationIsWaitedFor() {
        simulation
                .at("c1")
                .as(api.token("web", WRITE_SERVICES).secret())
                .put("agent/service/register", Map.of("Name", "web", "Check", Map.of("AliasNode", "c2")));
        addHosts();
        cluster.inject((call, server) -> {
            Deadline stall = Deadline.after(Duration.ofSeconds(call.path().equals("agent/service/register") ? 4 : 0));
            if (!stall.hasPassed()) {
                await().until(stall::hasPassed);
            }
            return server.apply(call);
        });

        admin.rotate(
                        "web",
                        "--to",
                        "services@c1",
                        "--accept",
                        "source-unknown",
                        "--accept",
                        "agent-would-stall",
                        "--timeout",
                        "3s")
                .exits(0);
    }

    @Test
    void aMoveDoesNotListAllOfANodesServicesForEachOfThem() {
        RawConsul.Token old = api.token("many", WRITE_SERVICES);
        IntStream.range(0, 60).forEach(i -> simulation.at("c1").as(old.secret()).register("service-" + i));
        addHosts();
        AtomicInteger listings = new AtomicInteger();
        cluster.inject((call, server) -> {
            listings.addAndGet(call.path().equals("agent/checks") ? 1 : 0);
            return server.apply(call);
        });

        Admin.Result done = admin.rotate("many", "--to", "services@c1", "--accept", "source-unknown")
                .exits(0);

        assertThat(done.holders()).containsExactly("services@c1 proven");
        assertThat(listings).hasValueBetween(1, 30);
    }

    @Test
    void aCheckWhoseServiceLeavesJustBeforeItIsMovedIsNoFailure() {
        simulation.at("c1").put("agent/service/register", Map.of("Name", "theirs"));
        RawConsul.Token old = api.token("ours", WRITE_SERVICES);
        simulation
                .at("c1")
                .as(old.secret())
                .put("agent/check/register", Map.of("Name", "extra", "ServiceID", "theirs", "TTL", "10m"));
        addHosts();
        admin.writes = new Tripwire(
                "before PUT /v1/agent/check/register",
                () -> simulation.at("c1").put("agent/service/deregister/theirs", ""));

        admin.rotate("ours", "--to", "services@c1", "--accept", "source-unknown")
                .exits(0);

        assertThat(simulation.stored("c1")).isEmpty();
    }

    @Test
    void aTrialOfTenMinutesWatchesForAllOfThem() {
        api.token("app", "");

        Admin.Result done =
                admin.rotate("app", "--to", "run:true", "--trial", "10m").exits(0);

        assertThat(done.text("watched")).isEqualTo("full");
        assertThat(done.json().path("notes").toString()).contains("3 agents for 10 minutes");
    }

    /** The routes that the map does not name list just the default. */
    private void enterprise(Map<String, Reply> lists) {
        cluster.inject((call, server) -> {
            if (call.path().matches("namespaces|partitions")) {
                return lists.getOrDefault(call.path(), new Reply(200, "[{\"Name\":\"default\"}]"));
            }
            Reply reply = server.apply(call);
            return new Reply(reply.status(), reply.body().replace("-simulated", "+ent"));
        });
    }

    private Admin.Result rotateWithTrial(String token) {
        return admin.rotate(token, "--to", "run:true", "--trial", "1m");
    }

    private Admin.Result scanGhosts() {
        return admin.run("ghosts", "scan", "--json");
    }

    private void addHosts() {
        Path configuration = Io.get(() -> Files.createDirectories(admin.path("consul.d")));
        admin.run("host", "add", "*", "--local", "--config-dir", configuration.toString())
                .exits(0);
    }
}
