package dev.keyturn.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.LoneServer;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Shell;
import dev.keyturn.lab.Sshd;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real agent with -config-format, deprecated keys, a word for a management token, and its API on a Unix socket. */
@RealServers
class UnusualAgentTest {
    private static final String EARLIER = UUID.randomUUID().toString();
    private static final String LATER = UUID.randomUUID().toString();
    private static final String SERVICE = UUID.randomUUID().toString();
    private static final String MANAGEMENT = """
            {"acl": {"tokens": {"master": "%s"}}, "node_meta": {"key": "/run/secrets/key.pem", "level": "secret"}}
            """;

    private static LoneServer server;
    private static RawConsul.Token own;
    private static RawConsul api;

    @RegisterExtension
    @Order(1)
    final Sshd sshd = new Sshd();

    @RegisterExtension
    @Order(2)
    final Admin admin = new Admin();

    @BeforeAll
    static void start() {
        server = new LoneServer();
        new Shell(server.file("")).run("mkdir conf");
        Io.write(server.file("conf/acl"), MANAGEMENT.replace("%s", "secret"));
        Io.write(server.file("conf/consul.conf"), """
                {"acl": {"tokens": {"default": "%s"}}, "service": {"name": "web", "token": "%s"}}
                """.formatted(EARLIER, SERVICE));
        Io.write(server.file("conf/later.conf"), "{\"acl_token\": \"" + LATER + "\"}");
        server.start("secret", "-config-format", "json", "-config-dir", "conf");
        own = server.api("secret").managementToken("Keyturn");
        api = server.api(own.secret());
        List<Map<String, String>> policies =
                List.of(Map.of("ID", api.policy(RealConsul.AGENT_RULES.replace("read", "write"))));
        Stream.of(EARLIER, LATER, SERVICE)
                .forEach(secret -> api.token(Map.of("SecretID", secret, "Policies", policies)));
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(server).ifPresent(LoneServer::close);
    }

    @BeforeEach
    void connectThroughTheSocket() {
        admin.environment.putAll(sshd.environment());
        admin.run(
                        "cluster",
                        "add",
                        "lab",
                        "--consul",
                        socket(),
                        "--token-file",
                        admin.file("own.token", "# the old one\n#" + UUID.randomUUID() + "\n" + own.secret())
                                .toString())
                .exits(0);
    }

    @Test
    void theSlotAndTheServiceAreFoundWhereThisReleaseTakesThemFrom() {
        admin.run("host", "add", "lone", "--local").exits(0);
        String inUse = await().ignoreExceptions()
                .until(
                        () -> api.as("").get("acl/token/self").path("SecretID").asText(),
                        List.of(EARLIER, LATER)::contains);

        assertThat(holders(inUse)).contains("file@lone:" + server.file("conf"));
        assertThat(holders(inUse.equals(LATER) ? EARLIER : LATER)).doesNotContain("agent@lone:default");
        assertThat(admin.rotate(
                                accessorOf(inUse.equals(LATER) ? EARLIER : LATER),
                                "--plan",
                                "--to=agent@lone:default",
                                "--to=file@lone:"
                                        + server.file(inUse.equals(LATER) ? "conf/consul.conf" : "conf/later.conf"))
                        .blockers())
                .as("a file that is overridden does not keep a slot through a reload")
                .contains("agent-would-forget");
        assertThat(holders(SERVICE)).contains("services@lone", "service web");
    }

    @Test
    void aWordThatIsTheManagementTokenChangesOnlyWhereItIsThat() {
        admin.run("host", "add", "lone", "--local").exits(0);
        String prose = "file:" + admin.file("prose", "path = \"/run/secrets\"\nlevel = \"secret\"");
        assertThat(admin.rotate(accessorOf("secret"), "--to", prose).exits(3).out())
                .contains("not as the value of a token setting");

        Admin.Result done = admin.rotate(accessorOf("secret"), "--to", "file@lone:" + server.file("conf/acl"))
                .exits(0);

        assertThat(Io.read(server.file("conf/acl")))
                .isEqualTo(MANAGEMENT.replace("%s", api.secretOf(done.text("newAccessor"))));
        admin.rotation("rollback", done.text("id")).exits(0);
        assertThat(Io.read(server.file("conf/acl"))).isEqualTo(MANAGEMENT.replace("%s", "secret"));
    }

    @Test
    void theSocketIsReachedHereAndOverSshAndItsAbsenceIsNamed() {
        assertThat(admin.run("cluster", "check").exits(0).out()).contains(socket());
        admin.run("host", "add", "lone", "--ssh", "lab", "--api", socket()).exits(0);
        RawConsul.Token old = api.token("agent", RealConsul.AGENT_RULES);
        api.put("agent/token/agent", Map.of("Token", old.secret()));

        Admin.Result done = admin.rotate(
                        old.accessor(), "--to", "agent@lone", "--accept", "agent-would-forget", "--trial", "1s")
                .exits(0);

        assertThat(done.holders()).containsExactly("agent@lone proven");
        assertThat(sshd.commandLines()).contains(":" + server.file("consul.sock") + " -- lab");
        await().until(() -> sshd.openConnections() == 0);
        admin.run("host", "add", "lone", "--ssh", "lab", "--api", socket() + "x")
                .exits(0);
        assertThat(admin.run("cluster", "check").exits(3).err()).contains("consul.sockx");
        assertThat(admin.run("cluster", "update", "--consul", socket() + "x")
                        .exits(1)
                        .err())
                .contains("cannot connect to " + server.file("consul.sockx"));
    }

    @Test
    void aProxyServesTheApiUnderAPath() throws IOException {
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.createContext("/infra/consul/v1/", exchange -> {
            String method = exchange.getRequestMethod();
            RawConsul.Answer answer = api.as(
                            Optional.ofNullable(exchange.getRequestHeaders().getFirst("X-Consul-Token"))
                                    .orElse(""))
                    .call(
                            method,
                            exchange.getRequestURI().toString().replace("/infra/consul/v1/", ""),
                            method.equals("GET")
                                    ? null
                                    : new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(answer.status(), 0);
            exchange.getResponseBody().write(answer.body().getBytes(UTF_8));
            exchange.close();
        });
        proxy.start();
        try {
            String address = "http://127.0.0.1:" + proxy.getAddress().getPort() + "/infra/consul";
            admin.run("cluster", "update", "--consul", address + "/ui/dc1/services")
                    .exits(0);
            RawConsul.Token old = api.token("behind a proxy", RealConsul.AGENT_RULES);

            admin.rotate(old.accessor(), "--to", "file:" + admin.file("app.token", old.secret()))
                    .exits(0);

            assertThat(api.works(Io.read(admin.path("app.token")))).isTrue();
            assertThat(api.exists(old.accessor())).isFalse();
            assertThat(admin.run("cluster", "list").out()).contains(address);
        } finally {
            proxy.stop(0);
        }
    }

    private String holders(String secret) {
        return admin.run("token", "holders", accessorOf(secret), "--json").out();
    }

    private static String accessorOf(String secret) {
        return api.as(secret).get("acl/token/self").path("AccessorID").asText();
    }

    private static String socket() {
        return "unix://" + server.file("consul.sock");
    }
}
