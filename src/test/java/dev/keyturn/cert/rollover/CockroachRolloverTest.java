package dev.keyturn.cert.rollover;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RealCockroach;
import dev.keyturn.lab.Tls;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Three real nodes, each with a folder of its own. */
class CockroachRolloverTest extends RolloverContract {
    private static final List<String> NODES = List.of("a", "b", "c");

    private RealCockroach db;
    private String cookie;

    @BeforeAll
    void start() {
        db = new RealCockroach(NODES.toArray(String[]::new));
        db.execute("CREATE TABLE defaultdb.writes (n INT)");
        cookie = db.cookie();
        Stream.of("client.root.crt", "client.root.key")
                .forEach(name ->
                        Io.get(() -> Files.copy(db.folder.resolve("client/" + name), db.folder.resolve("b/" + name))));
        // A node can be down without an outage only once every range has its copies.
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> db.execute(
                                "SELECT count(*) FROM crdb_internal.ranges_no_leases WHERE array_length(replicas, 1) < 3")
                        .strip()
                        .endsWith("\n0"));
    }

    @AfterAll
    void stop() {
        Optional.ofNullable(db).ifPresent(RealCockroach::close);
    }

    @BeforeEach
    void connect() {
        admin.run(
                        "cluster",
                        "add",
                        "lab",
                        "--cockroach",
                        db.http("a"),
                        "--ca-file",
                        db.file("client/ca.crt"),
                        "--cookie-file",
                        admin.file("cookie", cookie).toString())
                .exits(0);
        admin.run("ca", "import", "--cert", db.file("client/ca.crt"), "--key", db.file("ca.key"))
                .exits(0);
        admin.run("host", "add", "*", "--local").exits(0);
    }

    @Test
    @Order(1)
    @Exhaustive
    void interruptedAtEachStepItRollsBack() {
        for (int step = 1; step <= Rollover.STEPS; step++) {
            Map<Path, String> before = caFiles();
            List<X509Certificate> leaves = leaves();
            int wanted = step;
            AtomicInteger reloads = new AtomicInteger();
            admin.writes = Crash.watching(moment -> {
                if ((wanted == 1 || wanted == 4)
                        ? moment.startsWith("after preferences") && isAt(wanted)
                        : isReload(moment) && isAt(wanted) && reloads.incrementAndGet() == 2) {
                    throw new Crash(moment);
                }
            });
            assertThatThrownBy(() -> admin.rotation(
                            "resume", admin.quietly("ca", "rotate").exits(3).text("id"), "--confirm", "clients"))
                    .isInstanceOf(Crash.class);
            assertThat(admin.run("cluster", "list").err()).contains("was interrupted");

            admin.writes = checkingTrust();
            Admin.Result undone = admin.rotation("rollback", latest().id());
            if (step == Rollover.STEPS) {
                assertThat(undone.exits(3).json().at("/pause/code").asText()).isEqualTo("clients-go-back");
                undone = admin.rotation("resume", latest().id(), "--confirm", "clients");
            }

            assertThat(undone.exits(0).text("state")).as("from step " + step).isEqualTo("rolled-back");
            assertThat(undone.holders()).hasSameSizeAs(NODES).allMatch(holder -> holder.endsWith(" proven"));
            assertThat(caFiles()).as("from step " + step).isEqualTo(before);
            assertThat(leaves()).isEqualTo(leaves);
            assertMutualTrust();
            write(client(), -step);
            admin.run("cluster", "check").exits(0);
        }
    }

    @Test
    @Order(5)
    void withoutALoginTheNodesThatMayBeDownAreNamedAsNotChecked() {
        admin.run(
                        "cluster",
                        "update",
                        "--no-login",
                        "--cockroach",
                        NODES.stream().map(db::http).collect(joining(",")))
                .exits(0);

        Admin.Result plan = admin.quietly("ca", "rotate", "--plan").exits(3);

        assertThat(plan.blockers()).isEmpty();
        assertThat(plan.json().path("errors").toString()).contains("sees only the nodes at the cluster's addresses");
    }

    @Test
    @Order(4)
    void aCaThatOnlyOneNodeHasDoesNotSpreadByRenewal() {
        String address = "127.0.0.1:" + Ports.next();
        admin.serve(address);
        admin.run(admin.join(admin.joinToken(address, "--host", "d.example.com"), "d"))
                .exits(0);
        Peer odd = peers().get(2);
        String usual = Io.read(odd.caFile());
        Io.write(
                odd.caFile(),
                usual + Io.read(Path.of(new Openssl(admin.path("")).make("odd", "/CN=Odd", null, 5, Openssl.CA))));
        try {
            db.reload(odd.name());
            await().until(() -> admin.run("cert", "scan").out().contains("Odd"));

            admin.run("renew", "--force", "--dir", admin.path("d").toString()).exits(0);

            assertThat(Io.read(admin.path("d/ca.crt"))).isEqualTo(usual);
        } finally {
            Io.write(odd.caFile(), usual);
            db.reload(odd.name());
        }
    }

    @Override
    List<Peer> peers() {
        return NODES.stream()
                .map(node -> peer(node, Tls.at(db.sql(node)), "node"))
                .toList();
    }

    @Override
    Peer client() {
        return peer("client", null, "client.root");
    }

    @Override
    void write(Peer client, int number) {
        db.run(
                "sql",
                "--certs-dir=" + client.caFile().getParent(),
                "--host=" + db.sql(NODES.get(Math.floorMod(number, 3))),
                "-e",
                "INSERT INTO defaultdb.writes VALUES (" + number + ")");
    }

    /** With a client certificate that lay in a node's folder, and so has followed along. */
    @Override
    int countWrites() {
        return Integer.parseInt(db.run(
                        "sql",
                        "--certs-dir=b",
                        "--host=" + db.sql("b"),
                        "--format=csv",
                        "-e",
                        "SELECT count(*) FROM defaultdb.writes")
                .replaceAll("\\D", ""));
    }

    @Override
    void kill(String node) {
        db.kill(node);
    }

    @Override
    void restart(String node) {
        db.startBy(
                node, "cockroach start --certs-dir=" + node, "--listen-addr=" + db.sql(node), "--join=" + db.sql("a"));
        db.awaitMember(node);
        db.run("sql", "--certs-dir=client", "--host=" + db.sql(node), "-e", "SELECT count(*) FROM defaultdb.writes");
    }

    private boolean isAt(int step) {
        return admin.workspace().renewals().records().unfinished("lab").stream().anyMatch(each -> each.step() == step);
    }

    private List<X509Certificate> leaves() {
        return peers().stream().map(peer -> peer.port().leaf()).toList();
    }

    private Peer peer(String name, Tls port, String stem) {
        Path folder = db.folder.resolve(name);
        return new Peer(
                name,
                port,
                true,
                folder.resolve("ca.crt"),
                folder.resolve(stem + ".crt"),
                folder.resolve(stem + ".key"));
    }
}
