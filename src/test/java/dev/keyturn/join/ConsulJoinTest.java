package dev.keyturn.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.consul.config.AgentConfigTemplate;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tls;
import dev.keyturn.lab.Tripwire;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients join a real Consul that encrypts its gossip and verifies every agent. */
@RealServers
class ConsulJoinTest {
    private static final String GOSSIP_KEY = "bGFiIGdvc3NpcCBrZXkgb2YgMzIgY2hhcmFjdGVycy4=";
    private static final int GRPC = Ports.next();
    private static RealConsul consul;

    @RegisterExtension
    final Admin admin = new Admin();

    private final String address = "127.0.0.1:" + Ports.next();
    private RawConsul api;

    @BeforeAll
    static void start() {
        String gossip = "encrypt = \"" + GOSSIP_KEY + "\"\n" + RealConsul.CONNECT;
        consul = new RealConsul()
                .server(
                        "s1",
                        gossip + "bootstrap = true\n" + ConsulRelease.verifyIncomingRpc()
                                + "auto_encrypt { allow_tls = true }\nautopilot { server_stabilization_time = \"1h\" }")
                .ready()
                .client("c1", gossip + ConsulRelease.grpcPort(GRPC))
                .joined();
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    @BeforeEach
    void connect() {
        api = consul.admin();
        admin.connect(consul);
        admin.neverLeak(GOSSIP_KEY);
    }

    @Test
    void aClientJoinsWithATokenOfItsOwnWhichCanThenBeRotatedInOneStep() {
        admin.importCa(consul);
        admin.serve(address);
        String id = admin.joinToken(address, "--host", "web-1.example.com," + consul.reserve("web-1"));

        admin.run(admin.join(id, "web 1")).exits(0);
        assertThat(show(id).text("stage")).isEqualTo("issued");
        consul.startFrom("web-1", admin.path("web 1")).joined();
        assertSpelledForThisReleaseWithGrpc("web-1", "web 1");

        Admin.Result shown = show(id);
        assertThat(shown.text("stage")).isEqualTo("joined");
        String secret = api.secretOf(shown.text("accessor"));
        admin.neverLeak(secret);
        assertThat(Stream.of("web-1", "web-10", "c1")
                        .map(node -> api.as(secret)
                                .call(
                                        "POST",
                                        "internal/acl/authorize",
                                        List.of(Map.of("Resource", "node", "Segment", node, "Access", "write")))
                                .json()
                                .at("/0/Allow")
                                .asBoolean()))
                .containsExactly(true, false, false);
        assertThat(consul.at("web-1")
                        .get("agent/self")
                        .at(
                                consul.isCurrent()
                                        ? "/DebugConfig/ACLTokens/EnablePersistence"
                                        : "/DebugConfig/ACLEnableTokenPersistence")
                        .asBoolean())
                .isTrue();
        assertThat(Io.filesUnder(admin.path("web 1")))
                .hasSize(5)
                .allMatch(file -> Io.mode(file).equals("rw-------"));
        assertThat(admin.rotate(shown.text("accessor")).exits(0).holders()).containsExactly("agent@web-1 proven");
        admin.run(admin.join("none", "web 1", "--if-needed")).exits(0);
    }

    @Test
    void aClientJoinsByTheScriptWhileKeyturnTalksToAClient() {
        admin.importCa(consul);
        // A client that has just joined does not answer for tokens at once.
        await().ignoreExceptions()
                .until(() -> consul.at("c1")
                        .call("POST", "internal/acl/authorize", List.of(Map.of("Resource", "acl", "Access", "write")))
                        .json()
                        .at("/0/Allow")
                        .asBoolean());
        admin.run("cluster", "update", "--consul", consul.url("c1"), "--server-name", "client.dc1.consul")
                .exits(0);
        admin.serve(address);
        String id = admin.joinToken(address, "--host", consul.reserve("web-2"), "--node", "web-2");
        admin.file("join.sh", admin.run("join-token", "script", id).out());

        new Openssl(admin.path("")).sh("sh join.sh 'we\"b' < " + id);
        consul.startFrom("web-2", admin.path("we\"b")).joined().heardOf("c1", "web-2");

        assertThat(api.get("health/node/web-2").findValuesAsText("Status")).containsExactly("passing");
        assertThat(show(id).text("stage")).isEqualTo("joined");
    }

    @Test
    void withoutTheCaKeyAClientJoinsByAutoEncrypt() {
        admin.serve(address);
        assertThat(create("--host", "web-3", "--cert-lifetime", "1h").exits(2).err())
                .contains("Consul will sign");
        String id = admin.joinToken(address, "--host", "web-3," + consul.reserve("web-3"));

        admin.run(admin.join(id, "web")).exits(0);
        consul.startFrom("web-3", admin.path("web")).joined();
        assertSpelledForThisReleaseWithGrpc("web-3", "web");

        assertThat(Io.snapshot(admin.path("web")))
                .containsOnlyKeys("00-keyturn.json", "consul-agent-ca.pem", ".keyturn/join.properties");
        assertThat(show(id).text("kind") + " " + show(id).text("stage")).isEqualTo("consul-auto-encrypt joined");
        admin.run(admin.join("none", "web", "--if-needed")).exits(0);
    }

    @Test
    void aNameThatCouldPassForAServerOrALiveNodeIsRefused() {
        admin.importCa(consul);

        Stream.of(
                        "server.dc1.consul",
                        "web,SERVER.dc2.consul.",
                        "web,*.dc1.consul",
                        "s1.server.dc1.consul",
                        "consul.service.consul",
                        "web,c1.node.dc1.consul")
                .forEach(names -> assertThat(
                                create("--host", names, "--node", "new").refusal())
                        .as(names)
                        .isEqualTo("server-name"));
        assertThat(create("--host", "web", "--node", "server.dc1.consul").refusal())
                .isEqualTo("server-name");
        assertThat(Stream.of(
                                create("--host", "web", "--node", "C1"),
                                create("--host", "s1.example.com"),
                                create("--host", "c1", "--node", "new"))
                        .map(Admin.Result::refusal))
                .containsOnly("node-exists");
        create("--host", "10.0.0.9").exits(2);
        create("--host", "web", "--node", "a\" {}").exits(2);
        assertThat(admin.run("join-token", "list", "--json").json().path("joinTokens"))
                .isEmpty();
    }

    @Test
    void aNameThatCameAliveMeanwhileIsRefusedAtTheListener() {
        admin.importCa(consul);
        admin.serve(address);
        String first = admin.joinToken(address, "--host", "web-4," + consul.reserve("web-4"));
        String second = admin.joinToken(address, "--host", "web-4");
        assertThat(show(second).json().path("warnings").toString()).contains(first);
        admin.run(admin.join(first, "first")).exits(0);
        consul.startFrom("web-4", admin.path("first")).joined();

        assertThat(admin.run(admin.join(second, "second")).refusal()).isEqualTo("node-exists");

        assertThat(show(second).text("state")).isEqualTo("open");
        assertThat(api.accessorsDescribed("Agent token for web-4")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"after preferences", "after PUT /v1/acl/policy", "after PUT /v1/acl/token"})
    void aListenerThatFailsHalfwayMakesOneAgentTokenInAll(String point) {
        admin.importCa(consul);
        String node = "web-" + point.length() + point.charAt(point.length() - 1);
        String id = admin.joinToken(address, "--host", node);
        admin.writes = new Tripwire(point, () -> {
            throw new IllegalStateException("a crash");
        });
        admin.serve(address);

        assertThat(admin.run(admin.join(id, "web")).refusal()).isEqualTo("internal-error");
        assertThat(admin.run(admin.join(id, "thief")).refusal()).isEqualTo("join-token-used");
        admin.run(admin.join(id, "web")).exits(0);

        String accessor = show(id).text("accessor");
        assertThat(api.accessorsDescribed("Agent token for " + node)).containsExactly(accessor);
        assertThat(Io.read(admin.path("web/00-keyturn.json"))).contains(api.secretOf(accessor));
    }

    @Test
    void ofTwoGossipKeysThePrimaryIsGivenOrElseTheDoubtIsNamedAndSoIsAWeakToken() {
        String next = Base64.getEncoder().encodeToString(new byte[32]);
        api.call("POST", "operator/keyring", Map.of("Key", next));
        try {
            if (consul.isCurrent()) {
                admin.importCa(consul);
                admin.serve(address);
                admin.run(admin.join(admin.joinToken(address, "--host", "new"), "new"))
                        .exits(0);
                assertThat(Io.read(admin.path("new").resolve(AgentConfigTemplate.CONFIG)))
                        .contains(GOSSIP_KEY)
                        .doesNotContain(next);
            } else {
                assertThat(create("--host", "new").refusal()).isEqualTo("gossip-key-unknown");
            }
        } finally {
            api.call("DELETE", "operator/keyring", Map.of("Key", next));
        }
        RawConsul.Token weak = api.token("weak", "acl = \"write\"\nagent_prefix \"\" { policy = \"read\" }");
        admin.run(
                        "cluster",
                        "update",
                        "--token-file",
                        admin.file("weak", weak.secret()).toString())
                .exits(0);

        assertThat(create("--host", "new").exits(1).err()).contains("node:read", "keyring:read");
    }

    /** The second server gets no vote and stays out of the WAN pool, so that its death disturbs no other test. */
    @Test
    void aDeadServersNameIsNotGivenToAClientUntilItHasBeenPruned() {
        admin.importCa(consul);
        Supplier<List<Integer>> status = () -> api.get("agent/members")
                .valueStream()
                .filter(member -> member.path("Name").asText().equals("s2"))
                .map(member -> member.path("Status").asInt())
                .toList();
        consul.server("s2", "encrypt = \"" + GOSSIP_KEY + "\"\nports { serf_wan = -1 }");
        await().atMost(Duration.ofSeconds(60)).until(status::get, List.of(1)::equals);
        consul.kill("s2");
        await().atMost(Duration.ofSeconds(90)).until(status::get, each -> !each.equals(List.of(1)));
        api.put("agent/force-leave/s2", "");
        await().until(status::get, List.of(3)::equals);

        assertThat(Stream.of(create("--host", "s2.example.com"), create("--host", "web", "--node", "S2"))
                        .map(Admin.Result::refusal))
                .containsOnly("node-exists");

        api.put("agent/force-leave/s2?prune=1", "");
        await().atMost(Duration.ofSeconds(60)).until(status::get, List::isEmpty);
        create("--host", "s2.example.com").exits(0);
    }

    private void assertSpelledForThisReleaseWithGrpc(String node, String folder) {
        assertThat(consul.validate(admin.path(folder).resolve(AgentConfigTemplate.CONFIG))
                        .strip())
                .isEqualTo("Configuration is valid!");
        await().ignoreExceptions().until(() -> new Tls(consul.address(node), GRPC, false).leaf(), Objects::nonNull);
    }

    private Admin.Result create(String... more) {
        return admin.run(Stream.concat(
                        Stream.of(
                                "join-token",
                                "create",
                                "--json",
                                "--address",
                                address,
                                "--out",
                                admin.path("token").toString()),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    private Admin.Result show(String id) {
        return admin.run("join-token", "show", id, "--json").exits(0);
    }
}
