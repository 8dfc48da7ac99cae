package dev.keyturn.cert.inventory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.cert.inventory.scan.ScanContext;
import dev.keyturn.cert.inventory.scan.TargetScan;
import dev.keyturn.cert.inventory.source.ScanTarget;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.TlsPort;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.InMemoryCa;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** `cert inspect`, on files that OpenSSL made and on real handshakes. */
class InspectTest {
    @RegisterExtension
    final Admin admin = new Admin();

    private final Instant now = Instant.now();
    private final InMemoryCa issuer = new InMemoryCa("Ports", days(-400), days(4000));
    private Openssl openssl;
    private String root;

    @BeforeEach
    void makeARoot() {
        openssl = new Openssl(admin.path(""));
        root = openssl.make("root", "/CN=Root", null, 1825, Openssl.CA);
        admin.environment.remove("KEYTURN_PASSPHRASE_FILE");
    }

    @Test
    void aLeafEndsWithItsCaWhichIsNamedAndNoPreferencesAreNeeded() {
        String leaf = openssl.make("leaf", "/O=Example/CN=leaf", "root", 3650, "");

        JsonNode read = inspect(0, leaf, "--trust", root).named("leaf");

        assertThat(Certs.facts(read)).isEqualTo(openssl.facts(leaf));
        assertThat(openssl.facts(root)).endsWith(read.path("effectiveNotAfter").asText());
        assertThat(Stream.of("subject", "issuer", "limitedBy", "trusted")
                        .map(key -> read.path(key).asText()))
                .containsExactly("CN=leaf,O=Example", "CN=Root", "Root", "true");
        assertThat(Certs.findings(read)).containsExactly("warning outlives-issuer");
        assertThat(admin.state().hasPreferences()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "-1,,critical not-yet-valid",
        "10,,",
        "70,,warning expiring",
        "85,,critical expiring",
        "85,2d,warning expiring",
        "10,100d,critical expiring",
        "91,,critical expired"
    })
    void aNinetyDayLeafIsJudgedByTheDaysThatAreLeft(int daysOn, String within, String finding) {
        String leaf = admin.file(
                        "leaf",
                        issuer.issue("leaf", List.of(), days(0), days(90)).chainPem())
                .toString();

        Certs read = inspect(
                finding != null && finding.startsWith("critical") ? 3 : 0,
                leaf,
                "--trust",
                trust(),
                "--at",
                days(daysOn).toString(),
                "--within",
                within == null ? "7d" : within);

        assertThat(read.findings()).isEqualTo(Stream.ofNullable(finding).toList());
    }

    @ParameterizedTest
    @CsvSource({"1,0", "60,0", "66,3", "73,3"})
    void aLeafThatRenewsItselfIsJudgedByTheShareOfItsLife(int hoursOn, int status) {
        String leaf = admin.file(
                        "leaf",
                        issuer.issue("web", List.of("spiffe://x.consul/ns/default/dc/dc1/svc/web"), days(0), days(3))
                                .chainPem())
                .toString();

        assertThat(inspect(
                                status,
                                leaf,
                                "--trust",
                                trust(),
                                "--at",
                                now.plus(Duration.ofHours(hoursOn)).toString())
                        .findings())
                .hasSize(status == 0 ? 0 : 1);
    }

    @Test
    void anUnknownRootIsAWarningUntilOneIsNamedAndARootsOwnLimitsCount() {
        String leaf = openssl.make("leaf", "/CN=leaf", "root", 90, "");
        assertThat(inspect(0, leaf).findings()).containsExactly("warning untrusted");
        assertThat(inspect(3, leaf, "--trust", trust()).findings()).containsExactly("critical untrusted");
        admin.environment.put("SSL_CERT_FILE", root);
        assertThat(inspect(0, leaf).findings()).isEmpty();

        String narrow = openssl.make("narrow", "/CN=Narrow", null, 900, "basicConstraints=critical,CA:true,pathlen:0");
        String below = openssl.make("below", "/CN=Below", "narrow", 800, Openssl.CA);
        JsonNode deep = inspect(3, openssl.make("deep", "/CN=deep", "below", 90, ""), below, "--trust", narrow)
                .named("deep");
        assertThat(deep.at("/findings/0/message").asText()).contains("pathLenConstraint");
    }

    @Test
    void aChainOutOfOrderIsTrustedAndWarnedOf() {
        openssl.make("middle", "/CN=Middle", "root", 900, Openssl.CA);
        openssl.make("leaf", "/CN=leaf", "middle", 90, "");
        openssl.sh("cat leaf.pem root.pem middle.pem >mixed; cat leaf.pem middle.pem root.pem >sorted");

        Certs mixed = inspect(0, openssl.path("mixed"), "--trust", root);

        assertThat(mixed.findings()).containsExactly("warning chain-order");
        assertThat(mixed.named("leaf").path("path")).hasSize(2);
        assertThat(inspect(0, openssl.path("sorted"), "--trust", root).findings())
                .isEmpty();
    }

    @Test
    void weakKeysAndHashesAndNamesakesWithoutIdentifiersAreFound() {
        openssl.sh(
                "openssl req -new -newkey rsa:1024 -nodes -keyout k -subj /CN=weak | openssl x509 -req -sha1 -days 90 -CA root.pem -CAkey root-key.pem -set_serial 2 -out weak.pem");
        assertThat(inspect(0, openssl.path("weak.pem"), "--trust", root).findings())
                .containsExactly("warning weak-key", "warning weak-hash");

        String twin = openssl.make(
                "twin",
                "/CN=Root",
                null,
                1825,
                Openssl.CA + "\nsubjectKeyIdentifier=none\nauthorityKeyIdentifier=none");
        assertThat(inspect(0, root, twin, "--trust", root, "--trust", twin).findings())
                .containsExactly("warning ambiguous-ca", "warning ambiguous-ca");
    }

    @Test
    void anEmptyIssuerIsNamedWithItsDatesInAFileAndInAHandshake() throws IOException {
        String empty = openssl.make("empty", "/", null, 90, "subjectAltName=critical,URI:spiffe://x.consul");
        int port = Ports.next();
        Process server = new ProcessBuilder(
                        "openssl",
                        "s_server",
                        "-accept",
                        "127.0.0.1:" + port,
                        "-cert",
                        empty,
                        "-key",
                        openssl.path("empty-key.pem"),
                        "-www")
                .start();
        try {
            await().until(() -> inspect(3, "127.0.0.1:" + port).notChecked().isEmpty());

            Certs read = inspect(3, empty, "127.0.0.1:" + port, root, "--trust", root);

            assertThat(read.all()).hasSize(2);
            assertThat(Certs.facts(read.all().get(0))).isEqualTo(openssl.facts(empty));
            assertThat(read.all().get(0).path("sources")).hasSize(2);
            assertThat(read.findings()).contains("critical empty-issuer");
        } finally {
            server.destroy();
        }
    }

    @Test
    void whatConsulAndCockroachRequireIsCheckedBeforehand() {
        String wildcard = openssl.make("wild", "/CN=wild", "root", 90, "subjectAltName=DNS:*.consul.foo");
        assertThat(inspect(3, wildcard, "--trust", root, "--role", "consul-server", "--name", "server.dc1.consul.foo")
                        .named("wild")
                        .at("/findings/0/message")
                        .asText())
                .isEqualTo("a Consul server needs the name server.dc1.consul.foo, and this is for *.consul.foo");

        openssl.make("node", "/CN=db-1", "root", 90, "subjectAltName=IP:10.0.0.1\nextendedKeyUsage=serverAuth");
        openssl.sh("mv node.pem node.crt");
        assertThat(inspect(0, openssl.path("node.crt"), "--trust", root).findings())
                .containsExactly("warning missing-usage", "warning wrong-principal");
        assertThat(inspect(
                                3,
                                openssl.path("node.crt"),
                                "--trust",
                                root,
                                "--role",
                                "cockroach-node",
                                "--name",
                                "10.0.0.2")
                        .findings())
                .containsExactly("critical missing-name", "critical missing-usage", "warning wrong-principal");
    }

    @Test
    void aFoldersKeysArePairedAndJudgedAndNeverShown() {
        openssl.make("node", "/CN=node", "root", 90, "");
        openssl.make("ui", "/CN=ui", "root", 90, "");
        openssl.sh(
                "mkdir -p certs/sub; cp root.pem certs/sub/ca; cp node.pem certs/node.crt; cp ui.pem certs/ui.crt; cp node-key.pem certs/node.key; cp root-key.pem certs/ui.key;"
                        + " chmod 644 certs/node.key; chmod 600 certs/ui.key; echo notes >certs/README; ln -s .. certs/sub/loop");
        admin.neverLeak(
                Io.read(admin.path("node-key.pem")).lines().skip(1).findFirst().orElseThrow());

        Certs read = inspect(3, openssl.path("certs"), "--trust", root);

        assertThat(read.notChecked()).isEmpty();
        assertThat(read.named("node").at("/findings/0/message").asText()).contains("node.key, has mode 0644");
        assertThat(read.findings()).containsExactly("critical key-exposed", "critical key-mismatch");
        assertThat(admin.run("cert", "inspect", openssl.path("certs"), "--format", "details")
                        .out())
                .contains("node.key has a private key (EC 256, of ");
    }

    @Test
    void nothingFoundIsNeverASuccessAndADamagedFileLeavesTheOthersRead() {
        String empty = admin.file("empty.pem", "").toString();
        Io.get(() -> Files.createDirectory(admin.path("bare")));
        Stream.of(empty, openssl.path("bare"), openssl.path("missing.pem"), openssl.path("root-key.pem"))
                .forEach(target -> assertThat(inspect(2, target).notChecked()).containsExactly(target));
        admin.run("cert", "inspect").exits(2);
        admin.run("cert", "inspect", root, "--at", "soon").exits(2);
        admin.run("cert", "inspect", root, "--json", "--format", "csv").exits(2);
        admin.run("cert", "inspect", root, "--trust", empty).exits(2);

        Certs read = inspect(
                3,
                admin.file("cut.pem", Io.read(Path.of(root)) + "-----BEGIN CERTIFICATE-----\nMIIB")
                        .toString(),
                empty,
                "--trust",
                root);
        assertThat(read.all()).hasSize(1);
        assertThat(read.notChecked()).hasSize(2);
    }

    @Test
    void anEncryptedStoreNeedsItsPasswordWhichComesFromAFile() {
        openssl.sh("openssl pkcs12 -export -in root.pem -inkey root-key.pem -passout pass:'open sesame' -out store");
        admin.neverLeak("open sesame");

        assertThat(admin.run("cert", "inspect", openssl.path("store")).exits(2).err())
                .contains("is encrypted");
        assertThat(admin.run(
                                "cert",
                                "inspect",
                                openssl.path("store"),
                                "--password-file",
                                admin.file("wrong", "guess").toString())
                        .exits(2)
                        .err())
                .contains("the password does not open");
        assertThat(inspect(
                                0,
                                openssl.path("store"),
                                "--trust",
                                root,
                                "--password-file",
                                admin.file("right", "open sesame\r\n").toString())
                        .json()
                        .at("/keys/0/matches"))
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"TLSv1.3,true", "TLSv1.3,false", "TLSv1.2,true", "TLSv1.2,false"})
    void anExpiredPortShowsItsChainAndIsSentNothing(String protocol, boolean demandsCertificate) {
        try (TlsPort port = new TlsPort(
                issuer.issue("old", List.of("127.0.0.1"), days(-90), days(-1)), protocol, demandsCertificate)) {
            Certs read =
                    inspect(3, "https://user:hunter2@" + port.address() + "/ui/?token=hunter2", "--trust", trust());

            assertThat(Certs.facts(read.at(port.address()))).isEqualTo(openssl.served(port.address(), ""));
            assertThat(read.findings()).containsExactly("critical expired");
            assertThat(read.json().toString()).doesNotContain("hunter2");
            assertThat(port.received()).isZero();
        }
    }

    @Test
    void anExpiredCrossSignatureThatIsStillSentIsFoundOnAValidLeaf() {
        CertifiedKey leaf = issuer.issue("agent", List.of("127.0.0.1"), days(-9), days(90));
        X509Certificate cross = new InMemoryCa("Former", days(-900), days(900)).crossSign(issuer, days(-9), days(-2));

        try (TlsPort port = new TlsPort(
                new CertifiedKey(leaf.chainPem() + Certificates.toPem(List.of(cross)), leaf.keyPem()),
                "TLSv1.3",
                false)) {
            JsonNode read = inspect(3, port.address(), "--trust", trust()).named("agent");

            assertThat(read.path("trusted").asBoolean()).isTrue();
            assertThat(Certs.findings(read)).containsExactly("critical stale-chain");
        }
    }

    @Test
    void aListOfTargetsMayHaveCommentsSpacesAndABadLine() {
        CertifiedKey named = issuer.issue("named", List.of("db.example"), days(-1), days(90));
        try (TlsPort port = new TlsPort(
                name -> name.equals("db.example") ? named : issuer.issue("other", List.of(), days(-1), days(90)),
                "TLSv1.3",
                false,
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            String list = admin.file(
                            "list",
                            "\ufeff# ports\r\n\r\n  " + port.address()
                                    + "   # the database\r\n\troot.pem\r\n127.0.0.1:1, http://127.0.0.1:2\r\n")
                    .toString();

            Certs read = inspect(3, "--targets-file", list, "--server-name", "db.example");

            assertThat(read.all())
                    .extracting(each -> each.path("name").asText())
                    .containsExactly("Root", "named");
            assertThat(read.notChecked()).containsExactly(list, "127.0.0.1:1");
            assertThat(inspect(0, port.address()).findings()).contains("warning missing-name");
        }
    }

    @Test
    @Exhaustive
    void aThousandPortsOfWhichAHundredNeverAnswerTakeUnderThreeTimeoutsAndCanBeCancelled() throws IOException {
        Duration timeout = Duration.ofSeconds(6);
        CertifiedKey identity = issuer.issue("fleet", List.of(), days(-1), days(90));
        List<AutoCloseable> open = new ArrayList<>();
        List<ScanTarget> targets = new ArrayList<>();
        try {
            for (int i = 0; i < 1000; i++) {
                if (i % 10 == 9) {
                    ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                    open.add(silent);
                    targets.add(ScanTarget.parse("127.0.0.1:" + silent.getLocalPort()));
                } else {
                    TlsPort port = new TlsPort(identity, "TLSv1.3", false);
                    open.add(port);
                    targets.add(ScanTarget.parse(port.address()));
                }
            }
            TargetScan inspection = new TargetScan(targets, List.of(), List.of(), List.of(), null, null);
            List<ScanContext.Progress> progress = new ArrayList<>();
            Deadline clock = Deadline.after(timeout.multipliedBy(3));

            ScanResult scan = inspection.run(new ScanContext(
                    Map.of(),
                    timeout,
                    new ExpiryThresholds(now, ExpiryThresholds.USUAL),
                    progress::add,
                    Cancellation.never()));

            System.out.println("1,000 ports with a timeout of 6 s took " + Durations.format(clock.elapsed()));
            assertThat(clock.hasPassed()).isFalse();
            assertThat(scan.items().get(0).sightings()).hasSize(900);
            assertThat(scan.unchecked())
                    .hasSize(100)
                    .allMatch(each -> each.message().contains("did not answer within 6s"));
            assertThat(progress).hasSize(1001).last().isEqualTo(new ScanContext.Progress(1000, 1000));

            Cancellation stop = new Cancellation();
            Deadline soon = Deadline.after(timeout);
            assertThatThrownBy(() -> inspection.run(new ScanContext(
                            Map.of(),
                            Duration.ofMinutes(1),
                            new ExpiryThresholds(now, ExpiryThresholds.USUAL),
                            each -> {
                                if (each.done() == 100) {
                                    stop.cancel();
                                }
                            },
                            stop)))
                    .isInstanceOf(Cancellation.CancelledException.class);
            assertThat(soon.hasPassed()).isFalse();
        } finally {
            open.forEach(each -> Io.get(() -> {
                each.close();
                return each;
            }));
        }
    }

    @Test
    void aPortThatLeavesOutItsIntermediateIsNotMendedByAnotherThatSendsIt() {
        InMemoryCa middle = issuer.intermediate("Middle", days(-9), days(900));
        CertifiedKey bare = middle.issue("bare", List.of("127.0.0.1"), days(-1), days(90));
        CertifiedKey whole = middle.issue("whole", List.of("127.0.0.1"), days(-1), days(90));
        try (TlsPort without = new TlsPort(sending(bare, List.of()), "TLSv1.3", false);
                TlsPort with = new TlsPort(sending(whole, List.of(middle.certificate())), "TLSv1.3", false)) {
            Certs read = inspect(3, without.address(), with.address(), "--trust", trust());

            assertThat(Certs.findings(read.named("bare"))).containsExactly("critical incomplete-chain");
            assertThat(Certs.findings(read.named("whole"))).isEmpty();
        }
    }

    @Test
    void aRoleIsCheckedOfASelfSignedServerThatCallsItselfACa() {
        assertThat(inspect(3, root, "--trust", root, "--role", "consul-server").findings())
                .contains("critical missing-name");
    }

    @Test
    void theKeyOfAChainsIssuerIsNotItsLeafsKey() {
        openssl.make("leaf", "/CN=leaf", "root", 90, "");
        openssl.sh(
                "mkdir pair; cat leaf.pem root.pem >pair/web.crt; cp root-key.pem pair/web.key; chmod 600 pair/web.key");

        assertThat(Certs.findings(
                        inspect(3, openssl.path("pair"), "--trust", root).named("leaf")))
                .containsExactly("critical key-mismatch");
    }

    @Test
    void aFolderTellsOfWhatAFailedRenewalLeftAndOfCertbotsWrongKey() {
        openssl.make("leaf", "/CN=leaf", "root", 90, "");
        openssl.sh("""
        mkdir live; cp leaf.pem live/fullchain.pem; cp root-key.pem live/privkey.pem; chmod 600 live/privkey.pem
        : >live/empty.crt; echo '<html>404</html>' >live/page.pem; ln -s gone live/link.pem; echo notes >live/README
        openssl req -new -key leaf-key.pem -subj /CN=leaf -out live/request.pem
        """);

        Certs read = inspect(3, openssl.path("live"), "--trust", root);

        assertThat(read.findings()).containsExactly("critical key-mismatch");
        assertThat(read.notChecked())
                .map(path -> Path.of(path).getFileName().toString())
                .containsExactly("empty.crt", "link.pem", "page.pem");
    }

    private static CertifiedKey sending(CertifiedKey leaf, List<X509Certificate> above) {
        return CertifiedKey.read(
                Certificates.toPem(Stream.concat(Stream.of(leaf.chain().get(0)), above.stream())
                                .toList())
                        .getBytes(UTF_8),
                "chain",
                leaf.keyPem().utf8(),
                "key",
                List.of());
    }

    private Certs inspect(int status, String... arguments) {
        return new Certs(admin.run(Stream.concat(Stream.of("cert", "inspect", "--json"), Stream.of(arguments))
                        .toArray(String[]::new))
                .exits(status));
    }

    private String trust() {
        return admin.file("ports.pem", Certificates.toPem(List.of(issuer.certificate())))
                .toString();
    }

    private Instant days(int count) {
        return now.plus(Duration.ofDays(count));
    }
}
