package dev.keyturn.cluster.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealCockroach;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Sshd;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real sshd as bastion and as a node's own. The API of "hidden" is on an address and port that only its host access tells. */
@RealServers
class RoutesTest {
    private static final int HIDDEN_PORT = Ports.next();
    private static RealConsul consul;

    @RegisterExtension
    @Order(1)
    final Sshd sshd = new Sshd();

    @RegisterExtension
    @Order(2)
    final Admin admin = new Admin();

    @BeforeAll
    static void start() {
        consul = new RealConsul()
                .server("s1", "bootstrap = true")
                .ready()
                .client("hidden", "client_addr = \"127.0.0.1\"\nports { https = " + HIDDEN_PORT + " }")
                .joined();
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    @BeforeEach
    void useSsh() {
        admin.environment.putAll(sshd.environment());
    }

    @Test
    void anAgentThatOnlyItsOwnSshReachesIsRotatedScannedAndProven() {
        admin.connect(consul);
        RawConsul.Token old = consul.admin().token("hidden", RealConsul.AGENT_RULES);
        assertThat(admin.rotate(old.accessor(), "--to", "agent@hidden").exits(3).blockers())
                .containsExactly("agent-unreachable");

        admin.run("host", "add", "hidden", "--ssh", "lab-{node}", "--api", "https://127.0.0.1:" + HIDDEN_PORT)
                .exits(0);
        Admin.Result done = admin.rotate(
                        old.accessor(), "--to", "agent@hidden", "--trial", "1s", "--accept", "slot-holds-other-token")
                .exits(0);

        assertThat(done.holders()).containsExactly("agent@hidden proven");
        assertThat(done.json().path("notes").toString()).contains("the logs of 2 agents");
        assertThat(consul.slot("hidden", "agent")).isEqualTo(consul.admin().secretOf(done.text("newAccessor")));
        assertThat(admin.run("ghosts", "scan", "--settle", "0s", "--json")
                        .exits(0)
                        .text("agents"))
                .isEqualTo("2");
        assertThat(admin.run("cert", "scan", "--json").out()).contains("lab/hidden: HTTPS");
        assertThat(admin.run("cluster", "check").exits(0).out())
                .contains("https://127.0.0.1:" + HIDDEN_PORT + " on lab-hidden");
        assertThat(sshd.commandLines()).contains("-W 127.0.0.1:" + HIDDEN_PORT + " -- lab-hidden");
        await().until(() -> sshd.openConnections() == 0);
    }

    @Test
    void aBastionCarriesCallsProbesAndShellsOverFewLoginsWithTlsStillVerified() {
        admin.connect(consul);
        admin.run("cluster", "update", "--via", "lab").exits(0);
        long before = sshd.logins();

        admin.run("cert", "scan");

        assertThat(sshd.logins() - before).isEqualTo(1);
        assertThat(sshd.commandLines()
                        .lines()
                        .filter(line -> line.contains("-W " + consul.address("s1")))
                        .map(line -> line.replaceFirst(".*-W ", ""))
                        .distinct())
                .as("its API and RPC ports")
                .hasSize(2);
        admin.run("host", "add", "s1", "--ssh", "s1").exits(0);
        admin.run("host", "check").exits(0);
        assertThat(sshd.commandLines()).contains("-W [127.0.0.1]:");
        new Openssl(admin.path("")).make("other", "/CN=Other", null, 1, Openssl.CA);
        assertThat(admin.quietly(
                                "cluster",
                                "update",
                                "--ca-file",
                                admin.path("other.pem").toString())
                        .refusal())
                .isEqualTo("unknown-ca");
    }

    @Test
    void eachWayThatARouteFailsIsNamed() {
        admin.connect(consul);

        assertThat(Stream.of("stranger", "keyless")
                        .map(bastion -> admin.quietly("cluster", "update", "--via", bastion)
                                .refusal()))
                .containsExactly("host-key-unknown", "host-login-refused");
        assertThat(admin.run("cluster", "update", "--via", "lab", "--consul", "127.0.0.1:" + Ports.next())
                        .exits(1)
                        .err())
                .contains("cannot connect to 127.0.0.1:", "from lab");
        admin.run("cluster", "update", "--via", "-oProxyCommand=x").exits(2);
        admin.run("host", "add", "hidden", "--ssh", "lab", "--api", "http://{address}:8500")
                .exits(2);
        admin.run("host", "add", "hidden", "--ssh", "lab", "--api", consul.url("s1"))
                .exits(0);
        assertThat(admin.run("cluster", "check").exits(3).err()).contains("is dc1/s1, not dc1/hidden");
    }

    @Test
    void cockroachIsReadThroughABastionToo() {
        try (RealCockroach db = new RealCockroach("a")) {
            admin.run(
                            "cluster",
                            "add",
                            "db",
                            "--cockroach",
                            db.http("a"),
                            "--ca-file",
                            db.file("client/ca.crt"),
                            "--via",
                            "lab")
                    .exits(0);

            assertThat(admin.run("cert", "scan", "--json").out()).contains("db/n1: SQL", "db/n1: HTTP");
            assertThat(sshd.commandLines()).contains("-W " + db.sql("a"), "-W " + db.http("a"));
        }
    }
}
