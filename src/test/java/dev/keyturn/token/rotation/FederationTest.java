package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Repeating;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two real datacenters with token replication. Each has a client called c1, and the secondary has two servers. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@RealServers
class FederationTest {
    private static final String REPLICATES =
            "acl = \"write\"\noperator = \"write\"\nservice_prefix \"\" { policy = \"read\", intentions = \"read\" }";
    /** Where the secondary's client says that other datacenters find it. Nothing listens there. */
    private static final String WAN_ADDRESS = "127.0.0.8";

    private static RealConsul consul;
    private static RawConsul api;
    private static RawConsul far;

    @RegisterExtension
    final Admin admin = new Admin();

    @BeforeAll
    static void start() {
        consul = new RealConsul()
                .server("s1", "bootstrap = true\ntranslate_wan_addrs = true")
                .ready()
                .client("c1", "");
        api = consul.admin();
        String secondary = "acl { enable_token_replication = true, tokens { replication = \""
                + api.token("replication", REPLICATES).secret() + "\" } }\n";
        consul.server("far", "dc2", secondary + "bootstrap = true")
                .server("far2", "dc2", secondary + "retry_join = [\"" + consul.address("far") + "\"]")
                .clientOf("far", "dc2", "twin", "node_name = \"c1\"\nadvertise_addr_wan = \"" + WAN_ADDRESS + "\"")
                .joined("dc1", "dc2");
        far = consul.at("far");
        api.put("config", Map.of("Kind", "service-defaults", "Name", "kept", "Protocol", "http"));
        await().atMost(Duration.ofSeconds(60))
                .until(() -> far.get("config/service-defaults").size() == 1);
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    @BeforeEach
    void connect() {
        replicated(admin.connect(consul));
        admin.run("cluster", "update", "--agent-address", "dc2/c1=" + consul.address("twin"))
                .exits(0);
    }

    @AfterEach
    void noProbeIsLeft() {
        assertThat(api.get("acl/policies").toString()).doesNotContain("keyturn-probe");
    }

    @Test
    @Order(1)
    void theReplicationTokenNeedsEveryServerAndIsProvenAndTheSecondaryKeepsFollowing() {
        String old = api.accessorsDescribed("replication").get(0);
        assertThat(admin.rotate(old, "--to", "agent@far:replication").exits(3).blockers())
                .containsExactly("replication-incomplete");
        assertThat(admin.rotate(api.token("weak", "").accessor(), "--to", "agent@far*:replication")
                        .exits(3)
                        .blockers())
                .containsExactly("agent-lacks-rights");

        Admin.Result missed =
                admin.rotate(old, "--to", "run:true", "--trial", "3s").exits(3);
        assertThat(missed.json().at("/pause/code").asText()).isIn("replication-stopped", "trial-damage");
        assertThat(api.exists(old)).isTrue();
        assertThat(admin.rotation("resume", missed.text("id"), "--to", "agent@dc2/far:replication")
                        .exits(3)
                        .blockers())
                .containsExactly("replication-incomplete");
        Admin.Result done = admin.rotation(
                        "resume", missed.text("id"), "--to", "agent@dc2/far*:replication", "--trial", "1s")
                .exits(0);

        assertThat(done.holders()).contains("agent@dc2/far:replication proven", "agent@dc2/far2:replication proven");
        assertThat(Stream.of("far", "far2").map(node -> consul.slot(node, "replication")))
                .containsOnly(api.secretOf(done.text("newAccessor")));
        assertThat(List.of(api.exists(old), far.exists(old))).containsOnly(false);
        RawConsul.Token later = api.token("later", "");
        api.put("config", Map.of("Kind", "service-defaults", "Name", "later", "Protocol", "http"));
        await().atMost(Duration.ofSeconds(60))
                .until(() -> far.exists(later.accessor())
                        && far.get("config/service-defaults").size() == 2);
    }

    @Test
    @Order(2)
    void aGlobalTokenIsFoundDeliveredAndTriedInBothDatacenters() {
        RawConsul.Token old = shared("global", RealConsul.AGENT_RULES + "\nservice \"billing\" { policy = \"write\" }");
        Stream.of("c1", "twin").forEach(node -> consul.setSlot(node, "agent", old.secret()));
        far.put("kv/far/token", old.secret());
        consul.at("twin").as(old.secret()).register("billing");
        admin.run("host", "add", "*", "--local").exits(0);

        assertThat(admin.run("token", "holders", "global", "--json")
                        .exits(0)
                        .json()
                        .findValuesAsText("holder"))
                .containsExactlyInAnyOrder("agent@dc1/c1", "agent@dc2/c1", "services@dc2/c1", "kv@dc2:far/token");
        admin.run("host", "remove", "*").exits(0);
        assertThat(admin.rotate("global", "--to", "agent@c1", "--plan").exits(3).holders())
                .containsExactly("agent@dc1/c1 pending");
        Admin.Result paused;
        try (Repeating syncing = consul.keepSyncing("twin")) {
            paused = admin.rotate("global", "--to", "agent@dc1/c1", "--to", "kv@dc2:far/token", "--trial", "20s")
                    .exits(3);
        }
        assertThat(paused.json().at("/pause/message").asText()).contains("dc2/c1");
        admin.run("host", "add", "*", "--local").exits(0);
        Admin.Result done = admin.rotation(
                        "resume",
                        paused.text("id"),
                        "--to",
                        "agent@dc2/c1",
                        "--to",
                        "services@dc2/c1",
                        "--accept",
                        "source-unknown",
                        "--trial",
                        "1s")
                .exits(0);

        assertThat(done.holders())
                .containsExactly(
                        "kv@dc2:far/token delivered",
                        "agent@dc1/c1 proven",
                        "agent@dc2/c1 proven",
                        "services@dc2/c1 proven");
        assertThat(List.of(
                        consul.slot("c1", "agent"),
                        consul.slot("twin", "agent"),
                        far.value("far/token"),
                        consul.stored("twin").get("billing").path("Token").asText()))
                .containsOnly(api.secretOf(done.text("newAccessor")));
        assertThat(far.exists(old.accessor())).isFalse();
        assertThat(Stream.of(api, far).flatMap(each -> each.markers().stream())).isEmpty();
    }

    @Test
    @Order(3)
    void aLocalTokenIsListedRotatedAndRolledBackInItsOwnDatacenter() {
        String policy = api.policy(RealConsul.AGENT_RULES);
        RawConsul.Token old = await().ignoreExceptions()
                .until(
                        () -> far.token(Map.of(
                                "Description", "far local", "Local", true, "Policies", List.of(Map.of("ID", policy)))),
                        Objects::nonNull);
        consul.setSlot("far2", "agent", old.secret());

        assertThat(admin.run("token", "list", "--search", "far local", "--json")
                        .exits(0)
                        .json()
                        .findValuesAsText("datacenter"))
                .containsExactly("dc2");
        assertThat(admin.rotate("far local", "--to", "agent@s1").exits(3).blockers())
                .containsExactly("unknown-node");
        Admin.Result done =
                admin.rotate("far local", "--to", "agent@far2", "--trial", "1s").exits(0);

        assertThat(done.holders()).containsExactly("agent@dc2/far2 proven");
        assertThat(far.accessorsDescribed("far local")).containsExactly(done.text("newAccessor"));
        assertThat(api.accessorsDescribed("far local")).isEmpty();
        admin.rotation("rollback", done.text("id"), "--trial", "0s").exits(0);
        assertThat(far.accessorsDescribed("far local")).containsExactly(old.accessor());
        assertThat(consul.slot("far2", "agent")).isEqualTo(old.secret());
    }

    @Test
    @Order(4)
    void ghostsAndCertificatesOfTheOtherDatacenterAreFound() {
        RawConsul.Token dead = shared("doomed", "service \"stale\" { policy = \"write\" }");
        consul.at("twin").as(dead.secret()).register("stale");
        await().until(() -> far.passing("stale").size() == 1);
        api.delete("acl/token/" + dead.accessor());
        await().until(() -> !far.works(dead.secret())
                && consul.at("twin")
                                .as(dead.secret())
                                .call("GET", "agent/services", null)
                                .status()
                        == 403);
        consul.at("twin").put("agent/check/fail/service:stale", "");

        assertThat(admin.run("ghosts", "scan", "--settle", "1s", "--json")
                        .exits(3)
                        .json()
                        .path("ghosts")
                        .findValuesAsText("node"))
                .containsExactly("dc2/c1");
        admin.quietly("ghosts", "repair", "stale", "--node", "dc2/c1", "--action", "quarantine")
                .exits(0);
        assertThat(far.passing("stale")).isEmpty();
        admin.quietly("ghosts", "repair", "stale", "--node", "dc2/c1", "--action", "remove")
                .exits(0);

        assertThat(far.get("catalog/service/stale")).isEmpty();
        assertThat(admin.run("cert", "scan", "--json").json().path("nodes").findValuesAsText("node"))
                .containsExactlyInAnyOrder("dc1/c1", "dc1/s1", "dc2/c1", "dc2/far", "dc2/far2");
        assertThat(admin.run("cluster", "check", "--json")
                        .exits(0)
                        .json()
                        .path("agents")
                        .findValuesAsText("datacenter"))
                .containsExactly("dc1", "dc1", "dc2", "dc2", "dc2");
        assertThat(admin.run("cluster", "update", "--consul", consul.url("s1") + "," + consul.url("far"))
                        .exits(1)
                        .err())
                .contains("lead to different places");
    }

    @Test
    @Order(4)
    void wanAddressesThatThePrimaryShowsAreNeitherGhostsNorWrittenToTheSecondarysCatalog() {
        Map<String, Object> wan = Map.of("Address", WAN_ADDRESS, "Port", 2);
        consul.at("twin")
                .put(
                        "agent/service/register",
                        Map.of(
                                "Name",
                                "gateway",
                                "Address",
                                "127.0.0.9",
                                "Port",
                                1,
                                "TaggedAddresses",
                                Map.of("wan", wan, "wan_ipv4", wan)));
        Function<RawConsul, List<String>> shown = server -> Stream.of(
                        "/Node/Address", "/Services/gateway/Address", "/Services/gateway/Port")
                .map(field -> server.get("catalog/node/c1?dc=dc2").at(field).asText())
                .toList();
        await().until(() -> shown.apply(api).equals(List.of(WAN_ADDRESS, WAN_ADDRESS, "2")));
        Set<List<String>> afterWrites = ConcurrentHashMap.newKeySet();
        admin.writes = Crash.watching(moment -> afterWrites.add(shown.apply(far)));

        admin.run("ghosts", "scan", "--settle", "0s").exits(0);
        admin.rotate(
                        shared("gateway", "service \"gateway\" { policy = \"write\" }")
                                .accessor(),
                        "--to",
                        "run:true",
                        "--trial",
                        "100ms")
                .exits(0);

        assertThat(afterWrites).containsExactly(List.of(consul.address("twin"), "127.0.0.9", "1"));
        consul.at("twin").put("agent/service/deregister/gateway", "");
    }

    @Test
    @Order(5)
    void aLeakedReplicationTokenDiesInTheSecondaryThroughItsSuccessor() {
        String accessor = api.accessorsDescribed("replication").get(0);

        Admin.Result revoked = admin.quietly("token", "revoke", accessor, "--settle", "0s");
        assertThat(api.exists(accessor)).isFalse();
        assertThat(revoked.exits(3).json().path("errors").toString()).contains("agent@dc2/SERVERS:replication");
        assertThat(admin.rotation("resume", revoked.text("id"), "--to", "agent@dc2/typo:replication")
                        .exits(3)
                        .blockers())
                .containsExactly("unknown-node");

        Admin.Result done = admin.rotation("resume", revoked.text("id"), "--to", "agent@dc2/far*:replication")
                .exits(3);
        assertThat(done.text("state")).isEqualTo("done");
        assertThat(done.json().path("errors").findValuesAsText("message"))
                .singleElement()
                .asString()
                .contains("no host access");
        assertThat(done.holders())
                .containsExactly("agent@dc2/far:replication proven", "agent@dc2/far2:replication proven");
        assertThat(List.of(far.exists(accessor), far.exists(done.text("newAccessor"))))
                .containsExactly(false, true);
        assertThat(far.get("config/service-defaults")).hasSize(2);
    }

    @Test
    @Order(6)
    void aDatacenterThatCannotBeCheckedKeepsAGlobalTokenButNeitherALocalNorALeakedOne() {
        RawConsul.Token begun = shared("begun", "");
        String id = admin.rotate("begun", "--to", "manual:somewhere").exits(3).text("id");
        String local = admin.rotate(far.token(Map.of("Local", true)).accessor(), "--to", "run:true")
                .exits(0)
                .text("newAccessor");
        String secret = admin.file("local", far.secretOf(local)).toString();
        Stream.of("far", "far2").forEach(consul::kill);

        assertThat(admin.quietly("token", "revoke", "--secret-file", secret)
                        .exits(1)
                        .err())
                .contains("may be a local token of dc2")
                .doesNotContain("works no longer");
        assertThat(admin.quietly("token", "revoke", local).exits(1).err()).contains("may be a local token of dc2");

        assertThat(admin.rotation("resume", id, "--confirm", "somewhere")
                        .exits(3)
                        .json()
                        .at("/pause/code")
                        .asText())
                .isEqualTo("datacenter-unchecked");
        assertThat(api.exists(begun.accessor())).isTrue();
        assertThat(admin.rotate(api.token("next", "").accessor(), "--to", "run:true")
                        .exits(3)
                        .blockers())
                .containsExactly("datacenter-unchecked");
        admin.rotate(api.token(Map.of("Local", true)).accessor(), "--to", "run:true")
                .exits(0);
        assertThat(admin.run("token", "list", "--json")
                        .exits(3)
                        .json()
                        .at("/errors/0/source")
                        .asText())
                .isEqualTo("dc2");
        RawConsul.Token leaked = api.token("leaked", "");
        admin.quietly("token", "revoke", "leaked", "--settle", "0s").exits(3);
        assertThat(api.exists(leaked.accessor())).isFalse();

        admin.rotation("resume", id, "--accept", "datacenter-unchecked").exits(0);
        assertThat(api.exists(begun.accessor())).isFalse();
    }

    private RawConsul.Token shared(String description, String rules) {
        return replicated(api.token(description, rules));
    }

    /** Policies are replicated apart from tokens, and may come later. */
    private RawConsul.Token replicated(RawConsul.Token token) {
        String policy = api.read(token.accessor()).at("/Policies/0/ID").asText();
        await().atMost(Duration.ofSeconds(60))
                .until(() -> Stream.of("far", "far2")
                        .map(consul::at)
                        .allMatch(server -> server.as(token.secret())
                                                .call("GET", "acl/token/self?stale", null)
                                                .status()
                                        == 200
                                && server.call("GET", "acl/policy/" + policy + "?stale", null)
                                                .status()
                                        == 200));
        return token;
    }
}
