package dev.keyturn.join.init;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.PortForward;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RealCockroach;
import dev.keyturn.lab.RealServers;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.message.Message;
import dev.keyturn.net.message.MessageClient;
import dev.keyturn.net.message.MessageServer;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.issue.CertificateSigner;
import dev.keyturn.pki.x509.Cert;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code keyturn init}, down to a real cluster. */
class ClusterInitTest {
    @RegisterExtension
    final Admin admin = new Admin();

    private final List<String> peers = IntStream.rangeClosed(1, 3)
            .mapToObj(i -> "127.0.0." + i + ":" + Ports.next())
            .toList();
    private final CertifiedKey own = CertificateSigner.selfSigned("test", Instant.now());
    private Openssl openssl;
    private InitToken token;

    @BeforeEach
    void makeToken() {
        openssl = new Openssl(admin.path(""));
        admin.run("init-token", "--out", openssl.path("token")).exits(0);
        admin.neverLeak(Io.read(admin.path("token")));
        token = InitToken.parse(Io.read(admin.path("token")), "it");
    }

    @Test
    @RealServers
    @Exhaustive
    void threeProcessesWithTheCaBehindAPortForwardGiveAClusterThatAnswersSql() {
        String inner = "127.0.0.9:" + Ports.next();
        try (PortForward forward = new PortForward(peers.get(0), inner);
                RealCockroach db = new RealCockroach()) {
            Process third = admin.spawnAs("2", "000", init(2));
            Process second = admin.spawnAs("1", "000", init(1));
            Process first = admin.spawnAs("0", "000", arguments(0, inner, "--advertise", peers.get(0)));
            List<Admin.Result> results = Stream.of(first, second, third)
                    .map(process -> admin.finish(process).exits(0))
                    .toList();
            for (int i = 0; i < 3; i++) {
                db.add("n" + i);
                db.startBy("n" + i, results.get(i).text("start"));
                assertThat(Io.snapshot(admin.path("n" + i)))
                        .containsOnlyKeys("ca.crt", "node.crt", "node.key", ".keyturn/init.properties");
                assertThat(Io.mode(admin.path("n" + i + "/node.key"))).isEqualTo("rw-------");
                assertThat(leaf("n" + i + "/node.crt").hosts()).isEqualTo("127.0.0." + (i + 1));
            }

            List<String[]> next = results.get(0)
                    .json()
                    .path("next")
                    .valueStream()
                    .map(line -> line.asText()
                            .replace("127.0.0.1:8080", db.http("n0"))
                            .replaceFirst("\\S+ ", "")
                            .split(" ", -1))
                    .toList();
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> admin.run(next.get(1)).status() == 0);
            admin.run(next.get(2)).exits(0);
            db.run(next.get(0));

            assertThat(Stream.of("n0", "n1", "n2").map(db::awaitMember)).containsExactlyInAnyOrder("1", "2", "3");
            BiFunction<Integer, String, String> sql = (node, statement) -> db.run(
                    "sql",
                    "--certs-dir=" + admin.path("n0-ca"),
                    "--host=" + peers.get(node),
                    "--format=csv",
                    "-e",
                    statement);
            assertThat(sql.apply(1, "CREATE TABLE t (v STRING); INSERT INTO t VALUES ('through another node')"))
                    .contains("INSERT 1");
            assertThat(sql.apply(0, "SELECT v FROM t") + sql.apply(2, "SELECT v FROM t"))
                    .isEqualTo("v\nthrough another node\n".repeat(2));
            assertThat(admin.run("ca", "list", "--json")
                            .json()
                            .at("/authorities/0/trustedBy/0")
                            .asText())
                    .isEqualTo("db");
            assertThat(Io.filesUnder(admin.path("")).stream()
                            .map(admin.path("")::relativize)
                            .map(Path::toString)
                            .filter(name -> name.matches(".*(ca\\.key|root.*)")))
                    .containsExactlyInAnyOrder("n0-ca/ca.key", "n0-ca/client.root.crt", "n0-ca/client.root.key");
        }
    }

    @Test
    @RealServers
    void aSingleNodeNeedsNobody() {
        try (RealCockroach db = new RealCockroach()) {
            String[] single = {
                "init", "--json", "--single-node", "--host", "127.0.0.1,db.example.com", "--dir", openssl.path("one")
            };
            Admin.Result result = admin.run(single).exits(0);
            Map<String, String> before = Io.snapshot(admin.path(""));
            assertThat(admin.run(single).exits(0).json().path("made")).isEmpty();
            assertThat(Io.snapshot(admin.path(""))).isEqualTo(before);
            assertThat(admin.run(
                                    "init",
                                    "--single-node",
                                    "--host",
                                    "clone",
                                    "--if-needed",
                                    "--dir",
                                    openssl.path("one"))
                            .exits(1)
                            .err())
                    .contains("does not name clone");
            openssl.sh("mkdir odd; openssl genpkey -algorithm ed25519 -out odd/node.key");
            assertThat(admin.run("init", "--single-node", "--host", "odd", "--dir", openssl.path("odd"))
                            .exits(2)
                            .err())
                    .contains("Ed25519");

            db.startBy("one", result.text("start"), "--listen-addr=" + db.add("one"));
            db.awaitMember("one");

            assertThat(db.run(
                            "sql",
                            "--certs-dir=" + admin.path("one-ca"),
                            "--host=" + db.sql("one"),
                            "-e",
                            "SELECT current_user"))
                    .contains("root");
            assertThat(leaf("one/node.crt").hosts()).isEqualTo("db.example.com, 127.0.0.1");
        }
    }

    @Test
    void aTimeoutNamesWhoIsMissingAndASecondRunServesThemFromTheSameCa() {
        assertThat(admin.run(init(2, "--timeout", "500ms")).exits(1).err())
                .contains(peers.get(0) + ", is still missing");
        Admin.Running first = admin.start(init(0)).said("Waiting");
        admin.run(init(1)).exits(0);
        first.stop().exits(1);

        assertThat(admin.run(init(0, "--timeout", "500ms")).exits(1).err())
                .contains("still missing: " + peers.get(2))
                .doesNotContain("missing: " + peers.get(1), "for " + peers.get(1));
        assertThat(List.of(admin.path("n0"), admin.path("n2"))).noneMatch(Files::exists);
        List<Admin.Running> again =
                Stream.of(2, 1, 0).map(i -> admin.start(init(i))).toList();

        again.forEach(each -> each.end().exits(0));
        openssl.sh(
                "openssl verify -CAfile n1/ca.crt n0/node.crt n1/node.crt n2/node.crt n0-ca/client.root.crt; mv n0-ca safe; rm token");
        Stream.of(0, 1)
                .forEach(i -> assertThat(admin.run(init(i, "--if-needed"))
                                .exits(0)
                                .json()
                                .path("made"))
                        .isEmpty());
        assertThat(admin.path("n0-ca")).doesNotExist();

        openssl.sh("mv safe n0-ca; rm -r n0 n1 n2");
        admin.run("init-token", "--out", openssl.path("token")).exits(0);
        Stream.of(0, 1, 2)
                .map(i -> admin.start(init(i)))
                .toList()
                .forEach(each ->
                        assertThat(each.end().exits(0).json().path("made")).hasSize(3));
    }

    @Test
    void aWrongTokenOrListIsRefusedAndStopsNobody() {
        admin.file("other", InitToken.fresh().text().reveal());
        Admin.Running first = admin.start(init(0)).said("Waiting");
        List<Admin.Running> wrong = Stream.of(
                        Map.entry(openssl.path("token"), openssl.path("other")),
                        Map.entry(String.join(",", peers), peers.get(0) + "," + peers.get(1)))
                .map(swap -> admin.start(Stream.of(init(1))
                                .map(word -> word.equals(swap.getKey())
                                        ? swap.getValue()
                                        : word.equals(openssl.path("n1"))
                                                ? word + swap.getValue().length()
                                                : word)
                                .toArray(String[]::new))
                        .said("does not accept this node's proof"))
                .toList();

        Stream.of(1, 2).forEach(i -> admin.run(init(i)).exits(0));

        assertThat(first.end().exits(0).err()).contains("Refused 127.0.0.1");
        wrong.forEach(each -> each.stop().exits(1));
        assertThat(admin.path("").toFile().list((folder, name) -> name.startsWith("n1")))
                .containsExactly("n1");
    }

    @Test
    void aProofIsGoodOnceAndOnlyForWhatItCovers() {
        Admin.Running first = admin.start(init(0)).said("Waiting");
        try (MessageClient client = client(own);
                MessageClient relay = client(CertificateSigner.selfSigned("relay", Instant.now()))) {
            InitProof proof = challenge(client);
            Message request = proof.sign(InitProof.REQUEST, request(proof, peers.get(1)));
            assertRefused(relay, request);
            Message reply = client.post(InitProof.ENROL, request, key -> {});
            assertThat(proof.holds(InitProof.REPLY, reply)).isTrue();
            assertThat(Certificates.split(reply.get("certificate")).get(0).hosts())
                    .as("not the request's name")
                    .isEqualTo("127.0.0.2");
            assertRefused(client, request);

            List<Function<InitProof, Message>> forgeries = List.of(
                    each -> each.sign(InitProof.REPLY, request(each, peers.get(1))),
                    each -> each.sign(InitProof.REQUEST, request(each, peers.get(1)))
                            .put("peer", peers.get(2)),
                    each -> new InitProof(
                                    token,
                                    InitProof.DONE,
                                    each.peers(),
                                    each.clientNonce(),
                                    each.serverNonce(),
                                    each.clientKey(),
                                    each.serverKey())
                            .sign(InitProof.REQUEST, request(each, peers.get(1))),
                    each -> new InitProof(
                                    token,
                                    each.route(),
                                    each.peers(),
                                    each.clientNonce(),
                                    each.serverNonce(),
                                    "a relayed client",
                                    each.serverKey())
                            .sign(InitProof.REQUEST, request(each, peers.get(1))),
                    each -> new InitProof(
                                    token,
                                    each.route(),
                                    each.peers(),
                                    each.clientNonce(),
                                    each.serverNonce(),
                                    each.clientKey(),
                                    "a relay")
                            .sign(InitProof.REQUEST, request(each, peers.get(1))));
            forgeries.forEach(forgery -> assertRefused(client, forgery.apply(challenge(client))));
            for (String stranger : List.of("127.0.0.7:1", peers.get(0))) {
                InitProof fresh = challenge(client);
                assertThat(client.post(
                                        InitProof.ENROL,
                                        fresh.sign(InitProof.REQUEST, request(fresh, stranger)),
                                        key -> {})
                                .find("code"))
                        .contains("not-a-peer");
            }
        }
        admin.run(init(1)).exits(0);
        Io.deleteTree(admin.path("n1"));
        assertThat(admin.run(init(1)).refusal()).isEqualTo("already-served");
        admin.run(init(2)).exits(0);
        first.end().exits(0);
    }

    @Test
    void aFirstNodeThatOnlyEchoesIsNotBelieved() {
        try (MessageServer impostor = new MessageServer(
                Endpoint.advertised(peers.get(0)),
                own,
                true,
                Map.of(
                        InitProof.HELLO,
                        call -> new Message().put("server-nonce", "00"),
                        InitProof.ENROL,
                        MessageServer.Call::message))) {
            assertThat(admin.start(init(1)).said("did not prove the init token").isRunning())
                    .isTrue();
            assertThat(admin.path("n1/ca.crt")).doesNotExist();
        }
    }

    @Test
    void theOperatorsCaSignsAndWhatTheyProvidedIsKept() {
        openssl.make("root", "/CN=Corp", null, 100, Openssl.CA);
        openssl.make("sub", "/CN=Databases", "root", 90, Openssl.CA);
        openssl.make("own", "/CN=node", "root", 30, "subjectAltName=IP:127.0.0.2");
        openssl.sh(
                "echo secret > password; openssl pkey -in sub-key.pem -aes128 -passout file:password -out locked; cat sub.pem root.pem > chain; mkdir n1 n2; cp own.pem n1/node.crt; cp own-key.pem n1/node.key;"
                        + " (echo note; cat root.pem) > n2/ca.crt; openssl genrsa -out n2/node.key 2048; chmod 644 n2/node.key; cp -a n2 given");
        String[] ca = {
            "--ca-cert",
            openssl.path("chain"),
            "--ca-key",
            openssl.path("locked"),
            "--password-file",
            openssl.path("password"),
            "--host",
            "lb.example.com"
        };

        List<Admin.Result> results = Stream.of(0, 1, 2).map(i -> admin.start(init(i, ca))).toList().stream()
                .map(each -> each.end().exits(0))
                .toList();

        assertThat(Io.mode(admin.path("n2/node.key"))).isEqualTo("rw-------");
        assertThat(results.stream().map(each -> each.json().path("made").size()))
                .containsExactly(3, 1, 1);
        assertThat(leaf("n2/node.crt").hosts()).isEqualTo("lb.example.com, 127.0.0.3");
        openssl.sh(
                "cmp own.pem n1/node.crt; cmp given/node.key n2/node.key; cmp given/ca.crt n2/ca.crt; cmp locked n0-ca/ca.key; cmp root.pem n1/ca.crt; openssl verify -CAfile root.pem -untrusted n2/node.crt n2/node.crt");
        assertThat(results).allMatch(each -> !each.err().contains("warning"));
    }

    @Test
    void providedFilesThatWouldNotWorkAreNamedAndLeftAlone() {
        openssl.make("alien", "/CN=Alien", null, 10, Openssl.CA);
        openssl.make("leaf", "/CN=node", "alien", 10, "subjectAltName=IP:127.0.0.3");
        openssl.sh("mkdir n0 n1 n2; cp alien.pem n0/ca.crt; cp alien.pem n1/ca.crt; cp leaf.pem n2/node.crt");

        assertThat(admin.run(init(0)).refusal()).isEqualTo("no-authority");
        assertThat(admin.run(init(2)).exits(1).err()).contains("node.key, is missing");
        openssl.sh("test ! -e n0-ca; rm n0/ca.crt; cp leaf-key.pem n2/node.key");
        Admin.Running first = admin.start(init(0));
        assertThat(admin.run(init(1)).exits(1).err()).contains("does not have the cluster's CA");
        assertThat(admin.run(init(2)).exits(1).err()).contains("would not trust it");
        first.stop();

        assertThat(Io.snapshot(admin.path("n1"))).containsOnlyKeys("ca.crt");
        assertThat(admin.run(init(0, "--ca-cert", openssl.path("alien.pem"), "--ca-key", openssl.path("alien-key.pem")))
                        .exits(1)
                        .err())
                .contains("has another CA");
    }

    @Test
    void aTypedTokenAndAWrongPlaceInTheListAreRefused() {
        assertThat(admin.run(arguments(1, "127.0.0.1:1")).exits(2).err()).contains("is not among the peers");
        admin.run(init(1, "--peers", peers.get(2))).exits(2);
        admin.run(init(1, "--single-node")).exits(2);
        admin.file("token", "hunter2\n");

        assertThat(admin.run(init(0)).exits(2).err())
                .contains("keyturn init-token")
                .doesNotContain("hunter2");
        assertThat(List.of(admin.path("n0"), admin.path("n0-ca"))).noneMatch(Files::exists);
        assertThat(InitPeers.of(List.of("192.0.2.1:7,127.0.0.1:7"), ":7", null)
                        .self()
                        .authority())
                .isEqualTo("127.0.0.1:7");
    }

    private MessageClient client(CertifiedKey identity) {
        return new MessageClient(
                Endpoint.advertised(peers.get(0)),
                identity,
                Deadline.after(Duration.ofSeconds(60)),
                Cancellation.never());
    }

    private InitProof challenge(MessageClient client) {
        AtomicReference<String> serverKey = new AtomicReference<>();
        String nonce =
                client.post(InitProof.HELLO, new Message(), serverKey::set).get("server-nonce");
        return new InitProof(
                token,
                InitProof.ENROL,
                String.join(",", peers),
                InitToken.nonce(),
                nonce,
                own.keyDigest(),
                serverKey.get());
    }

    private static Message request(InitProof proof, String peer) {
        return new Message()
                .put("peer", peer)
                .put("client-nonce", proof.clientNonce())
                .put("server-nonce", proof.serverNonce())
                .put(
                        "csr",
                        CertificateRequest.of(Keys.generate(), CockroachProfiles.node(List.of("evil")))
                                .pem());
    }

    private static void assertRefused(MessageClient client, Message request) {
        assertThatThrownBy(() -> client.post(InitProof.ENROL, request, key -> {}))
                .hasMessageContaining("does not accept this node's proof");
    }

    private Cert leaf(String file) {
        return Certificates.split(Io.read(admin.path(file))).get(0);
    }

    private String[] init(int node, String... more) {
        return arguments(node, peers.get(node), more);
    }

    private String[] arguments(int node, String listen, String... more) {
        return Stream.concat(
                        Stream.of(
                                "init",
                                "--json",
                                "--init-token-file",
                                openssl.path("token"),
                                "--peers",
                                String.join(",", peers),
                                "--listen",
                                listen,
                                "--dir",
                                openssl.path("n" + node)),
                        Stream.of(more))
                .toArray(String[]::new);
    }
}
