package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.Tripwire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The services holder, on real agents. */
class ServicesHolderTest extends OnSharedConsul {
    private RawConsul.Token old;
    private RawConsul asOld;

    @BeforeEach
    void makeTheToken() {
        old = api.token(name, WRITE_SERVICES + "node \"c1\" { policy = \"write\" }");
        asOld = consul.at("c1").as(old.secret());
        addLocalHosts("*");
    }

    @Test
    void aSidecarThatGetsAnotherCheckDuringTheMoveStillLeavesWithItsService() {
        Consumer<String> deploy =
                check -> asOld.put("agent/service/register?replace-existing-checks=true", """
                {"Name": "web", "Port": 80, "Connect": {"SidecarService": {"Checks": [{"CheckID": "%s", "TTL": "10m"}]}}}
                """.formatted(check));
        asOld.put("agent/service/register", Map.of("Name", "app"));
        deploy.accept("first");
        admin.writes = new Tripwire("after PUT /v1/agent/service/register", () -> deploy.accept("second"));

        admin.rotate(name, "--to", "services@c1", "--accept", "source-unknown").exits(0);
        consul.at("c1").put("agent/service/deregister/web", "");

        assertThat(consul.at("c1").get("agent/services").fieldNames())
                .toIterable()
                .containsExactly("app");
    }

    @Test
    void aServiceWithEveryKindOfCheckAndASidecarKeepsAllAndStillGoesCriticalWhenItDies() throws IOException {
        HttpServer web = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        web.createContext("/", exchange -> {
            exchange.sendResponseHeaders(
                    exchange.getRequestMethod().equals("POST")
                                    && exchange.getRequestHeaders().containsKey("X-Probe")
                            ? 204
                            : 500,
                    -1);
            exchange.close();
        });
        web.start();
        try {
            asOld.put("agent/service/register", """
                    {"ID": "web-1", "Name": "web", "Address": "10.1.2.3", "Port": 80, "Tags": ["a", "b"], "Meta": {"empty": "", "k": "v"},
                     "Weights": {"Passing": 7, "Warning": 0}, "TaggedAddresses": {"wan": {"Address": "192.0.2.1", "Port": 8080}},
                     "Checks": [
                       {"CheckID": "http", "Name": "by HTTP", "Notes": "a note", "HTTP": "http://127.0.0.1:%1$d/x?y", "Method": "POST", "Body": "b",
                        "Header": {"X-Probe": ["1", ""]}, "TLSSkipVerify": true, "Interval": "1s", "Timeout": "900ms", "DeregisterCriticalServiceAfter": "90m"},
                       {"CheckID": "tcp", "TCP": "127.0.0.1:%1$d", "Interval": "1s", "SuccessBeforePassing": 1, "FailuresBeforeCritical": 2},
                       {"CheckID": "ttl", "TTL": "10m"}],
                     "Connect": {"SidecarService": {"Port": %1$d, "Proxy": {"Config": {"flag": false, "n": 0},
                       "Upstreams": [{"DestinationName": "db", "LocalBindPort": 9191}], "MeshGateway": {"Mode": "local"}},
                       "Checks": [{"Name": "listening", "TCP": "127.0.0.1:%1$d", "Interval": "1s"}, {"Name": "alias", "AliasService": "web-1"}]}}}
                    """.formatted(web.getAddress().getPort()));
            asOld.put("agent/check/update/ttl", Map.of("Status", "passing", "Output", "said by the process"));
            asOld.put(
                    "agent/service/register",
                    Map.of(
                            "Name",
                            "rpc",
                            "Port",
                            1,
                            "Connect",
                            Map.of("Native", true),
                            "Check",
                            Map.of("GRPC", "127.0.0.1:1/x", "GRPCUseTLS", true, "Interval", "10m")));
            await().until(() ->
                    api.passing("web").size() + api.passing("web-sidecar-proxy").size() == 2);
            Map<String, JsonNode> before = consul.stored("c1");
            JsonNode catalog = catalog();

            Admin.Result done;
            try (Repeating client = new Repeating(
                    Duration.ofMillis(5),
                    () -> assertThat(api.passing("web"))
                            .hasSameSizeAs(api.passing("web-sidecar-proxy"))
                            .hasSize(1))) {
                done = admin.rotate(name, "--to", "services@c1", "--accept", "source-unknown")
                        .exits(0);
            }

            assertThat(done.holders()).containsExactly("services@c1 proven");
            assertThat(api.exists(old.accessor())).isFalse();
            assertThat(consul.stored("c1").values())
                    .extracting(file -> file.path("Token").asText())
                    .containsOnly(newSecret(done));
            assertThat(definitions(consul.stored("c1"))).hasSize(9).isEqualTo(definitions(before));
            assertThat(catalog()).isEqualTo(catalog);
            assertThat(consul.at("c1").get("agent/checks").at("/ttl/Output").asText())
                    .isEqualTo("said by the process");
        } finally {
            web.stop(0);
        }

        consul.at("c1").put("agent/check/fail/ttl", "");
        await().atMost(Duration.ofSeconds(20))
                .untilAsserted(() -> assertThat(Stream.of("web", "web-sidecar-proxy")
                                .flatMap(service ->
                                        api.get("health/checks/" + service).findValuesAsText("Status").stream()))
                        .hasSize(5)
                        .containsOnly("critical"));
        consul.at("c1").put("agent/service/deregister/web-1", "");
        await().until(() -> api.get("catalog/service/web-sidecar-proxy").isEmpty());
    }

    @Test
    void onlyWhatTheTokenRegisteredMovesAndARollbackMovesItBack() {
        RawConsul.Token other = api.token("other", WRITE_SERVICES);
        register("c1", "theirs", other.secret());
        asOld.put(
                "agent/check/register",
                Map.of("Name", "ours-on-theirs", "ServiceID", "theirs", "TTL", "10m", "Status", "warning"));
        asOld.put("agent/check/register", Map.of("Name", "disk", "TTL", "10m", "Status", "passing"));
        asOld.put("agent/service/register", Map.of("Name", "bare"));
        consul.at("c1")
                .as(other.secret())
                .put("agent/check/register", Map.of("Name", "theirs-on-ours", "ServiceID", "bare", "TTL", "10m"));
        consul.at("c1")
                .as(other.secret())
                .put(
                        "agent/service/register",
                        Map.of(
                                "Name",
                                "app",
                                "Port",
                                1,
                                "Connect",
                                Map.of("SidecarService", Map.of("Token", old.secret()))));
        Map<String, String> tokens = tokens();

        Admin.Result done = admin.rotate(name, "--to", "services@c*", "--accept", "source-unknown")
                .exits(0);

        assertThat(done.holders()).containsExactly("services@c1 proven", "services@c2 delivered");
        Map<String, String> expected = new HashMap<>(tokens);
        expected.replaceAll((id, token) -> token.equals(old.secret()) ? newSecret(done) : token);
        assertThat(tokens())
                .isEqualTo(expected)
                .containsEntry("app", other.secret())
                .containsEntry("app-sidecar-proxy", newSecret(done));
        assertThat(api.get("health/checks/theirs").findValuesAsText("Status"))
                .containsExactlyInAnyOrder("passing", "warning");

        admin.rotation("rollback", done.text("id")).exits(0);
        assertThat(tokens()).isEqualTo(tokens);
    }

    @Test
    void aServiceInMaintenanceNeverGetsTrafficAndCanStillBeTakenOutOfIt() {
        register("c1", "web", old.secret());
        asOld.put("agent/service/maintenance/web?enable=true&reason=upgrade", "");
        await().until(() -> api.passing("web").isEmpty());

        try (Repeating client = new Repeating(
                Duration.ofMillis(1), () -> assertThat(api.passing("web")).isEmpty())) {
            admin.rotate(name, "--to", "services@c1", "--accept", "source-unknown")
                    .exits(0);
        }

        await().until(() -> api.get("health/checks/web").size() == 2);
        assertThat(api.get("health/state/critical")
                        .valueStream()
                        .map(check -> check.path("Type").asText() + " "
                                + check.path("Notes").asText()))
                .containsExactly("maintenance upgrade");
        consul.at("c1").put("agent/service/maintenance/web?enable=false", "");
        await().until(() -> api.passing("web").size() == 1);
    }

    @Test
    void aGatewayThatWatchesEveryServiceIsMovedWithNoDamage() {
        register("c1", "web", own.secret());
        asOld.put("agent/service/register", Map.of("Kind", "mesh-gateway", "Name", "gateway", "Port", 1));
        await().until(() -> api.passing("gateway").size() == 1);

        assertThat(admin.rotate(name, "--to", "services@c1", "--accept", "source-unknown", "--trial", "2s")
                        .exits(0)
                        .holders())
                .containsExactly("services@c1 proven");
    }

    @Test
    void tagsThatWereSetInTheCatalogSurvive() {
        asOld.put(
                "agent/service/register",
                Map.of("Name", "redis", "Tags", List.of("replica"), "EnableTagOverride", true));
        await().until(() -> api.passing("redis").size() == 1);
        ObjectNode service = (ObjectNode) api.get("catalog/node/c1").at("/Services/redis");
        api.put(
                "catalog/register",
                Map.of("Node", "c1", "SkipNodeUpdate", true, "Service", service.putPOJO("Tags", List.of("primary"))));

        admin.rotate(name, "--to", "services@c1", "--accept", "source-unknown").exits(0);

        assertThat(api.get("catalog/node/c1").at("/Services/redis/Tags").toString())
                .isEqualTo("[\"primary\"]");
    }

    @Test
    @Exhaustive
    void aCrashAfterAnyWriteOfTheMoveIsMadeGoodByResumingOrRollingBack() {
        register("c1", "web", old.secret());
        asOld.put("agent/service/register", Map.of("Name", "bare"));
        asOld.put("agent/service/maintenance/web?enable=true&reason=upgrade", "");
        await().until(() -> api.passing("web").isEmpty());
        Set<String> ids = tokens().keySet();
        List<String> writes = List.of(
                "agent/service/register",
                "agent/check/register",
                "agent/service/maintenance",
                "agent/check/deregister");

        for (String write : writes) {
            for (String verb : List.of("resume", "rollback")) {
                admin.writes = Crash.at("after PUT /v1/" + write);
                assertThatThrownBy(() -> admin.rotate(name, "--to", "services@c1", "--accept", "source-unknown"))
                        .isInstanceOf(Crash.class);
                admin.rotation(
                                verb,
                                admin.workspace()
                                        .rotations()
                                        .records()
                                        .unfinished()
                                        .get(0)
                                        .id())
                        .exits(0);

                assertThat(api.accessorsDescribed(name)).hasSize(1);
                assertThat(tokens()).as(write + ", then " + verb).containsOnlyKeys(ids);
                assertThat(tokens().values())
                        .containsOnly(api.secretOf(api.accessorsDescribed(name).get(0)));
                assertThat(api.markers()).isEmpty();
                assertThat(api.passing("web")).isEmpty();
            }
        }
    }

    private Map<String, String> tokens() {
        return consul.stored("c1").entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, each -> each.getValue().path("Token").asText()));
    }

    /** The stored files, less the token, the state, and the two names that a check may have in either of two places. */
    private static Map<String, JsonNode> definitions(Map<String, JsonNode> stored) {
        Map<String, JsonNode> all = new TreeMap<>();
        stored.forEach((id, file) -> {
            ObjectNode copy = file.deepCopy();
            copy.remove("Token");
            if (copy.has("Check")) {
                copy.withObjectProperty("Check").remove(List.of("Status", "Output"));
                copy.withObjectProperty("ChkType").remove(List.of("CheckID", "Name"));
            }
            all.put(id, copy);
        });
        return all;
    }

    /** All that the catalog has on c1. An unchanged CreateIndex shows that an entry never left. */
    private JsonNode catalog() {
        ArrayNode all = RawConsul.JSON
                .createArrayNode()
                .add(api.get("catalog/node/c1").path("Services"))
                .add(api.get("health/node/c1"));
        all.findParents("ModifyIndex").forEach(entry -> ((ObjectNode) entry).remove(List.of("ModifyIndex", "Output")));
        return all;
    }
}
