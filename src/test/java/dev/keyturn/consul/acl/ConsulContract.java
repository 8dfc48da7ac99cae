package dev.keyturn.consul.acl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.ConsulConnections;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.route.StolenNodes;
import dev.keyturn.cluster.route.UnapprovedCommands;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.agent.AgentApi;
import dev.keyturn.consul.agent.AgentLog;
import dev.keyturn.consul.agent.LoggedRefusal;
import dev.keyturn.consul.catalog.CatalogApi;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentInfo;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.kv.KvApi;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Service;
import dev.keyturn.ghost.CatalogComparison;
import dev.keyturn.ghost.SyncMarkers;
import dev.keyturn.host.Hosts;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulLab;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.inventory.TokenNotes;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Keyturn relies on, through its own client. Real Consul and the simulation must both keep it. What only current releases do is skipped on older ones. */
public abstract class ConsulContract {

    @RegisterExtension
    final Admin admin = new Admin();

    private ConsulCluster cluster;
    private AclApi acl;
    private RawConsul raw;

    /** A cluster with the server s1 and the clients c1 and c2. */
    public abstract SavedConsul saved();

    public abstract ConsulLab lab();

    @BeforeEach
    void open() {
        SavedConsul saved = saved();
        cluster = new ConsulCluster(new ConsulConnections(
                saved,
                saved::token,
                Duration.ofSeconds(10),
                Duration.ZERO,
                WriteObserver.logging(),
                noHosts(),
                admin.preferences()));
        acl = cluster.acl();
        raw = lab().admin();
    }

    @AfterEach
    void close() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    void membersAreFoundAndEachDescribesItself() {
        assertThat(cluster.nodes())
                .extracting(Node::name, node -> node.member().server())
                .containsExactly(tuple("c1", false), tuple("c2", false), tuple("s1", true));
        AgentInfo info = agent("c2").info();
        assertThat(info.persistsTokens()).isTrue();
        assertThat(info.tokenTtl()).isBetween(Duration.ofSeconds(1), Duration.ofSeconds(2));
        assertThat(info.domain()).isEqualTo("consul");
        assertThat(cluster.catalog().datacenters()).containsExactly("dc1");
        assertThat(cluster.catalog().connectCa("dc1").trustDomain()).endsWith(".consul");
        assertThat(cluster.catalog().checks())
                .filteredOn(HealthCheck::isNodeLiveness)
                .hasSize(3)
                .allMatch(HealthCheck::isPassing);
        assertThat(cluster.catalog().servers())
                .extracting(CatalogApi.ServerProgress::name)
                .containsExactly("s1");
    }

    @Test
    void aTokenIsCreatedWithTheChosenIdsAndCreatingItAgainIsHarmless() {
        TokenWithSecret model = made("key_prefix \"\" { policy = \"read\" }");
        TokenWithSecret next = new TokenWithSecret(
                model.token().successor(UUID.randomUUID().toString(), Duration.ofHours(1)), Secret.randomUuid());
        acl.create(next);
        acl.create(next);
        AclToken stored = acl.token(next.accessor()).orElseThrow().token();
        assertThat(raw.secretOf(next.accessor())).isEqualTo(next.secret().reveal());
        assertThat(stored.differences(model.token())).containsExactly("ExpirationTime");
        assertThat(stored.lifetime()).contains(Duration.ofHours(1));
        assertThat(acl.resolve(next.secret()).map(AclToken::accessor)).contains(next.accessor());
        assertThat(acl.rules(stored.grants().get(0))).contains("key_prefix \"\" { policy = \"read\" }");
    }

    @Test
    void aDeletedTokenIsGoneAndComesBackWhole() {
        TokenWithSecret token = made("key_prefix \"\" { policy = \"read\" }");
        acl.delete(token.accessor());
        acl.delete(token.accessor());
        assertThat(acl.token(token.accessor())).isEmpty();
        assertThat(acl.resolve(token.secret())).isEmpty();
        acl.create(token);
        assertThat(acl.resolve(token.secret()).orElseThrow().differences(token.token()))
                .isEmpty();
    }

    @Test
    void aDeadCallerIsNotMistakenForAMissingTarget() {
        TokenWithSecret token = made("");
        try (ConsulCluster dead = new ConsulCluster(new ConsulConnections(
                saved(),
                Secret::randomUuid,
                Duration.ofSeconds(10),
                Duration.ZERO,
                WriteObserver.logging(),
                noHosts(),
                admin.preferences()))) {
            assertThatThrownBy(() -> dead.acl().token(token.accessor()))
                    .hasMessageContaining("does not know Keyturn's token");
            assertThatThrownBy(() -> dead.acl().delete(token.accessor()))
                    .hasMessageContaining("does not know Keyturn's token");
        }
        assertThatThrownBy(() -> acl.delete(acl.self().accessor())).hasMessageContaining("not permitted");
    }

    @Test
    void theListHasNoSecretsAndMarksTheInitialAndAnonymousTokens() {
        TokenWithSecret token = made("");
        assertThat(acl.tokens())
                .extracting(each -> each.json().toString())
                .noneMatch(json -> json.contains("SecretID"))
                .anyMatch(json -> json.contains(token.accessor()));
        List<ListedToken> all = TokenList.read(cluster, TokenNotes.NONE).all();
        assertThat(all)
                .filteredOn(each -> each.is(TokenMark.INITIAL_MANAGEMENT))
                .hasSize(1);
        assertThat(all).filteredOn(each -> each.is(TokenMark.ANONYMOUS)).hasSize(1);
    }

    @Test
    void consulSaysWhatATokenMayDoForAnyNumberOfQuestions() {
        List<Permission> asked = IntStream.range(0, 150)
                .mapToObj(i -> Permission.write("node", "n" + i))
                .toList();
        assertThat(acl.allowed(made("node \"n140\" { policy = \"write\" }").secret(), asked))
                .contains(Set.of(Permission.write("node", "n140")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "node_prefix \"n1\" { policy = \"write\" }\nnode \"n12\" { policy = \"read\" }",
                "node_prefix \"\" { policy = \"write\" }\nnode_prefix \"n7\" { policy = \"deny\" }\nnode \"n70\" { policy = \"write\" }",
                "# a lone \" quote\nnode n33 { policy = \"write\" }\nnode \"n 4\" { policy = \"write\" }",
                "{\"node\": {\"\\u006e5\": {\"policy\": \"write\"}, \"N6\": {\"policy\": \"write\"}}}",
                "node \"n\\x38\" { policy = \"write\" }"
            })
    void sparingQuestionsChangesNoAnswer(String rules) {
        String role = raw.put(
                        "acl/role",
                        Map.of("Name", "r" + UUID.randomUUID(), "Policies", List.of(Map.of("ID", raw.policy(rules)))))
                .path("ID")
                .asText();
        Secret token = Secret.of(raw.token(Map.of(
                        "Roles",
                        List.of(Map.of("ID", role)),
                        "ServiceIdentities",
                        List.of(Map.of("ServiceName", "n9"))))
                .secret());
        List<Permission> asked = Stream.concat(
                        Stream.of("", "n 4", "n 41", "N6", "n9-sidecar-proxy"),
                        IntStream.range(0, 130).mapToObj(i -> "n" + i))
                .flatMap(name -> Stream.of(Permission.write("node", name), Permission.write("service", name)))
                .toList();
        Set<Permission> inSmallParts = new HashSet<>();
        for (int start = 0; start < asked.size(); start += 54) {
            inSmallParts.addAll(
                    acl.allowed(token, asked.subList(start, start + 54)).orElseThrow());
        }

        assertThat(inSmallParts).contains(Permission.write("service", "n9"));
        assertThat(acl.allowed(token, asked)).contains(inSmallParts);
    }

    @Test
    void aValueIsReplacedOnlyIfNobodyElseHasWrittenAndKeepsItsFlags() {
        String key = "contract/a b?" + UUID.randomUUID();
        KvApi kv = cluster.kv();
        KvApi.Value absent = kv.get(key);
        assertThat(absent.exists()).isFalse();
        raw.put("kv/" + key.replace("?", "%3F") + "?flags=18446744073709551615", "one");
        assertThat(kv.replace(absent, "lost".getBytes(UTF_8))).isFalse();
        assertThat(kv.replace(kv.get(key), "two".getBytes(UTF_8))).isTrue();
        assertThat(kv.all().values())
                .filteredOn(value -> value.key().equals(key))
                .extracting(value -> new String(value.bytes(), UTF_8), KvApi.Value::flags)
                .containsExactly(tuple("two", "18446744073709551615"));
    }

    @Test
    void anAgentErasesAMarkerWithAWorkingTokenAndLogsWhenItCannot() {
        AgentApi agent = agent("c1").api();
        List<LoggedRefusal> heard = new CopyOnWriteArrayList<>();
        try (AgentLog log = agent.log(agent.self(), heard::add)) {
            agent.setToken(AgentSlot.AGENT, made("").secret());
            cluster.edits().mark("c1", "keyturn-contract");
            agent.setToken(AgentSlot.AGENT, made("").secret());
            await().until(() -> heard.stream().anyMatch(LoggedRefusal::isDeniedNodeSync));
            assertThat(cluster.catalog().nodesMarked("keyturn-contract")).containsExactly("c1");
            agent.setToken(AgentSlot.AGENT, made(RealConsul.AGENT_RULES).secret());
            await().until(() -> !cluster.catalog().isMarked("c1", "keyturn-contract"));
        }
    }

    @Test
    void aRequestWithAnUnknownTokenIsLogged() {
        List<LoggedRefusal> heard = new CopyOnWriteArrayList<>();
        try (AgentLog log = log("s1", heard)) {
            raw.as(UUID.randomUUID().toString()).call("GET", "kv/x", null);
            readToEnd(log);
        }

        assertThat(heard)
                .anyMatch(refusal -> refusal.cause() == LoggedRefusal.Cause.UNKNOWN_TOKEN
                        && refusal.subject().startsWith("GET /v1/kv/x from "));
    }

    @Test
    void onlyTheDefaultSlotCanBeReadBack() {
        AgentApi agent = agent("c2").api();
        TokenWithSecret token = made("");
        assertThat(agent.accepts(token.secret(), null)).isTrue();
        assertThat(agent.accepts(Secret.randomUuid(), null)).isFalse();
        agent.setToken(AgentSlot.DEFAULT, token.secret());
        assertThat(agent.defaultToken().map(AclToken::accessor)).contains(token.accessor());
        agent.setToken(AgentSlot.DEFAULT, Secret.of("anonymous"));
        assertThat(agent.defaultToken()).isEmpty();
    }

    @Test
    void aServiceIsMarkedPutIntoMaintenanceAndRemoved() {
        AgentApi agent = agent("c2").api();
        Secret token = cluster.credential();
        Supplier<Optional<Registration>> listed =
                () -> cluster.catalog().registrations("c2").find("contract/a b");
        Service service = new Service("contract/a b", "contract", "", "", "0", false, List.of(), Map.of(), "", 0, 0);
        agent.services().registerStandIn(new Registration(service.id(), service, List.of()), List.of(), token);
        await().until(() ->
                listed.get().filter(each -> each.status().equals("critical")).isPresent());

        SyncMarkers probes = new SyncMarkers(cluster, "c2", "keyturn-contract");
        probes.place(List.of(listed.get().orElseThrow()), agent, Cancellation.never());
        probes.clear(agent);
        assertThat(raw.get("health/node/c2").findValuesAsText("Notes")).containsOnly("");
        assertThat(raw.get("health/node/c2").findValuesAsText("Type")).contains("ttl");

        agent.services().startMaintenance("contract/a b", "a reason", token);
        await().until(() -> listed.get().orElseThrow().checks().stream()
                .anyMatch(check -> check.isMaintenance() && check.notes().equals("a reason")));
        agent.services().endMaintenance("contract/a b", token);
        await().until(() -> listed.get().orElseThrow().checks().size() == 1);
        assertThat(CatalogComparison.read(cluster, agent("c2"))).singleElement().matches(CatalogComparison::agrees);

        agent.services().deregisterService("contract/a b", token);
        agent.services().deregisterService("contract/a b", token);
        await().until(() -> listed.get().isEmpty());
    }

    @ParameterizedTest
    @CsvSource({"s1, UNKNOWN_TOKEN", "s1, DENIED", "c1, UNKNOWN_TOKEN", "c1, DENIED"})
    void aRefusalThatIsCausedOnPurposeIsRecognisedAndIsNoNewsToAnybody(String node, LoggedRefusal.Cause cause) {
        List<LoggedRefusal> heard = new CopyOnWriteArrayList<>();
        try (AgentLog colleagues = log(node, heard);
                AgentLog log = log(node, heard)) {
            log.causeRefusal(cause);
            await().until(log::hasShownRefusal);
            readToEnd(colleagues);
        }

        assertThat(kindsOf(heard)).isEmpty();
    }

    @Test
    void dnsFailsInSilenceOnAServerAndLogsOnlyACallOnAClient() {
        assumeTrue(lab().isCurrent());
        Map<String, List<LoggedRefusal.Kind>> kinds = new HashMap<>();
        for (String node : List.of("s1", "c1")) {
            List<LoggedRefusal> heard = new CopyOnWriteArrayList<>();
            assertThat(lab().answersDns(node)).isTrue();
            try (AgentLog log = log(node, heard)) {
                lab().setSlot(node, "default", UUID.randomUUID().toString());
                assertThat(lab().answersDns(node)).isFalse();
                lab().setSlot(node, "default", "");
                readToEnd(log);
            }
            kinds.put(node, kindsOf(heard));
        }

        assertThat(kinds).isEqualTo(Map.of("s1", List.of(), "c1", List.of(LoggedRefusal.Kind.LOOKUP)));
    }

    @Test
    void aLookupOverHttpIsNotTakenForDns() {
        List<LoggedRefusal> heard = new CopyOnWriteArrayList<>();
        try (AgentLog log = log("c1", heard)) {
            lab().at("c1").as(UUID.randomUUID().toString()).call("GET", "health/service/web", null);
            readToEnd(log);
        }

        assertThat(heard)
                .extracting(LoggedRefusal::kind)
                .contains(LoggedRefusal.Kind.REQUEST)
                .doesNotContain(LoggedRefusal.Kind.LOOKUP);
    }

    @Test
    void aTransactionRefusesFieldsThatTheCatalogShowsAndMarkingLosesNone() {
        assumeTrue(lab().isCurrent());
        lab().at("c2")
                .put(
                        "agent/service/register",
                        Map.of(
                                "Name",
                                "timed",
                                "Check",
                                Map.of("TCP", "127.0.0.1:1", "Interval", "24h0m0s", "Timeout", "7s")));
        Supplier<ObjectNode> listed = () -> (ObjectNode) raw.get("health/node/c2")
                .valueStream()
                .filter(check -> check.path("ServiceID").asText().equals("timed"))
                .findFirst()
                .orElseThrow();
        ObjectNode before = await().ignoreExceptions()
                .until(listed::get, check -> check.path("Interval").asText().equals("24h0m0s"));

        RawConsul.Answer whole =
                raw.call("PUT", "txn", List.of(Map.of("Check", Map.of("Verb", "cas", "Check", before))));
        cluster.edits().markers("c2", "keyturn-contract").mark(Set.of("service:timed"), Set.of(), Cancellation.never());
        cluster.edits().markers("c2", "keyturn-contract").unmarkChecks(Map.of());

        assertThat(whole.status()).isEqualTo(400);
        assertThat(whole.body()).contains("unknown field \"Interval\"");
        assertThat(listed.get().remove("ModifyIndex").asLong())
                .isGreaterThan(before.remove("ModifyIndex").asLong());
        assertThat(listed.get().remove(List.of("ModifyIndex"))).isEqualTo(before);
    }

    @Test
    void aNodeKeepsItsLocalityWhileItIsMarked() {
        assumeTrue(lab().isCurrent());
        Map<String, String> locality = Map.of("Region", "north", "Zone", "a");

        JsonNode marked = betweenFullSyncs(() -> {
            ObjectNode entry = (ObjectNode) raw.get("catalog/node/c2").path("Node");
            // Consul takes a change of locality only together with another.
            JsonNode meta = entry.withObjectProperty("Meta").put("located", "yes");
            raw.put(
                    "catalog/register",
                    entry.retain("ID", "Node", "Address", "TaggedAddresses")
                            .putPOJO("Locality", locality)
                            .set("NodeMeta", meta));
            cluster.edits().mark("c2", "keyturn-locality");
            return raw.get("catalog/node/c2").path("Node");
        });
        cluster.edits().unmark("c2", "keyturn-locality");

        assertThat(marked.path("Meta").has("keyturn-locality")).isTrue();
        assertThat(marked.path("Locality")).isEqualTo(RawConsul.JSON.valueToTree(locality));
        lab().awaitSync("c2");
    }

    @Test
    void registeringTheSameWithAnotherTokenStartsASyncOnlyOnOldReleases() {
        Map<String, Object> service = Map.of("Name", "same");
        lab().at("c2").put("agent/service/register", service);
        await().until(() -> cluster.catalog().registrations("c2").find("same").isPresent());

        boolean markerStays = betweenFullSyncs(() -> {
            cluster.edits().markers("c2", "keyturn-contract").mark(Set.of(), Set.of("same"), Cancellation.never());
            lab().at("c2")
                    .as(made("service \"same\" { policy = \"write\" }").secret().reveal())
                    .put("agent/service/register", service);
            return raw.get("catalog/node/c2").at("/Services/same/Meta").has("keyturn-contract");
        });

        assertThat(markerStays).isEqualTo(lab().isCurrent());
    }

    @Test
    void anAgentTakesACheckThatItDoesNotKnowOutOfTheCatalogWithItsOwnToken() {
        assumeTrue(lab().isCurrent());
        lab().at("c2").put("agent/service/register", Map.of("Name", "bare"));
        await().until(() -> cluster.catalog().registrations("c2").find("bare").isPresent());

        cluster.edits().setCheck("c2", "bare", "added", "critical", "");
        lab().awaitSync("c2");

        await().until(() ->
                !raw.get("health/node/c2").findValuesAsText("CheckID").contains("added"));
        assertThat(agent("c2").info().deregistersWithOwnToken()).isTrue();
    }

    @Test
    void anAgentStoresAFieldThatItRefusesAndTakesAnAbsentOneForTrue() {
        assumeTrue(lab().isCurrent());
        lab().at("c2")
                .put(
                        "agent/service/register",
                        Map.of("Name", "h2", "Check", Map.of("H2PING", "127.0.0.1:1", "Interval", "24h")));

        assertThat(lab().stored("c2")
                        .get("service:h2")
                        .at("/ChkType/H2PingUseTLS")
                        .asBoolean())
                .isTrue();
        assertThat(lab().stored("c2").get("h2").path("Service").has("PeerName")).isTrue();
        assertThat(lab().at("c2")
                        .call("PUT", "agent/service/register", Map.of("Name", "h2", "PeerName", ""))
                        .body())
                .contains("unknown field \"PeerName\"");
    }

    @Test
    void theCommunityEditionHasNoBlindSpot() {
        assertThat(raw.call("GET", "namespaces", null).status()).isEqualTo(404);
        assertThat(cluster.blindSpots().all("")).isEmpty();
    }

    /** Does the work until no full sync of c2, which would undo it, has come in between. */
    private <T> T betweenFullSyncs(Supplier<T> work) {
        AtomicReference<T> result = new AtomicReference<>();
        await().until(() -> {
            cluster.edits().mark("c2", "keyturn-no-sync");
            result.set(work.get());
            return cluster.catalog().isMarked("c2", "keyturn-no-sync");
        });
        cluster.edits().unmark("c2", "keyturn-no-sync");
        return result.get();
    }

    /** Less the agent's syncs, which on a shared cluster may still be failing over what another test has left. */
    private static List<LoggedRefusal.Kind> kindsOf(List<LoggedRefusal> heard) {
        return heard.stream()
                .filter(refusal -> !refusal.isAgentsOwn() && !refusal.isBlockedSync())
                .map(LoggedRefusal::kind)
                .toList();
    }

    private AgentLog log(String node, List<LoggedRefusal> heard) {
        return agent(node).api().log(agent(node).info(), heard::add);
    }

    private static void readToEnd(AgentLog log) {
        log.causeRefusal(LoggedRefusal.Cause.UNKNOWN_TOKEN);
        await().until(log::hasShownRefusal);
    }

    private static HostAccess noHosts() {
        return new HostAccess(
                List.of(),
                new Hosts(Map.of(), Duration.ofSeconds(1), null, WriteObserver.logging()),
                UnapprovedCommands.SECTION.empty(),
                StolenNodes.NONE);
    }

    private Agent agent(String name) {
        return cluster.agent(cluster.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElseThrow());
    }

    private TokenWithSecret made(String rules) {
        return acl.token(raw.token("contract", rules).accessor()).orElseThrow();
    }
}
