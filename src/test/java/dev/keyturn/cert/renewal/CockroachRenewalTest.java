package dev.keyturn.cert.renewal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.RealCockroach;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.RealVault;
import dev.keyturn.lab.Tls;
import dev.keyturn.token.journal.Timeouts;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Renewal from the console, on one real node. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@RealServers
class CockroachRenewalTest {
    private static RealCockroach db;
    private static Map<String, String> first;

    @RegisterExtension
    final Admin admin = new Admin();

    private final Tls sql = Tls.at(db.sql("a"));
    private final Tls http = Tls.at(db.http("a"));
    private final Path folder = db.folder.resolve("a");

    @BeforeAll
    static void start() {
        db = new RealCockroach("a");
        first = Io.snapshot(db.folder.resolve("a"));
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(db).ifPresent(RealCockroach::close);
    }

    @BeforeEach
    void connect() {
        Io.filesUnder(folder).stream()
                .filter(file -> !first.containsKey(file.getFileName().toString()))
                .forEach(file -> file.toFile().delete());
        first.forEach((name, content) -> Io.write(folder.resolve(name), content));
        reload();
        admin.run("cluster", "add", "db", "--cockroach", db.http("a"), "--ca-file", db.file("client/ca.crt"))
                .exits(0);
        admin.run("ca", "import", "--cert", db.file("client/ca.crt"), "--key", db.file("ca.key"))
                .exits(0);
        admin.pace = new Timeouts(
                Duration.ZERO, Duration.ZERO, Duration.ofSeconds(3), Duration.ofSeconds(30), Duration.ofSeconds(20));
    }

    @Test
    void theNodeMakesItsKeyAndServesTheSameNamesWithOneMoreAndARollbackBringsTheOldPairBack() {
        admin.run("host", "add", "n1", "--local").exits(0);
        X509Certificate before = sql.leaf();
        assertThat(admin.run("cert", "renew", "n1", "--plan").exits(0).out())
                .contains(folder + "/node.crt", folder + "/node.key", "SQL, HTTP");
        admin.run("cert", "renew", "n1").exits(2);
        assertThat(Io.snapshot(folder)).isEqualTo(first);

        Admin.Result renewed = admin.quietly("cert", "renew", "n1", "--add-host", "db.example.com")
                .exits(0);

        X509Certificate after = sql.leaf();
        assertThat(renewed.holders()).containsExactly("file@n1:" + folder + "/node.crt proven");
        assertThat(renewed.json().path("warnings")).isEmpty();
        assertThat(http.leaf()).isEqualTo(after);
        assertThat(after.getSubjectX500Principal()).isEqualTo(before.getSubjectX500Principal());
        assertThat(after.getPublicKey()).isNotEqualTo(before.getPublicKey()).isInstanceOf(RSAPublicKey.class);
        assertThat(Io.get(after::getSubjectAlternativeNames).stream()
                        .map(name -> name.get(1).toString()))
                .containsExactlyInAnyOrder("localhost", "127.0.0.1", "db.example.com");
        String tag = ".keyturn-" + renewed.text("id");
        assertThat(Io.snapshot(folder))
                .containsOnlyKeys("ca.crt", "node.crt", "node.key", "node.crt" + tag, "node.key" + tag)
                .containsEntry("node.key" + tag, first.get("node.key"));
        assertThat(Io.mode(folder.resolve("node.key")))
                .isEqualTo(Io.mode(folder.resolve("node.key" + tag)))
                .isEqualTo("rw-------");
        assertThat(db.execute("SELECT 41 + 1")).contains("42");
        assertThat(admin.run("rotation", "list", "--cluster", "db", "--json")
                        .json()
                        .at("/rotations/0/kind")
                        .asText())
                .isEqualTo("renewal");

        String later = admin.quietly("cert", "renew", "n1").exits(0).text("id");
        assertThat(admin.rotation("rollback", renewed.text("id")).refusal()).isEqualTo("rollback-impossible");
        admin.rotation("rollback", later).exits(0);
        assertThat(admin.rotation("rollback", renewed.text("id")).exits(0).text("state"))
                .isEqualTo("rolled-back");
        assertThat(sql.leaf()).isEqualTo(before);
        assertThat(Io.snapshot(folder)).isEqualTo(first);
    }

    @Test
    void aNodeThatDoesNotServeTheNewCertificateGetsTheOldOneBack() {
        admin.run("host", "add", "n1", "--local", "--reload", "true").exits(0);

        Admin.Result paused = admin.quietly("cert", "renew", "n1").exits(3);

        assertThat(paused.json().at("/pause/code").asText()).isEqualTo("not-served");
        assertThat(paused.json().at("/pause/message").asText()).endsWith("its old files are back");
        assertThat(Io.snapshot(folder)).containsAllEntriesOf(first).hasSize(5);
        assertThat(admin.quietly("cert", "renew", "n1").exits(3).blockers()).containsExactly("already-rotating");

        admin.run("host", "add", "n1", "--local", "--reload", "echo {node} is broken; exit 7")
                .exits(0);
        Admin.Result broken = admin.rotation("resume", paused.text("id")).exits(3);
        assertThat(broken.json().at("/pause/message").asText()).containsOnlyOnce("exited with 7: n1 is broken");
        assertThat(Io.snapshot(folder)).containsAllEntriesOf(first);

        admin.run("host", "add", "n1", "--local").exits(0);
        admin.rotation("resume", paused.text("id")).exits(0);
        assertThat(sql.leaf().getSerialNumber())
                .isEqualTo(Tls.read(folder.resolve("node.crt")).get(0).getSerialNumber());
        assertThat(Io.read(folder.resolve("node.crt"))).isNotEqualTo(first.get("node.crt"));
    }

    @Test
    void anExpiredCertificateIsRenewedWithItsWholeSubjectAndWithoutOpensslTheKeyTravels() {
        new Openssl(folder)
                .sh(
                        "openssl req -new -key node.key -subj '/O=Cockroach/OU=East/CN=node' -addext subjectAltName=IP:127.0.0.1,URI:crdb://east/Node"
                                + " | openssl x509 -req -copy_extensions copy -days -1 -CA ca.crt -CAkey ../ca.key -set_serial 7 -out node.crt");
        reload();
        Io.write(admin.path("openssl"), "#!/bin/sh\nexit 127\n").toFile().setExecutable(true);
        admin.environment.put("PATH", admin.path("") + ":" + System.getenv("PATH"));
        admin.run("host", "add", "n1", "--local").exits(0);
        assertThat(admin.quietly("cluster", "check").refusal()).isEqualTo("certificate-expired");

        Admin.Result renewed = admin.quietly("cert", "renew", "n1").exits(0);

        assertThat(renewed.err())
                .contains("There is no working openssl on n1. The new key is made here, and will travel.");
        assertThat(sql.leaf().getSubjectX500Principal().getName()).isEqualTo("CN=node,OU=East,O=Cockroach");
        assertThat(Io.get(sql.leaf()::getSubjectAlternativeNames)).contains(List.of(6, "crdb://east/Node"));
        assertThat(db.execute("SELECT 41 + 1")).contains("42");
    }

    @Test
    void withoutHostAccessTheFilesAreExportedAndTheNodeIsTickedOffWhenItServesThem() {
        assertThat(admin.quietly("cert", "renew", "n1").exits(3).blockers()).containsExactly("no-host-access");
        Admin.Result paused = admin.quietly(
                        "cert", "renew", "n1", "--out", admin.path("out").toString())
                .exits(3);
        Path exported = admin.path("out/n1");
        assertThat(paused.err()).contains("will travel");
        assertThat(Io.read(exported.resolve("INSTRUCTIONS.txt")))
                .contains("SIGHUP", "keyturn rotation resume " + paused.text("id"));
        assertThat(Io.mode(exported.resolve("node.key"))).isEqualTo("rw-------");
        assertThat(admin.rotation("resume", paused.text("id")).exits(3).holders())
                .containsExactly("file@n1:node.crt pending");

        Admin.Running watching = admin.start("rotation", "resume", paused.text("id"), "--wait", "1m", "--json")
                .said("Waiting for you");
        install(exported);

        assertThat(watching.end().exits(0).holders()).containsExactly("file@n1:node.crt proven");
        assertThat(exported.resolve("node.key")).doesNotExist();
    }

    @Test
    void aRolloverByHandWithoutTheOldKeyPausesForClientsBeforeAnyCertificateChanges() {
        admin.quietly("ca", "remove", "Cockroach CA").exits(0);
        assertThat(admin.quietly(
                                "cert",
                                "renew",
                                "n1",
                                "--out",
                                admin.path("out").toString())
                        .exits(3)
                        .blockers())
                .containsExactly("no-authority");
        X509Certificate before = sql.leaf();
        String id = admin.quietly("ca", "rotate", "--out", admin.path("out").toString())
                .exits(3)
                .text("id");
        Supplier<String> resume = () ->
                admin.rotation("resume", id).exits(3).json().at("/pause/code").asText();

        install(admin.path("out/step-2/n1"));
        await().until(resume::get, "clients-need-bundle"::equals);
        assertThat(sql.leaf()).isEqualTo(before);
        assertThat(admin.rotation(
                                "clients",
                                id,
                                "--out",
                                admin.path("c").toString(),
                                "--reissue",
                                db.file("client/client.root.crt"))
                        .refusal())
                .isEqualTo("too-early");
        Supplier<String> confirm = () -> admin.rotation("resume", id, "--confirm", "clients")
                .exits(3)
                .json()
                .at("/pause/code")
                .asText();
        assertThat(resume.get()).isEqualTo("clients-need-bundle");
        assertThat(confirm.get()).isEqualTo("awaiting-nodes");
        install(admin.path("out/step-3/n1"));
        assertThat(resume.get()).isEqualTo("outside-clients");
        admin.rotation(
                        "clients",
                        id,
                        "--out",
                        admin.path("c").toString(),
                        "--reissue",
                        db.file("client/client.root.crt"))
                .exits(0);
        assertThat(confirm.get()).isEqualTo("awaiting-nodes");
        install(admin.path("out/step-5/n1"));

        assertThat(admin.rotation("resume", id, "--wait", "30s").exits(0).holders())
                .containsExactly("file@n1:node.crt proven");
        assertThat(db.run("sql", "--certs-dir=" + admin.path("c"), "--host=" + db.sql("a"), "-e", "SELECT 41 + 1"))
                .contains("42");
        assertThat(sql.accepts(
                        admin.path("c/ca.crt"),
                        db.folder.resolve("client/client.root.crt"),
                        db.folder.resolve("client/client.root.key")))
                .isFalse();
    }

    @Test
    void whatCannotBeRenewedSafelyIsBlockedBeforeAnythingChanges() {
        Openssl openssl = new Openssl(admin.path(""));
        openssl.make("other", "/CN=node", null, 5, "subjectAltName=DNS:elsewhere");
        openssl.sh("mkdir wrong; cp other.pem wrong/node.crt; cp other-key.pem wrong/node.key; cp " + folder
                + "/ca.crt wrong");
        admin.run(
                        "host",
                        "add",
                        "n1",
                        "--local",
                        "--certs-dir",
                        admin.path("wrong").toString(),
                        "--reload",
                        "true")
                .exits(0);
        assertThat(admin.quietly("cert", "renew", "n1,n9").exits(3).blockers())
                .containsExactly("unknown-node", "file-differs");

        admin.run("host", "add", "n1", "--local").exits(0);
        Io.write(folder.resolve("node.key"), Io.read(admin.path("other-key.pem")));
        assertThat(admin.quietly("cert", "renew", "n1").exits(3).blockers()).containsExactly("key-not-found");
        Io.write(folder.resolve("node.key"), first.get("node.key"));
        openssl.sh("ln " + folder + "/node.key linked.key");
        assertThat(admin.quietly("cert", "renew", "n1").exits(3).err()).contains("has another hard link");
        openssl.sh("rm linked.key");
        assertThat(admin.quietly("ca", "rotate", "--ca", "Cockroach CA")
                        .exits(3)
                        .blockers())
                .containsExactly("no-authority");
        assertThat(admin.quietly("ca", "rotate", "--lifetime", "1h").exits(3).blockers())
                .containsExactly("no-authority");
        assertThat(admin.quietly("cert", "renew", "n1", "--without", "n9")
                        .exits(3)
                        .blockers())
                .containsExactly("unknown-node");
        admin.quietly("ca", "rotate", "--connect").exits(2);
        admin.quietly("cert", "renew", "n1", "--add-host", "https://x").exits(2);
        assertThat(Io.snapshot(folder)).isEqualTo(first);
        assertThat(admin.run("rotation", "list", "--json").json().path("rotations"))
                .isEmpty();
    }

    /** Last, since a node that has loaded a client.node.crt reloads nothing without one. */
    @Test
    @Order(Integer.MAX_VALUE)
    void aKeyThatTwoCertificatesShareStaysAndTwoNamesForOnePairAreRenewedOnce() {
        admin.run("host", "add", "n1", "--local").exits(0);
        Openssl shell = new Openssl(folder);
        shell.sh("cp node.crt client.node.crt; ln -s node.key client.node.key");
        assertThat(admin.quietly("cert", "renew", "n1", "--plan")
                        .exits(0)
                        .json()
                        .path("warnings")
                        .toString())
                .contains("serves other certificates too");
        shell.sh("ln -sf node.crt client.node.crt");
        String id = admin.quietly("cert", "renew", "n1").exits(0).text("id");

        assertThat(Io.read(folder.resolve("node.key.keyturn-" + id))).isEqualTo(first.get("node.key"));
        assertThat(db.execute("SELECT 41 + 1")).contains("42");

        Io.write(folder.resolve("node.key.keyturn-" + id), Io.read(db.folder.resolve("client/client.root.key")));
        Map<String, String> renewed = Io.snapshot(folder);
        assertThat(admin.rotation("rollback", id).exits(3).err()).contains("the key is not that of the certificate");
        assertThat(Io.snapshot(folder)).isEqualTo(renewed);
    }

    @Test
    void aCertificateThatWasSwappedInAfterThePlanIsNotSignedAgain() {
        admin.run("host", "add", "n1", "--local", "--reload", "exit 1").exits(0);
        String id = admin.quietly("cert", "renew", "n1").exits(3).text("id");
        admin.run("host", "add", "n1", "--local").exits(0);
        String root = Io.read(db.folder.resolve("client/client.root.crt"));
        Io.write(folder.resolve("node.crt"), root);

        assertThat(admin.rotation("resume", id)
                        .exits(3)
                        .json()
                        .at("/pause/code")
                        .asText())
                .isEqualTo("file-differs");
        assertThat(Io.read(folder.resolve("node.crt"))).isEqualTo(root);
    }

    @Test
    void aNodeThatACrashLeftWithAKeyButNotItsCertificateGetsItsOldPairBack() {
        admin.run("host", "add", "n1", "--local").exits(0);
        admin.writes = Crash.at("after install_pair");
        assertThatThrownBy(() -> admin.quietly("cert", "renew", "n1")).isInstanceOf(Crash.class);
        Io.write(folder.resolve("node.crt"), first.get("node.crt"));
        db.reload("a");
        await().until(() -> catchThrowable(() -> db.execute("SELECT 1")) != null);
        admin.writes = WriteObserver.logging();

        admin.rotation(
                        "rollback",
                        admin.workspace().renewals().records().all().get(0).id())
                .exits(0);

        assertThat(Io.snapshot(folder)).containsAllEntriesOf(first);
        assertThat(db.execute("SELECT 41 + 1")).contains("42");
    }

    @Test
    void thePlanLeavesTheDateToVaultAndTheResultNamesTheDifference() {
        try (RealVault vault = new RealVault()) {
            Path bundle = admin.file("bundle.pem", Io.read(db.folder.resolve("ca.key")) + first.get("ca.crt"));
            vault.run("secrets", "enable", "pki");
            vault.run("write", "pki/config/ca", "pem_bundle=@" + bundle);
            vault.run(
                    "write",
                    "pki/roles/db",
                    "allow_any_name=true",
                    "enforce_hostnames=false",
                    "key_type=any",
                    "max_ttl=720h");
            String exports = vault.environment().entrySet().stream()
                    .map(each -> "export " + each.getKey() + "=" + PlainText.shellWord(each.getValue()) + "; ")
                    .collect(joining());
            admin.quietly("ca", "remove", "Cockroach CA").exits(0);
            admin.run(
                            "ca",
                            "import",
                            "--cert",
                            db.file("client/ca.crt"),
                            "--sign-command",
                            exports
                                    + "vault write -field=certificate pki/sign/db csr=- ttl=\"$KEYTURN_TTL\" exclude_cn_from_sans=true format=pem_bundle")
                    .exits(0);
            admin.run("host", "add", "n1", "--local").exits(0);

            Admin.Result renewed = admin.quietly("cert", "renew", "n1").exits(0);

            Instant end = sql.leaf().getNotAfter().toInstant();
            assertThat(end).isBefore(Instant.now().plus(Duration.ofDays(31)));
            assertThat(renewed.err()).contains("whose sign command decides how long it lasts");
            assertThat(renewed.json().path("warnings").toString())
                    .contains("ends on " + end.toString().substring(0, 10), "earlier than");
        }
    }

    private void install(Path exported) {
        Io.snapshot(exported).entrySet().stream()
                .filter(file -> first.containsKey(file.getKey()))
                .forEach(file -> Io.write(folder.resolve(file.getKey()), file.getValue()));
        reload();
    }

    private void reload() {
        db.reload("a");
        await().pollDelay(Duration.ZERO).until(sql::served, Tls.read(folder.resolve("node.crt"))::equals);
    }
}
