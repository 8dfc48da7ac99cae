package dev.keyturn.cert.rollover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Tls;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Three real servers that ask for certificates, and two clients that list no CA and share one certificate. All share the CA file. */
class ConsulRolloverTest extends RolloverContract {
    private static final List<String> SERVERS = List.of("s1", "s2", "s3");

    private RealConsul consul;
    private String secret;

    @BeforeAll
    void start() {
        consul = new RealConsul();
        SERVERS.forEach(name -> consul.server(name, "bootstrap_expect = 3\n" + ConsulRelease.verifyIncoming()));
        consul.ready().client("c1", "").client("c2", "").joined();
        secret = consul.admin().managementToken("rollover").secret();
        Io.get(() -> Files.copy(
                consul.caFile(), Files.createDirectory(consul.file("client")).resolve("consul-agent-ca.pem")));
    }

    @AfterAll
    void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    @BeforeEach
    void connect() {
        admin.run(
                        "cluster",
                        "add",
                        "lab",
                        "--consul",
                        consul.url("s1"),
                        "--ca-file",
                        consul.caFile().toString(),
                        "--token-file",
                        admin.file("token", secret).toString(),
                        "--client-cert",
                        client().certificate().toString(),
                        "--client-key",
                        client().key().toString())
                .exits(0);
        admin.importCa(consul);
        admin.run("host", "add", "*", "--local").exits(0);
    }

    @Test
    @Order(2)
    @Exhaustive
    void interruptedAtEachKindOfWriteOfEachStepItResumesAndSoDoesItsRollback() {
        Map<Path, String> before = caFiles();
        Set<String> crashed = new HashSet<>();
        admin.writes = Crash.watching(moment -> {
            String kind = moment.replaceFirst("^(\\w+ \\w+).*", "$1");
            if ((kind.matches("after (file|install_pair)") || isReload(moment))
                    && crashed.add(latest().reverse() + " " + latest().step() + " " + kind)) {
                throw new Crash(moment);
            }
        });

        assertThat(persist("ca", "rotate")).isEqualTo("done");
        assertThat(peers())
                .isNotEmpty()
                .allSatisfy(peer -> assertThat(
                                peer.port().leaf().getIssuerX500Principal().getName())
                        .contains("lab CA"));
        assertThat(persist("rotation", "rollback", latest().id())).isEqualTo("rolled-back");

        assertThat(crashed)
                .contains(
                        "false 2 after file",
                        "false 3 after install_pair",
                        "false 5 after file",
                        "true 3 after install_pair",
                        "true 5 after file");
        assertThat(caFiles()).isEqualTo(before);
        assertMutualTrust();
        write(client(), -10);
    }

    @Override
    List<Peer> peers() {
        return Stream.concat(
                        SERVERS.stream()
                                .map(name -> peer(
                                        name,
                                        new Tls(consul.address(name), consul.rpcPort, true),
                                        consul.caFile(),
                                        name)),
                        Stream.of("c1", "c2")
                                .map(name -> peer(
                                        name,
                                        new Tls(consul.address(name), consul.httpsPort, false),
                                        consul.caFile(),
                                        "dc1-client-consul-0")))
                .toList();
    }

    @Override
    Peer client() {
        return peer("client", null, consul.file("client/consul-agent-ca.pem"), "dc1-cli-consul-0");
    }

    @Override
    void write(Peer client, int number) {
        api(peers().get(Math.floorMod(number, 5)).name(), client).put("kv/writes/" + UUID.randomUUID(), "x");
    }

    @Override
    int countWrites() {
        RawConsul.Answer keys = api("c1", peers().get(0)).call("GET", "kv/writes/?keys", null);
        return keys.status() == 404 ? 0 : keys.json().size();
    }

    @Override
    void kill(String node) {
        consul.kill(node);
    }

    @Override
    void restart(String node) {
        consul.start(node);
        await().atMost(Duration.ofSeconds(90)).ignoreExceptions().until(() -> {
            consul.restartPanicked();
            return api(node, client()).call("PUT", "kv/restarted", "x").status() == 200
                    && api("s1", client()).get("agent/members").findValuesAsText("Status").stream()
                            .allMatch("1"::equals);
        });
    }

    private RawConsul api(String node, Peer client) {
        return new RawConsul(
                consul.url(node), Tls.read(client.caFile()), Tls.identity(client.certificate(), client.key()), secret);
    }

    private Peer peer(String name, Tls port, Path caFile, String stem) {
        return new Peer(
                name, port, SERVERS.contains(name), caFile, consul.file(stem + ".pem"), consul.file(stem + "-key.pem"));
    }
}
