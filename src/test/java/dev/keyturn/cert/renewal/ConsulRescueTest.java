package dev.keyturn.cert.renewal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.KnownNodes;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tls;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.token.journal.Timeouts;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three real servers that verify each other, and that restart with what has expired. Each test leaves them working. */
@RealServers
@Exhaustive
class ConsulRescueTest {
    private static final String[] SERVERS = {"s1", "s2", "s3"};
    private static RealConsul consul;

    @RegisterExtension
    final Admin admin = new Admin();

    private final List<String> moments = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start() {
        consul = RealConsul.threeServers(ConsulRelease.verifyIncomingRpc());
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    @Test
    void oneCommandBringsBackThreeServersFromOneSavedAddress() {
        admin.connect(consul);
        admin.importCa(consul);
        expireCertificates();

        Certs scan = new Certs(admin.run("cert", "scan", "--json").exits(3));
        assertThat(Stream.of(SERVERS).map(name -> Certs.findings(scan.at("lab/" + name))))
                .allMatch(found -> found.contains("critical expired"));
        admin.run("host", "add", "*", "--local").exits(0);
        admin.run("host", "check").exits(0);
        admin.writes = Crash.watching(moments::add);

        Admin.Result renewed = admin.quietly("cert", "renew", "*").exits(0);

        assertThat(renewed.holders()).hasSize(3).allMatch(holder -> holder.endsWith(" proven"));
        assertThat(moments).noneMatch(moment -> moment.contains("/v1/"));
        assertWritesOnAll();
    }

    @Test
    void anExpiredCaIsRenewedByAKeyturnThatWasInstalledDuringTheOutage() {
        String token = admin.file(
                        "token", consul.admin().managementToken("Keyturn").secret())
                .toString();
        X509Certificate before = Tls.read(consul.caFile()).get(0);
        consul.restartAfter(
                () -> {
                    Stream.of(SERVERS).forEach(name -> consul.redate(name, -1));
                    new Openssl(consul.file("")).redateRoot("consul-agent-ca.pem", "consul-agent-ca-key.pem", -1);
                },
                SERVERS);
        List<String> add = List.of(
                "cluster",
                "add",
                "lab",
                "--consul",
                consul.url("s1"),
                "--ca-file",
                consul.caFile().toString(),
                "--token-file",
                token);
        assertThat(admin.quietly(add.toArray(String[]::new)).refusal()).isEqualTo("certificate-expired");
        admin.run(Stream.concat(add.stream(), Stream.of("--offline", "--node", "mistyped=" + consul.address("s2")))
                        .toArray(String[]::new))
                .exits(0);
        admin.run("host", "add", "*", "--local").exits(0);
        admin.importCa(consul);
        assertThat(admin.quietly(
                                "cluster", "update", "--offline", "--consul", consul.url("s1") + "," + consul.url("s3"))
                        .exits(0)
                        .json()
                        .path("addresses"))
                .hasSize(2);
        admin.run(
                        "cluster",
                        "update",
                        "--offline",
                        "--token-file",
                        admin.file("other", UUID.randomUUID().toString()).toString())
                .exits(2);
        assertThat(admin.quietly("cert", "renew", "*").exits(3).blockers()).containsExactly("ca-expired");

        Admin.Result renewed = admin.quietly("ca", "renew").exits(0);

        assertThat(renewed.holders()).hasSize(3).allMatch(holder -> holder.endsWith(" proven"));
        assertThat(Tls.read(consul.caFile())).singleElement().satisfies(ca -> {
            assertThat(ca.getPublicKey()).isEqualTo(before.getPublicKey());
            assertThat(ca.getSubjectX500Principal()).isEqualTo(before.getSubjectX500Principal());
            assertThat(ca.getNotAfter()).isAfter(Instant.now().plus(Duration.ofDays(3600)));
        });
        assertWritesOnAll();
        admin.run("cluster", "check").exits(0);
        assertThat(admin.rotation("rollback", renewed.text("id")).refusal()).isEqualTo("rollback-impossible");
    }

    @Test
    void aRenewalOfOneServerSaysThatTheClusterIsStillDownAndTheNextFindsTheOthersOnItsDisk() {
        admin.connect(consul);
        admin.preferences().update(draft -> draft.remove(KnownNodes.TABLE, "lab"));
        admin.run("host", "add", "*", "--local").exits(0);
        admin.importCa(consul);
        expireCertificates();
        admin.pace = new Timeouts(
                Duration.ZERO, Duration.ZERO, Admin.QUICK.proof(), Duration.ofSeconds(1), Admin.QUICK.command());

        Admin.Result partly = admin.quietly("cert", "renew", "s1").exits(3);

        assertThat(partly.text("state")).isEqualTo("done");
        assertThat(partly.json().path("errors").findValuesAsText("source")).contains("the cluster", "s2", "s3");
        admin.pace = Admin.QUICK;
        assertThat(admin.quietly("cert", "renew", "--due", "1d")
                        .exits(0)
                        .json()
                        .path("holders")
                        .findValuesAsText("node"))
                .containsExactly("s2", "s3");
        assertWritesOnAll();
    }

    private static void expireCertificates() {
        consul.restartAfter(() -> Stream.of(SERVERS).forEach(name -> consul.redate(name, -1)), SERVERS);
    }

    /** A follower that was cut off last may need a moment to hear of the leader. */
    private static void assertWritesOnAll() {
        for (String name : SERVERS) {
            String value = UUID.randomUUID().toString();
            await().atMost(Duration.ofSeconds(30))
                    .ignoreExceptions()
                    .until(() -> consul.at(name).call("PUT", "kv/back", value).status() == 200);
            assertThat(consul.admin().value("back")).isEqualTo(value);
        }
    }

    @Test
    void keyturnsOwnClientCertificateIsRenewedWhenNothingElseHasExpired() {
        try (RealConsul strict =
                new RealConsul().server("s1", "bootstrap = true\n").ready().joined()) {
            admin.connect(strict);
            admin.importCa(strict);
            admin.run("host", "add", "*", "--local").exits(0);
            Openssl openssl = new Openssl(strict.file(""));
            openssl.make("own", "/CN=cli", "consul-agent-ca", 0, "extendedKeyUsage=clientAuth");
            CertifiedKey expired =
                    new CertifiedKey(Io.read(strict.file("own.pem")), Secret.of(Io.read(strict.file("own-key.pem"))));
            admin.preferences()
                    .update(draft -> draft.change(
                            ConsulSection.SECTION,
                            all -> all.with(
                                    all.choose("lab").withTls(all.choose("lab").caPem(), expired))));
            strict.restartAfter(
                    () -> Io.write(
                            strict.file("s1-own.hcl"), Io.read(strict.file("s1-own.hcl")) + "verify_incoming = true\n"),
                    "s1");
            await().until(() -> Certificates.split(expired.chainPem())
                    .get(0)
                    .notAfter()
                    .plusSeconds(1)
                    .isBefore(Instant.now()));
            admin.quietly("cluster", "check").exits(1);
            admin.quietly("cert", "renew", "*").exits(0);
            admin.quietly("cluster", "check").exits(0);
        }
    }
}
