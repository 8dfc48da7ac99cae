package dev.keyturn.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.join.token.JoinScript;
import dev.keyturn.join.token.JoinToken;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.PortForward;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RealCockroach;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tripwire;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Join tokens and the listener, with a real CockroachDB. */
@RealServers
class CockroachJoinTest {
    private static RealCockroach db;

    @RegisterExtension
    final Admin admin = new Admin();

    private final String address = "127.0.0.1:" + Ports.next();
    private Openssl openssl;

    @BeforeAll
    static void start() {
        db = new RealCockroach("a");
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(db).ifPresent(RealCockroach::close);
    }

    @BeforeEach
    void connect() {
        openssl = new Openssl(admin.path(""));
        admin.run("cluster", "add", "db", "--cockroach", db.http("a"), "--ca-file", db.file("client/ca.crt"))
                .exits(0);
        admin.run("ca", "import", "--cert", db.file("client/ca.crt"), "--key", db.file("ca.key"))
                .exits(0);
    }

    @Test
    void aNodeJoinsByTheCommandAndAnotherByTheScript() {
        admin.run(
                        "cluster",
                        "update",
                        "--cookie-file",
                        admin.file("cookie", db.cookie()).toString())
                .exits(0);
        admin.serve(address);
        String first = token();
        String second = token();

        Admin.Result joined =
                admin.finish(admin.spawnAs("", "0277", admin.join(first, "b"))).exits(0);
        String printed = openssl.sh(script(second) + " 'c' < " + second);
        assertThat(show(first).text("stage")).isEqualTo("issued");
        db.startBy("b", joined.text("start"), "--listen-addr=" + db.add("b"));
        db.startBy("c", printed.strip().replaceFirst("(?s).*\n", ""), "--listen-addr=" + db.add("c"));

        for (Map.Entry<String, String> node : Map.of("b", first, "c", second).entrySet()) {
            String name = "n" + db.awaitMember(node.getKey());
            assertThat(db.run(
                            "sql",
                            "--certs-dir=client",
                            "--host=" + db.sql(node.getKey()),
                            "--format=csv",
                            "-e",
                            "SELECT count(*) > 0 FROM system.users"))
                    .contains("true");
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> show(node.getValue()).text("node"), name::equals);
            assertThat(Io.snapshot(admin.path(node.getKey())))
                    .containsOnlyKeys("ca.crt", "node.crt", "node.key", ".keyturn/join.properties");
            assertThat(Io.mode(admin.path(node.getKey() + "/node.key"))).isEqualTo("rw-------");
        }
        assertThat(db.execute("SELECT count(*) FROM crdb_internal.gossip_nodes WHERE is_live"))
                .contains("\n3");
        assertThat(admin.run("activity", "--json").json().findValuesAsText("action"))
                .contains("join-token-created", "join-token-used", "node-joined");
    }

    @Test
    void aClusterThatIsNotInitialisedTakesANodeAndItsWholeBundle() {
        try (RealCockroach fresh = new RealCockroach()) {
            openssl.make("next", "/CN=Next", null, 10, Openssl.CA);
            openssl.sh("mkdir a; cat next.pem " + fresh.file("client/ca.crt") + " > a/ca.crt");
            admin.run("cluster", "remove", "db", "--yes").exits(0);
            String own = admin.run(
                            "ca", "import", "--json", "--cert", openssl.path("a/ca.crt"), "--key", fresh.file("ca.key"))
                    .exits(0)
                    .text("sha256");
            admin.run("ca", "issue", "cockroach-node", "--ca", own, "--host", "127.0.0.1", "--dir", openssl.path("a"))
                    .exits(0);
            fresh.startBy(
                    "a",
                    "cockroach start --certs-dir=" + admin.path("a"),
                    "--listen-addr=" + fresh.add("a"),
                    "--join=" + fresh.sql("a"));
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> admin.run(
                                    "cluster",
                                    "add",
                                    "db",
                                    "--cockroach",
                                    fresh.http("a"),
                                    "--ca-file",
                                    openssl.path("a/ca.crt"))
                            .out()
                            .contains("not yet initialised"));
            admin.serve(address);
            String id = token("--join", fresh.sql("a"));

            fresh.startBy(
                    "b", admin.run(admin.join(id, "b")).exits(0).text("start"), "--listen-addr=" + fresh.add("b"));
            fresh.run("init", "--certs-dir=client", "--host=" + fresh.sql("a"));

            assertThat(fresh.awaitMember("b")).isEqualTo("2");
            assertThat(Certificates.split(Io.read(admin.path("b/ca.crt"))))
                    .hasSize(2)
                    .isEqualTo(Certificates.split(Io.read(admin.path("a/ca.crt"))));
            assertThat(show(id).text("stage")).isEqualTo("issued");
            admin.run("cluster", "update", "--cockroach", fresh.http("a") + "," + fresh.http("b"))
                    .exits(0);
            await().until(() -> show(id).text("node"), "n2"::equals);
        }
    }

    @Test
    void aCaThatTheNodesDoNotTrustNeitherSignsNorIsHandedOut() {
        openssl.make("stale", "/CN=Stale", null, 900, Openssl.CA);
        openssl.sh("cat stale.pem " + db.file("client/ca.crt") + " > both.pem");
        admin.run("cluster", "update", "--ca-file", openssl.path("both.pem")).exits(0);
        admin.run("ca", "import", "--cert", openssl.path("stale.pem"), "--key", openssl.path("stale-key.pem"))
                .exits(0);
        assertThat(admin.run("ca", "create").exits(0).err()).contains("does not have this CA");
        admin.serve(address);

        admin.run(admin.join(token(), "b")).exits(0);

        openssl.sh("cmp b/ca.crt " + db.file("client/ca.crt") + "; openssl verify -CAfile b/ca.crt b/node.crt");
        // A rollover that was prepared and never deployed: the new CA has the old one's name.
        openssl.sh("mkdir next; cp " + db.file("client/ca.crt") + " next");
        db.run(
                "cert",
                "create-ca",
                "--overwrite",
                "--certs-dir=" + admin.path("next"),
                "--ca-key=" + admin.path("next.key"));
        String next = admin.run(
                        "ca",
                        "import",
                        "--json",
                        "--cert",
                        openssl.path("next/ca.crt"),
                        "--key",
                        openssl.path("next.key"))
                .exits(0)
                .text("sha256");
        admin.run(admin.join(token(), "c")).exits(0);
        openssl.sh("cmp b/ca.crt c/ca.crt; openssl verify -CAfile c/ca.crt c/node.crt");
        admin.run("cluster", "update", "--ca-file", openssl.path("next/ca.crt")).exits(0);
        String doubtful = token();
        admin.run(admin.join(doubtful, "d")).exits(0);
        openssl.sh("openssl verify -CAfile b/ca.crt d/node.crt");
        assertThat(show(doubtful).json().path("warnings").toString()).contains(next.substring(0, 12));

        admin.run("ca", "remove", openssl.facts("b/ca.crt").substring(0, 12), "--yes")
                .exits(0);
        assertThat(admin.run("join-token", "create", "--json", "--host", "x", "--address", address, "--out", "-")
                        .refusal())
                .isEqualTo("no-authority");
    }

    @Test
    void ofTwentySimultaneousUsesThroughTwoProcessesOneWins() {
        String other = "127.0.0.1:" + Ports.next();
        Process second = admin.spawn("serve", "--listen", other);
        admin.serve(address);
        await().atMost(Duration.ofSeconds(60))
                .until(() -> Io.read(admin.path("err")).contains("Listening"));
        JoinToken token = JoinToken.parse(Io.read(admin.path(token())), "it");
        admin.file(
                "there",
                new JoinToken(token.id(), token.secret(), token.pin(), Endpoint.advertised(other))
                        .text()
                        .reveal());

        List<Admin.Result> results = IntStream.range(0, 20)
                .mapToObj(i -> admin.start(admin.join(i % 2 == 0 ? token.id() : "there", "nodes/" + i)))
                .toList()
                .stream()
                .map(Admin.Running::end)
                .toList();

        assertThat(results.stream().filter(each -> each.status() != 0))
                .hasSize(19)
                .allMatch(each -> each.refusal().equals("join-token-used"));
        assertThat(admin.path("nodes").toFile().list()).hasSize(1);
        second.destroy();
        admin.finish(second).exits(0);
    }

    @Test
    void aRetryAfterALostReplyGetsTheSameCertificateFromARestartedListener() {
        String inner = "127.0.0.1:" + Ports.next();
        String id = token("--ttl", "1m");
        PortForward cut = new PortForward(address, inner);
        admin.writes = new Tripwire("after preferences", cut::close);
        Admin.Running listener = admin.serve(inner);

        Admin.Running first = admin.start(admin.join(id, "b")).said("cannot connect");
        assertThat(first.stop().refusal()).isEqualTo("stopped");
        listener.stop().exits(0);
        admin.clock.advance(Duration.ofMinutes(5));
        admin.serve(address);
        assertThat(admin.run(admin.join(id, "thief")).refusal()).isEqualTo("join-token-used");
        admin.file("b/ca.crt", "the operator's");
        assertThat(admin.run(admin.join(id, "b")).refusal()).isEqualTo("folder-occupied");
        openssl.sh("rm b/ca.crt");
        String issued = show(id).text("certificate");
        admin.run(admin.join(id, "b")).exits(0);

        assertThat(openssl.facts("b/node.crt")).startsWith(issued);
        assertThat(Io.snapshot(admin.path("b"))).hasSize(4);
        admin.run(admin.join("gone", "b", "--if-needed")).exits(0);
    }

    @Test
    void eachBadTokenHasItsOwnMessageLeavesNothingAndWritesNothing() {
        Admin.Running listener = admin.serve(address);
        String expired = token("--ttl", "1m");
        String revoked = token();
        String used = token();
        JoinToken good = JoinToken.parse(Io.read(admin.path(token())), "it");
        admin.run("join-token", "revoke", revoked.substring(0, 8)).exits(0);
        admin.run(admin.join(used, "first")).exits(0);
        admin.clock.advance(Duration.ofMinutes(2));
        String otherPin = "00".repeat(32);
        admin.file(
                "pin",
                new JoinToken(good.id(), good.secret(), otherPin, good.address())
                        .text()
                        .reveal());
        admin.file(
                "guess",
                new JoinToken(good.id(), Secret.of("00".repeat(32)), good.pin(), good.address())
                        .text()
                        .reveal());
        admin.file("typo", good.text().reveal().substring(0, 90));
        byte[] before = InputFiles.read(admin.state().database());

        assertThat(Stream.of(expired, revoked, used, "pin", "guess")
                        .map(file -> admin.run(admin.join(file, "b")).refusal()))
                .containsExactly(
                        "join-token-expired",
                        "join-token-revoked",
                        "join-token-used",
                        "wrong-pin",
                        "join-token-unknown");
        assertThat(admin.run(admin.join("typo", "b")).exits(2).err()).contains("mistyped");
        assertThat(admin.path("b")).doesNotExist();
        for (Map.Entry<String, String> bad : Map.of(
                        expired, "expired at", revoked, "was revoked", used, "already used", "typo", "mistyped")
                .entrySet()) {
            assertThat(openssl.sh("! " + script(bad.getKey().equals("typo") ? good.id() : bad.getKey()) + " b < "
                            + bad.getKey()))
                    .contains(bad.getValue());
        }
        assertThat(openssl.sh("! " + script(used) + " b < " + good.id()))
                .contains("not the one that this script was made for");
        admin.file(
                "join.sh",
                JoinScript.of(admin.workspace().joins().tokens().records().choose(good.id()), otherPin));
        assertThat(openssl.sh("! sh join.sh b < " + good.id())).contains("does not match the pin");

        assertThat(admin.path("b")).doesNotExist();
        assertThat(InputFiles.read(admin.state().database())).isEqualTo(before);
        assertThat(admin.run("join-token", "list", "--json").json().findValuesAsText("state"))
                .containsExactly("expired", "revoked", "used", "open");
        assertThat(admin.run("join-token", "revoke", used).exits(0).err()).contains("its certificate stays valid");
        assertThat(listener.stop().err().lines().filter(line -> line.contains(good.id())))
                .as("a wrong pin sends nothing")
                .isEmpty();
    }

    @Test
    void aFolderWithCertificatesIsLeftAloneAndIfNeededJudgesIt() {
        admin.serve(address);
        admin.input = "  " + Io.read(admin.path(token("--cert-lifetime", "1h"))).replaceAll(".{40}", "$0\r\n");
        admin.run("join", "--token-file", "-", "--dir", openssl.path("b")).exits(0);
        Map<String, String> before = Io.snapshot(admin.path("b"));
        String spare = token();

        assertThat(admin.run(admin.join(spare, "b")).refusal()).isEqualTo("folder-occupied");
        assertThat(openssl.sh("! " + script(spare) + " b < " + spare)).contains("already has certificates");
        assertThat(admin.run(admin.join("no-such-file", "b", "--if-needed"))
                        .exits(0)
                        .text("changed"))
                .isEqualTo("false");
        admin.run("join", "--token-file", "none", "--dir", db.file("a"), "--if-needed")
                .exits(0);
        admin.run("join", "--token-file", "none", "--dir", db.file("client"), "--if-needed")
                .exits(1);
        openssl.sh("cp -a b loose; chmod 644 loose/node.key; cp -a b mixed; cp " + db.file("a/node.key") + " mixed");
        assertThat(admin.run(admin.join(spare, "loose", "--if-needed")).exits(1).err())
                .contains("others may read");
        assertThat(admin.run(admin.join(spare, "mixed", "--if-needed")).exits(1).err())
                .contains("that certificate's key");
        assertThat(show(spare).text("state")).isEqualTo("open");
        admin.clock.advance(Duration.ofHours(2));
        assertThat(admin.run(admin.join(spare, "b", "--if-needed")).exits(1).err())
                .contains("is valid only from");

        assertThat(Io.snapshot(admin.path("b"))).isEqualTo(before);
    }

    @Test
    void theTimeoutBoundsTheWholeJoin() throws IOException {
        String id = token();
        try (ServerSocket silent =
                new ServerSocket(Endpoint.advertised(address).port(), 5, InetAddress.getLoopbackAddress())) {
            Deadline clock = Deadline.after(Duration.ofSeconds(6));

            assertThat(admin.run(admin.join(id, "b", "--timeout", "1s")).refusal())
                    .isEqualTo("timed-out");

            assertThat(clock.hasPassed()).isFalse();
            assertThat(admin.path("b")).doesNotExist();
            assertThat(admin.run("serve", "--json", "--listen", address).refusal())
                    .isEqualTo("cannot-listen");
        }
    }

    @Test
    void stalledAndOversizedRequestsKeepNobodyOutAndAreCutOff() throws IOException {
        admin.serve(address);
        String id = token();
        List<Socket> stalled = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            Socket socket = new Socket(
                    InetAddress.getLoopbackAddress(),
                    Endpoint.advertised(address).port());
            socket.getOutputStream().write(new byte[] {22, 3, 1, 1}, 0, i % 2 * 4);
            stalled.add(socket);
        }
        Deadline since = Deadline.after(Duration.ofSeconds(9));

        admin.run(admin.join(id, "b")).exits(0);
        assertThat(since.hasPassed()).isFalse();
        String curl = "curl -sk --noproxy '*' -o /dev/null -w '%{http_code} ' https://" + address + "/v1/join/redeem";
        assertThat(openssl.sh(
                        "head -c 70000 /dev/zero > big; CURL --data-binary @big; CURL -H 'Transfer-Encoding: chunked' --data-binary @big; CURL -d x -H \"X: $(head -c 5000 big | tr '\\0' x)\"; CURL -d 'a b c'; CURL; CURLs -d x"
                                .replace("CURL", curl)))
                .isEqualTo("413 413 413 400 405 404 ");

        Socket last = stalled.get(299);
        last.setSoTimeout(20_000);
        assertThat(last.getInputStream().read()).isEqualTo(-1);
        assertThat(since.elapsed()).isBetween(Duration.ofSeconds(9), Duration.ofSeconds(14));
        for (Socket socket : stalled) {
            socket.close();
        }
    }

    @Test
    void namesAndUsagesComeFromTheTokenWhateverTheRequestAsks() {
        String id = admin.joinToken(address, "--host", "db-4.example.com,10.0.0.4");
        openssl.sh(
                "openssl req -new -newkey rsa:2048 -nodes -keyout node.key -subj /CN=root -addext subjectAltName=DNS:evil -addext basicConstraints=CA:true -outform der -out greedy.csr; openssl req -new -newkey ed25519 -nodes -keyout x -subj /CN=node -out odd.csr");

        assertThat(sign(id, "odd.csr", "b").exits(2).err()).contains("Ed25519");
        assertThat(sign(id, "node.key", "b").exits(2).err()).contains("no request");
        sign(id, "greedy.csr", "b").exits(0);

        Cert leaf = Certificates.split(Io.read(admin.path("b/node.crt"))).get(0);
        assertThat(List.of(leaf.commonName(), leaf.hosts(), leaf.isAuthority()))
                .containsExactly("node", "db-4.example.com, 10.0.0.4", false);
        openssl.sh("mv node.key b");
        admin.run(admin.join("none", "b", "--if-needed")).exits(0);
        assertThat(sign(id, "greedy.csr", "b").refusal()).isEqualTo("folder-occupied");
    }

    @Test
    void aSignCommandServesEveryWayOfJoiningAndItsFailureSpendsNothing() {
        admin.run("ca", "remove", "Cockroach CA", "--yes").exits(0);
        admin.run(
                        "ca",
                        "import",
                        "--cert",
                        db.file("client/ca.crt"),
                        "--sign-command",
                        "test -e " + admin.path("unsealed")
                                + " || { echo classified >&2; exit 1; }; openssl x509 -req -copy_extensions copy -days 2 -set_serial $$ -CA "
                                + db.file("client/ca.crt") + " -CAkey " + db.file("ca.key"))
                .exits(0);
        Admin.Running listener = admin.serve(address);
        List<String> ids = List.of(token(), token(), token());

        assertThat(admin.run(admin.join(ids.get(0), "b")).exits(1).err())
                .contains("the sign command ended with status 1")
                .doesNotContain("classified");
        listener.said("classified");
        admin.file("unsealed", "");
        admin.run(admin.join(ids.get(0), "b")).exits(0);
        openssl.sh(script(ids.get(1)) + " c < " + ids.get(1));
        for (String greed : List.of(
                "/CN=root",
                "/CN=node -addext basicConstraints=CA:true",
                "/CN=node -addext subjectAltName=DNS:evil",
                "/OU=Tenants/CN=node")) {
            openssl.sh("openssl req -new -key b/node.key -out greedy.csr -subj " + greed);
            assertThat(sign(ids.get(2), "greedy.csr", "d").exits(2).err())
                    .contains("cannot be handed to the sign command");
        }
        openssl.sh(admin.run("join-token", "show", ids.get(2)).out().strip().replaceFirst("(?s).*\n", ""));
        sign(ids.get(2), "request.csr", "d").exits(0);

        openssl.sh("mv node.key d");
        Stream.of("b", "c", "d")
                .forEach(folder ->
                        admin.run(admin.join("none", folder, "--if-needed")).exits(0));
    }

    @Test
    void aBadRequestForATokenMakesNone() {
        Stream.of(
                        "--host db:1",
                        "--host db --node x",
                        "--host *.db.example.com",
                        "--host db --ttl 0s",
                        "--host db --ttl 31d",
                        "--host db --cert-lifetime 0s",
                        "--host db --join db",
                        "--host ,")
                .forEach(more -> admin.run(
                                ("join-token create --out - --address " + address + " " + more).split(" ", -1))
                        .exits(2));
        Stream.of("console", "0.0.0.0:1", "console:0", "a'b:1")
                .forEach(bad -> admin.run("join-token", "create", "--out", "-", "--host", "db", "--address", bad)
                        .exits(2));
        admin.run("join-token", "create", "--host", "db", "--address", address, "--out", openssl.path("no/such/file"))
                .exits(1);

        assertThat(admin.run("join-token", "list", "--json").json().path("joinTokens"))
                .isEmpty();
    }

    private String token(String... more) {
        return admin.joinToken(
                address,
                Stream.concat(Stream.of("--host", "127.0.0.1,localhost"), Stream.of(more))
                        .toArray(String[]::new));
    }

    private Admin.Result show(String id) {
        return admin.run("join-token", "show", id, "--json").exits(0);
    }

    private Admin.Result sign(String id, String request, String folder) {
        return admin.run(
                "join-token", "sign", id, "--json", "--csr", openssl.path(request), "--dir", openssl.path(folder));
    }

    private String script(String id) {
        admin.file("join.sh", admin.run("join-token", "script", id).exits(0).out());
        return "sh join.sh";
    }
}
