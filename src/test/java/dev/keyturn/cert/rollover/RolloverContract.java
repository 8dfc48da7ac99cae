package dev.keyturn.cert.rollover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.WriteObserver;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.Tls;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a rollover must do on either kind of real cluster. Each test but the last leaves the cluster on its first CA. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@RealServers
abstract class RolloverContract {
    @RegisterExtension
    final Admin admin = new Admin();

    private final AtomicInteger trustChecks = new AtomicInteger();

    /** A node's port, and the files that it dials with. A client has no port that verifies. */
    record Peer(String name, Tls port, boolean verifies, Path caFile, Path certificate, Path key) {}

    abstract List<Peer> peers();

    /** The outside client's three files. */
    abstract Peer client();

    /** Over a new connection, with these files. */
    abstract void write(Peer client, int number);

    abstract int countWrites();

    abstract void kill(String node);

    /** Returns once it is part of the cluster again. */
    abstract void restart(String node);

    @Test
    @Order(3)
    @Exhaustive
    void aNodeThatIsDownBlocksThePlanAndTheNextStep() {
        Peer last = peers().get(peers().size() - 1);
        assertThat(admin.quietly("ca", "rotate", "--plan", "--without", "s1,s2,n1,n2")
                        .exits(3)
                        .err())
                .contains("would have no quorum");
        Map<Path, String> before = caFiles();
        String id = admin.quietly("ca", "rotate").exits(3).text("id");
        Map<Path, String> both = caFiles();
        kill(last.name());
        try {
            assertThat(admin.quietly("ca", "rotate", "--plan").exits(3).blockers())
                    .contains("node-down", "already-rotating");
            Admin.Result resumed =
                    admin.rotation("resume", id, "--confirm", "clients").exits(3);
            assertThat(resumed.json().at("/pause/code").asText()).isEqualTo("node-down");
            assertThat(caFiles()).isEqualTo(both);
            assertThat(admin.quietly("cluster", "remove", "lab").refusal()).isEqualTo("rotation-unfinished");
            assertThat(admin.quietly("ca", "remove", resumed.text("newCa")).refusal())
                    .isEqualTo("rotation-unfinished");
        } finally {
            restart(last.name());
        }
        assertThat(persist("rotation", "rollback", id)).isEqualTo("rolled-back");
        assertThat(caFiles()).isEqualTo(before);
    }

    @Test
    @Order(9)
    void aClientThatConnectsForEachWriteSeesNoFailureThroughARenewalAndARollover() {
        Peer old = client();
        List<X509Certificate> first =
                peers().stream().map(peer -> peer.port().leaf()).toList();
        int earlier = countWrites();
        AtomicReference<Peer> client = new AtomicReference<>(old);
        AtomicInteger written = new AtomicInteger();
        admin.writes = checkingTrust();
        Admin.Result done;
        try (Repeating writer = new Repeating(Duration.ofMillis(100), () -> {
            synchronized (client) {
                write(client.get(), written.get());
                written.incrementAndGet();
            }
        })) {
            Admin.Result renewed = admin.quietly("cert", "renew", "*").exits(0);
            assertThat(renewed.holders()).hasSameSizeAs(peers()).allMatch(holder -> holder.endsWith(" proven"));
            assertThat(peers().stream().map(peer -> peer.port().leaf().getPublicKey()))
                    .doesNotContainAnyElementsOf(
                            first.stream().map(X509Certificate::getPublicKey).toList());

            Admin.Result paused = admin.quietly("ca", "rotate").exits(3);
            assertThat(paused.text("kind") + " " + paused.text("state") + " " + paused.text("step"))
                    .isEqualTo("ca paused 4");
            int atPause = written.get();
            await().atMost(Duration.ofSeconds(60)).until(() -> written.get() >= atPause + peers().size());
            admin.rotation(
                            "clients",
                            paused.text("id"),
                            "--out",
                            admin.path("next").toString(),
                            "--reissue",
                            old.certificate().toString())
                    .exits(0);
            Function<Path, Path> moved = file -> admin.path("next").resolve(file.getFileName());
            synchronized (client) {
                client.set(new Peer(
                        "",
                        null,
                        false,
                        moved.apply(old.caFile()),
                        moved.apply(old.certificate()),
                        moved.apply(old.key())));
            }
            Map<Path, String> both = caFiles();
            Admin.Result plain = admin.rotation("resume", paused.text("id")).exits(3);
            assertThat(plain.json().at("/pause/code").asText()).isEqualTo("outside-clients");
            assertThat(plain.err()).contains("resume " + paused.text("id") + " --confirm clients");
            assertThat(caFiles()).isEqualTo(both);
            done = admin.rotation("resume", paused.text("id"), "--confirm", "clients")
                    .exits(0);
        }

        assertThat(countWrites() - earlier).isEqualTo(written.get());
        assertThat(trustChecks.get()).isGreaterThanOrEqualTo(4 * peers().size());
        assertThat(done.holders()).hasSameSizeAs(peers()).allMatch(holder -> holder.endsWith(" proven"));
        for (Peer peer : peers()) {
            assertThat(Io.read(peer.caFile())).isEqualTo(done.text("newCaPem"));
            assertThat(peer.port().served()).hasSize(1);
            if (peer.verifies()) {
                assertThat(peer.port()
                                .accepts(
                                        peer.caFile(),
                                        client.get().certificate(),
                                        client.get().key()))
                        .isTrue();
                assertThat(peer.port().accepts(peer.caFile(), old.certificate(), old.key()))
                        .isFalse();
            }
        }
        Stream.<Function<Peer, Path>>of(Peer::caFile, Peer::certificate, Peer::key)
                .forEach(file -> Io.write(file.apply(old), Io.read(file.apply(client.get()))));
        kill(peers().get(1).name());
        restart(peers().get(1).name());
        admin.run("cluster", "check").exits(0);
        assertThat(admin.quietly("cert", "renew", "*", "--plan").exits(0).out()).contains("lab CA");
    }

    /** Runs the command, and resumes after every crash and pause. Returns the last state. */
    String persist(String... command) {
        String[] next = command;
        for (int i = 0; i < 40; i++) {
            try {
                Admin.Result result = admin.quietly(next);
                if (result.status() == 0) {
                    return result.text("state");
                }
                assertThat(result.json().at("/pause/code").asText())
                        .as(result.toString())
                        .isIn("outside-clients", "clients-go-back");
            } catch (Crash e) {
                assertThat(latest().finished()).isFalse();
            }
            next = new String[] {"rotation", "resume", latest().id(), "--confirm", "clients"};
        }
        throw new AssertionError("it never ended");
    }

    /** A node's files are settled just after it has been seen to load them. */
    WriteObserver checkingTrust() {
        return Crash.watching(moment -> {
            if (moment.startsWith("before settle")) {
                assertMutualTrust();
                trustChecks.incrementAndGet();
            }
        });
    }

    void assertMutualTrust() {
        for (Peer from : peers()) {
            peers().stream()
                    .filter(to -> to.verifies() && !to.equals(from))
                    .forEach(to -> assertThat(to.port().accepts(from.caFile(), from.certificate(), from.key()))
                            .as(from.name() + " to " + to.name())
                            .isTrue());
        }
    }

    static boolean isReload(String moment) {
        return moment.startsWith("after SIGHUP") || moment.startsWith("after PUT /v1/agent/reload");
    }

    CertRotation latest() {
        List<CertRotation> all = admin.workspace().renewals().records().all();
        return all.get(all.size() - 1);
    }

    Map<Path, String> caFiles() {
        return peers().stream().map(Peer::caFile).distinct().collect(Collectors.toMap(file -> file, Io::read));
    }
}
