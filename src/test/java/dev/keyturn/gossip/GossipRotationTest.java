package dev.keyturn.gossip;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tripwire;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two real datacenters that encrypt their gossip. Each test leaves them on one key. */
@RealServers
@Exhaustive
class GossipRotationTest {
    private static final String FIRST = "bGFiIGdvc3NpcCBrZXkgb2YgMzIgY2hhcmFjdGVycy4=";
    private static final List<String> NODES = List.of("s1", "c1", "c2", "t1");
    private static RealConsul consul;

    @RegisterExtension
    final Admin admin = new Admin();

    private String before;

    @BeforeAll
    static void start() {
        String gossip = "# The key of all pools.\nencrypt = \"" + FIRST + "\"\n";
        consul = new RealConsul()
                .server("s1", "bootstrap = true\n" + gossip)
                .ready()
                .client("c1", gossip)
                .client("c2", gossip);
        String replication = consul.admin().managementToken("replication").secret();
        consul.server(
                        "t1",
                        "dc2",
                        gossip + "bootstrap = true\nacl { enable_token_replication = true, tokens { replication = \""
                                + replication + "\" } }")
                .joined("dc1", "dc2");
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    @BeforeEach
    void connect() {
        admin.connect(consul);
        before = onlyKey();
    }

    @Test
    void noNodeEverFailsAndOneWithAnEmptyDataFolderRejoinsFromItsConfiguration() {
        assertThat(admin.quietly("gossip", "rotate").exits(3).blockers()).containsExactly("config-keeps-key");
        admin.run("host", "add", "*", "--local").exits(0);
        admin.importCa(consul);
        String address = "127.0.0.1:" + Ports.next();
        String token = admin.joinToken(address, "--host", "web.example.com");
        Path playbook = admin.file("vars.yml", "consul_encrypt: '" + before + "' # keep\n");
        Map<String, Integer> logged = new HashMap<>();
        NODES.forEach(
                name -> logged.put(name, Io.read(consul.file(name + ".log")).length()));

        Admin.Result done = admin.quietly(
                        "gossip", "rotate", "--to", "file:" + playbook, "--to", "run:cat > " + admin.path("fed"))
                .exits(0);

        String after = onlyKey();
        assertThat(after).isNotEqualTo(before);
        assertThat(done.text("kind") + " " + done.text("newKey"))
                .isEqualTo("gossip " + GossipKeys.fingerprint(Secret.of(after)));
        assertThat(playbook).hasContent("consul_encrypt: '" + after + "' # keep\n");
        assertThat(admin.path("fed")).hasContent(after);
        assertConfigured(after);
        JsonNode listed = admin.run("gossip", "list", "--json").exits(0).json().path("keys");
        assertThat(listed).singleElement().satisfies(key -> {
            assertThat(key.path("primary").asBoolean()).isTrue();
            assertThat(ConsulReply.texts(key.path("nodes"))).containsExactlyInAnyOrder("s1", "c1", "c2", "dc2/t1");
        });
        admin.serve(address);
        admin.run(admin.join(token, "web")).exits(0);
        assertThat(Io.read(admin.path("web/00-keyturn.json"))).contains(after);
        NODES.forEach(name -> assertThat(Io.read(consul.file(name + ".log")).substring(logged.get(name)))
                .doesNotContain("EventMemberFailed", "Marking", "No installed keys could decrypt"));

        String id = Io.read(consul.file("c2/node-id"));
        consul.leave("c2");
        Io.deleteTree(consul.file("c2"));
        Io.write(Io.get(() -> Files.createDirectory(consul.file("c2"))).resolve("node-id"), id);
        consul.start("c2");
        awaitAlive("c2");
        assertThat(onlyKey()).isEqualTo(after);

        admin.rotation("rollback", done.text("id")).exits(0);
        assertThat(onlyKey()).isEqualTo(before);
        assertConfigured(before);
        assertThat(admin.path("fed")).hasContent(before);
    }

    @Test
    void itPausesForANodeThatDiesAndGoesOnOnceThatIsBack() {
        admin.run("host", "add", "*", "--local").exits(0);
        admin.writes = new Tripwire("after POST /v1/operator/keyring", () -> consul.kill("c1"));

        Admin.Result paused = admin.quietly("gossip", "rotate").exits(3);

        assertThat(paused.json().at("/pause/code").asText()).isEqualTo("node-down");
        assertThat(paused.err()).contains("c1 is down");
        assertThat(admin.run("gossip", "list", "--json")
                        .exits(3)
                        .json()
                        .path("keys")
                        .findValuesAsText("primary"))
                .containsExactly("true", "false");
        assertThat(admin.quietly("gossip", "rotate").exits(3).blockers()).contains("already-rotating");
        consul.start("c1");
        awaitAlive("c1");
        admin.rotation("resume", paused.text("id")).exits(0);
        assertThat(onlyKey()).isNotEqualTo(before);
        assertConfigured(onlyKey());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"after POST /v1/operator", "after PUT /v1/operator", "after file", "after DELETE /v1/operator"})
    void aCrashAtAnyStepIsUndone(String moment) {
        admin.run("host", "add", "*", "--local").exits(0);
        admin.writes = Crash.at(moment);
        assertThatThrownBy(() -> admin.quietly("gossip", "rotate")).isInstanceOf(Crash.class);
        admin.writes = WriteObserver.logging();

        admin.rotation(
                        "rollback",
                        admin.workspace().procedures().unfinished().get(0).id())
                .exits(0);

        assertThat(onlyKey()).isEqualTo(before);
        assertConfigured(before);
        admin.workspace();
        assertThat(admin.preferences().all(GossipRotation.TABLE))
                .singleElement()
                .extracting(GossipRotation::keys)
                .isNull();
    }

    private static void assertConfigured(String key) {
        NODES.forEach(name -> assertThat(Io.read(consul.file(name + "-own.hcl")))
                .contains("# The key of all pools.\nencrypt = \"" + key + "\"\n"));
    }

    /** Fails unless every member of both datacenters and of the WAN has the same single key. */
    private String onlyKey() {
        JsonNode pools = consul.admin().get("operator/keyring");
        String key = pools.at("/0/Keys").fieldNames().next();
        admin.neverLeak(key);
        assertThat(pools)
                .hasSize(3)
                .allSatisfy(pool -> assertThat(pool.path("Keys")
                                .propertyStream()
                                .map(entry -> entry.getKey() + " " + entry.getValue()))
                        .containsExactly(key + " " + pool.path("NumNodes")));
        return key;
    }

    private static void awaitAlive(String node) {
        await().atMost(Duration.ofSeconds(60)).ignoreExceptions().until(() -> {
            consul.restartPanicked();
            return consul.admin()
                            .get("agent/members")
                            .valueStream()
                            .anyMatch(member -> member.path("Name").asText().equals(node)
                                    && member.path("Status").asInt() == 1)
                    && consul.at(node).call("GET", "agent/self", null).status() == 200;
        });
    }

    @Test
    void aFileThatDoesNotExistBlocksAndAConfigurationThatKeepsTheOldKeyIsNamed() {
        admin.run("host", "add", "*", "--local").exits(0);
        assertThat(admin.quietly("gossip", "rotate", "--to", "file:" + admin.path("mistyped"))
                        .exits(3)
                        .blockers())
                .containsExactly("file-missing");
        Path configuration = consul.file("c1-own.hcl");
        String original = Io.read(configuration);
        String escaped = "\\u00%02x".formatted((int) before.charAt(0)) + before.substring(1);
        Io.write(configuration, original.replace(before, escaped));
        assertThat(admin.quietly("gossip", "rotate").exits(3).blockers()).containsExactly("config-keeps-key");
        Admin.Result done = admin.quietly("gossip", "rotate", "--to", "run@c1:cat >/dev/null")
                .exits(3);
        Io.write(configuration, original.replace(before, onlyKey()));
        assertThat(done.text("state")).isEqualTo("done");
        assertThat(done.json().path("errors").findValuesAsText("source")).containsExactly("c1");
    }
}
