package dev.keyturn.cert.inventory;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Tls;
import dev.keyturn.lab.TlsPort;
import dev.keyturn.net.tls.TrustedRoots;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.InMemoryCa;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What CAs allow below them, on files that OpenSSL made. Each expected verdict is that of Go's crypto/x509. */
class ChainLimitsTest {
    private static final String BOTH = "extendedKeyUsage=serverAuth,clientAuth\n";
    private static final String SERVER = BOTH + "subjectAltName=DNS:server.dc1.consul";

    @RegisterExtension
    final Admin admin = new Admin();

    private Openssl openssl;
    private String root;

    @BeforeEach
    void makeARoot() {
        openssl = new Openssl(admin.path(""));
        root = openssl.make("root", "/CN=Root", null, 1825, Openssl.CA);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            permitted;DNS:example.com            | DNS:db.example.com                  | true
            permitted;DNS:example.com            | DNS:db.example.com,DNS:notexample.com | false
            permitted;DNS:.example.com           | DNS:db.Example.com                  | true
            permitted;DNS:.example.com           | DNS:example.com                     | false
            permitted;DNS:example.com            | IP:10.0.0.1                         | true
            permitted;DNS:example.com            | URI:urn:db:1                        | false
            excluded;DNS:db.example.com          | DNS:*.example.com                   | false
            permitted;IP:10.0.0.0/255.255.0.0    | IP:10.0.9.1                         | true
            permitted;IP:10.0.0.0/255.255.0.0    | IP:fd00::1                          | false
            permitted;URI:example.com            | URI:spiffe://a.example.com/web      | true
            excluded;email:example.com           | email:root@example.com              | false
            """)
    void nameConstraintsCountWhetherTheirCaIsTheAnchorOrNot(String constraint, String names, boolean trusted) {
        String issuer = issuer("nameConstraints=critical," + constraint);
        String leaf = openssl.make("leaf", "/CN=outside.test", "issuer", 90, "subjectAltName=" + names);

        for (String anchor : List.of(issuer, root)) {
            JsonNode read =
                    inspect(trusted ? 0 : 3, leaf, issuer, "--trust", anchor).at(leaf);
            assertThat(read.path("trusted").asBoolean()).isEqualTo(trusted);
            assertThat(Certs.findings(read)).isEqualTo(trusted ? List.of() : List.of("critical untrusted"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nameConstraints=critical,permitted;DNS:example.com | do not allow db.other.test
            extendedKeyUsage=serverAuth                        | does not allow clientAuth
            policyConstraints=requireExplicitPolicy:0          | demands a certificate policy
            1.2.3.4=critical,ASN1:NULL                         | unknown critical extension 1.2.3.4
            """)
    void nothingIsSignedThatTheServersWouldRefuse(String limit, String reason) {
        String issuer = issuer(limit);
        String chain = admin.file("chain.pem", Io.read(Path.of(issuer)) + Io.read(Path.of(root)))
                .toString();
        admin.run("ca", "import", "--cert", chain, "--key", openssl.path("issuer-key.pem"))
                .exits(0);

        Admin.Result refused = issue("db.other.test");

        assertThat(refused.refusal()).isEqualTo("signed-wrongly");
        assertThat(refused.err()).contains(reason);
        assertThat(admin.path("out")).doesNotExist();
    }

    @Test
    void aConstrainedCaThatIsTheAnchorSignsOnlyWithinItsLimitsAndACommandIsNotEvenAsked() {
        String issuer = issuer("nameConstraints=critical,permitted;DNS:example.com");
        admin.run("ca", "import", "--cert", issuer, "--sign-command", "touch " + admin.path("asked"))
                .exits(0);
        assertThat(issue("db.other.test").refusal()).isEqualTo("signed-wrongly");
        assertThat(admin.path("asked")).doesNotExist();

        admin.run("ca", "import", "--cert", issuer, "--key", openssl.path("issuer-key.pem"))
                .exits(0);
        assertThat(issue("db.other.test").refusal()).isEqualTo("signed-wrongly");
        issue("db.example.com").exits(0);
        assertThat(openssl.sh("openssl verify -partial_chain -CAfile issuer.pem out/node.crt"))
                .contains("OK");
    }

    @Test
    void keyturnItselfDoesNotTrustAPeerOutsideItsAnchorsConstraints() {
        TrustedRoots roots =
                TrustedRoots.of(Tls.read(Path.of(issuer("nameConstraints=critical,permitted;DNS:example.com"))));
        Path inside = Path.of(openssl.make("inside", "/CN=a", "issuer", 90, "subjectAltName=DNS:db.example.com"));
        Path outside = Path.of(openssl.make("outside", "/CN=b", "issuer", 90, SERVER));

        roots.verify(Tls.read(inside), "inside");
        assertThatThrownBy(() -> roots.verify(Tls.read(outside), "outside"))
                .hasMessageContaining("do not allow server.dc1.consul");
    }

    @Test
    void anIssuerThatIsOnlyForServersTakesTheClientsUsageAway() {
        String issuer = issuer("extendedKeyUsage=serverAuth");
        String leaf = openssl.make("leaf", "/CN=node", "issuer", 90, BOTH);

        assertThat(inspect(0, leaf, issuer, "--trust", root).findings()).isEmpty();
        for (String anchor : List.of(issuer, root)) {
            assertThat(inspect(3, leaf, issuer, "--trust", anchor, "--role", "cockroach-node")
                            .findings())
                    .containsExactly("critical missing-usage");
        }
    }

    @Test
    void aRootWithoutPoliciesTakesNoPartInThoseBelowIt() {
        String issuer = issuer("certificatePolicies=1.2.3.4\npolicyConstraints=requireExplicitPolicy:0");
        String leaf = openssl.make("leaf", "/CN=leaf", "issuer", 90, "certificatePolicies=1.2.3.4");
        String other = openssl.make("other", "/CN=other", "issuer", 90, "certificatePolicies=1.2.3.5");

        assertThat(inspect(0, leaf, issuer, "--trust", root).findings()).isEmpty();
        assertThat(inspect(3, other, issuer, "--trust", root).findings()).containsExactly("critical untrusted");
    }

    @Test
    void thePathLengthOfAnAnchorThatIsNoRootCounts() {
        String issuer =
                openssl.make("issuer", "/CN=Issuer", "root", 900, "basicConstraints=critical,CA:true,pathlen:0");
        String below = openssl.make("below", "/CN=Below", "issuer", 800, Openssl.CA);
        String leaf = openssl.make("leaf", "/CN=leaf", "below", 90, "");

        assertThat(Certs.findings(inspect(3, leaf, below, "--trust", issuer).at(leaf)))
                .containsExactly("critical untrusted");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ecparam -name prime256v1 -genkey -param_enc explicit   |
            ec -in root-key.pem -conv_form compressed              |
            ecparam -name secp256k1 -genkey                        |
            genpkey -algorithm ed448                               |
            ecparam -name prime256v1 -genkey                       | -sha224
            ecparam -name prime256v1 -genkey                       | -set_serial -5
            """)
    void whatGoCannotLoadIsCriticalForAServerAndAWarningElsewhere(String key, String options) {
        admin.file("extensions", SERVER);
        openssl.sh("openssl " + key + " -out k; openssl req -new -key k -subj /CN=leaf | openssl x509 -req -days 90"
                + " -CA root.pem -CAkey root-key.pem -extfile extensions -out leaf.pem "
                + requireNonNullElse(options, ""));
        String leaf = openssl.path("leaf.pem");

        assertThat(inspect(3, leaf, "--trust", root, "--role", "consul-server").findings())
                .containsExactly("critical unsupported");
        assertThat(inspect(0, leaf, "--trust", root).findings()).containsExactly("warning unsupported");
    }

    @Test
    void aKeyThatGoCannotLoadIsCriticalWithNoRootAtHand() {
        openssl.sh("openssl ecparam -name prime256v1 -genkey -param_enc explicit -out k; openssl req -new -x509 -key k"
                + " -days 90 -subj /CN=leaf -addext subjectAltName=DNS:server.dc1.consul -out leaf.pem");

        assertThat(inspect(3, openssl.path("leaf.pem"), "--role", "consul-server")
                        .findings())
                .contains("critical unsupported");
    }

    @Test
    void aSpareCopyOfACaIsNotCriticalUnlessAPortDependsOnIt() {
        Instant now = Instant.now();
        Instant begin = now.minus(Duration.ofDays(9));
        InMemoryCa former = new InMemoryCa("Former", begin, now.plus(Duration.ofDays(900)));
        InMemoryCa top = new InMemoryCa("Top", begin, now.plus(Duration.ofDays(900)));
        InMemoryCa middle = top.intermediate("Middle", begin, now.plus(Duration.ofDays(800)));
        CertifiedKey leaf = middle.issue("leaf", List.of("127.0.0.1"), begin, now.plus(Duration.ofDays(90)));
        String spare = Certificates.toPem(List.of(former.crossSign(middle, begin, now.plus(Duration.ofDays(3)))));
        String lasting = Certificates.toPem(List.of(middle.certificate()));
        String file = admin.file("chain.pem", leaf.chainPem() + lasting + spare).toString();
        String both = admin.file("both.pem", Certificates.toPem(List.of(top.certificate(), former.certificate())))
                .toString();
        String one = admin.file("one.pem", Certificates.toPem(List.of(top.certificate())))
                .toString();

        assertThat(inspect(0, file, "--trust", both).findings()).containsExactly("warning expiring");
        assertThat(inspect(0, file, "--trust", one).findings())
                .containsExactlyInAnyOrder("warning expiring", "warning untrusted");
        assertThat(inspect(3, admin.file("alone.pem", spare).toString(), "--trust", both)
                        .findings())
                .containsExactly("critical expiring");
        try (TlsPort port = new TlsPort(new CertifiedKey(leaf.chainPem() + spare, leaf.keyPem()), "TLSv1.3", false)) {
            assertThat(inspect(3, file, port.address(), "--trust", both).findings())
                    .contains("critical expiring");
        }
    }

    private String issuer(String limit) {
        return openssl.make("issuer", "/CN=Issuer", "root", 900, Openssl.CA + "\n" + limit);
    }

    private Admin.Result issue(String host) {
        return admin.quietly(
                "ca",
                "issue",
                "cockroach-node",
                "--host",
                host,
                "--dir",
                admin.path("out").toString());
    }

    private Certs inspect(int status, String... arguments) {
        return new Certs(admin.run(Stream.concat(Stream.of("cert", "inspect", "--json"), Stream.of(arguments))
                        .toArray(String[]::new))
                .exits(status));
    }
}
