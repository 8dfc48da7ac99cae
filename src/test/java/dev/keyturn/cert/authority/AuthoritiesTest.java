package dev.keyturn.cert.authority;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** CAs that sign, with OpenSSL as the maker of their files and the judge of what they sign. */
class AuthoritiesTest {
    private static final String SIGN = "openssl x509 -req -copy_extensions copy -CA ca.pem -CAkey ca-key.pem -days 2";

    @RegisterExtension
    final Admin admin = new Admin();

    private Openssl openssl;

    @BeforeEach
    void makeRoot() {
        openssl = new Openssl(admin.path(""));
        openssl.make("ca", "/CN=Root", null, 100, Openssl.CA);
        admin.neverLeak(Io.read(admin.path("ca-key.pem")).lines().toList().get(2));
        admin.file("password", "p\u00e4ss word\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "openssl genrsa -traditional -out key 2048",
                "openssl genrsa -traditional -aes128 -passout file:password -out key 2048",
                "openssl ecparam -name prime256v1 -genkey -out key",
                "openssl ecparam -name secp384r1 -genkey | openssl ec -aes256 -passout file:password -out key",
                "openssl genpkey -algorithm ec -pkeyopt ec_paramgen_curve:P-521 -aes256 -pass file:password -out key",
                "openssl genpkey -algorithm rsa -outform der -out der; openssl pkey -inform der -in der -out key",
                "openssl genpkey -algorithm ed25519 -out key"
            })
    void everyFormOfKeyIsImportedAndSigns(String making) {
        openssl.sh(
                making
                        + "; openssl req -x509 -key key -passin file:password -subj /O=Corp/CN=Other -days 900 -out other.pem; cat ca.pem other.pem > bundle.pem");

        Admin.Result imported = importing(
                        "bundle.pem", "--key", openssl.path("key"), "--password-file", openssl.path("password"))
                .exits(0);
        issue("cockroach-node", "--host", "db-1.example.com,10.0.0.1").exits(0);

        assertThat(openssl.facts("other.pem")).startsWith(imported.text("sha256"));
        openssl.sh(
                "for use in sslserver sslclient; do openssl verify -purpose $use -verify_hostname db-1.example.com -verify_ip 10.0.0.1 -CAfile other.pem out/node.crt; done");
        assertThat(certificates("out/ca.crt")).extracting(Cert::name).containsExactly("Other", "Root");
    }

    @Test
    void anIntermediateIsSentAlongAndNothingOutlivesTheRootAboveIt() {
        openssl.make("sub", "/CN=Issuing", "ca", 900, Openssl.CA);
        openssl.sh("cat ca.pem sub.pem > chain.pem");
        importing("chain.pem", "--key", openssl.path("sub-key.pem")).exits(0);

        issue("cockroach-node", "--host", "db", "--cert-lifetime", "800d").exits(0);

        assertThat(certificates("out/node.crt")).extracting(Cert::name).containsExactly("node", "Issuing");
        assertThat(certificates("out/node.crt").get(0).notAfter())
                .isEqualTo(certificates("ca.pem").get(0).notAfter());
        openssl.sh("cmp ca.pem out/ca.crt; openssl verify -CAfile out/ca.crt -untrusted out/node.crt out/node.crt");
        admin.clock.advance(Duration.ofDays(101));
        assertThat(issue("cockroach-client", "--user", "late").refusal()).isEqualTo("ca-expired");
    }

    @Test
    void whatCannotSignIsRefusedAndNothingIsKept() {
        openssl.make("leaf", "/CN=Leaf", "ca", 10, "basicConstraints=CA:false");
        openssl.make("crl", "/CN=Lists", null, 10, "basicConstraints=CA:true\nkeyUsage=cRLSign");
        openssl.sh(
                "openssl pkey -in ca-key.pem -aes128 -passout pass:other -out locked.pem; openssl req -x509 -newkey rsa:1024 -nodes -subj /CN=Weak -keyout weak-key.pem -out weak.pem");

        assertThat(importing("ca.pem", "--key", openssl.path("leaf-key.pem"))
                        .exits(2)
                        .err())
                .contains("does not belong");
        assertThat(importing("leaf.pem", "--key", openssl.path("leaf-key.pem"))
                        .exits(2)
                        .err())
                .contains("is not a CA");
        assertThat(importing("crl.pem", "--sign-command", "cat").exits(2).err()).contains("is not a CA that may sign");
        assertThat(importing("weak.pem", "--key", openssl.path("weak-key.pem"))
                        .exits(2)
                        .err())
                .contains("weak key");
        assertThat(importing("ca.pem", "--key", openssl.path("locked.pem"))
                        .exits(2)
                        .err())
                .contains("--password-file");
        assertThat(importing("ca.pem", "--key", openssl.path("locked.pem"), "--password-file", openssl.path("password"))
                        .exits(2)
                        .err())
                .contains("does not open");
        assertThat(importing("ca.pem").exits(2).err()).contains("one way to sign");
        assertThat(admin.run("ca", "list", "--json").json().path("authorities")).isEmpty();
    }

    @Test
    void anExpiredRootIsImportedToBeRenewedAndSignsNothing() {
        admin.clock.advance(Duration.ofDays(101));
        importing("ca.pem", "--key", openssl.path("ca-key.pem")).exits(0);
        assertThat(admin.quietly(
                                "ca",
                                "issue",
                                "consul-client",
                                "--dir",
                                admin.path("issued").toString())
                        .refusal())
                .isEqualTo("ca-expired");
    }

    @Test
    void aNameThatTheCaMayNotSignIsRefused() {
        openssl.make(
                "bound", "/CN=Bound", "ca", 50, Openssl.CA + "\nnameConstraints=critical,permitted;DNS:example.com");
        openssl.sh("cat bound.pem ca.pem > chain.pem");
        importing("chain.pem", "--key", openssl.path("bound-key.pem")).exits(0);

        assertThat(issue("cockroach-node", "--host", "db.example.org").refusal())
                .isEqualTo("signed-wrongly");
        issue("cockroach-node", "--host", "db.example.com").exits(0);
    }

    @Test
    void createdCasDifferInNameAndKeyIdentifierSoThatOpensslFindsEitherInABundle() {
        Admin.Result first = admin.run("ca", "create", "--json").exits(0);
        Admin.Result second = admin.run("ca", "create", "--json").exits(0);
        admin.file("both.pem", first.text("pem") + second.text("pem"));

        assertThat(issue("consul-cli").exits(2).err()).contains("several CAs");
        issue("consul-cli", "--ca", second.text("sha256").substring(0, 10)).exits(0);

        openssl.sh("openssl verify -x509_strict -CAfile both.pem out/dc1-cli-consul.pem");
        assertThat(certificates("both.pem"))
                .hasSize(2)
                .extracting(Cert::subject)
                .doesNotHaveDuplicates();
        assertThat(certificates("both.pem"))
                .extracting(each -> each.extensions().keyId())
                .doesNotHaveDuplicates()
                .allMatch(id -> id.length() == 40);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cockroach-node --host db,::1|node.crt|node.key|node|db|true",
                "cockroach-client --user app|client.app.crt|client.app.key|app||false",
                "consul-server --datacenter eu --host s1|eu-server-consul.pem|eu-server-consul-key.pem|server.eu.consul|server.eu.consul localhost s1|true",
                "consul-client --domain corp|dc1-client-consul.pem|dc1-client-consul-key.pem|client.dc1.corp|client.dc1.corp localhost|true",
                "consul-cli|dc1-cli-consul.pem|dc1-cli-consul-key.pem|cli.dc1.consul|cli.dc1.consul localhost|false"
            })
    void eachProfileHasItsNamesUsagesAndLifetime(
            String arguments, String file, String key, String commonName, String names, boolean serves) {
        admin.run("ca", "create").exits(0);

        issue(arguments.split(" ", -1)).exits(0);

        Cert leaf = certificates("out/" + file).get(0);
        assertThat(leaf.commonName()).isEqualTo(commonName);
        assertThat(String.join(" ", leaf.extensions().dnsNames())).isEqualTo(names == null ? "" : names);
        assertThat(List.of(leaf.extensions().forServers(), leaf.extensions().forClients(), leaf.isAuthority()))
                .containsExactly(serves, true, false);
        assertThat(Duration.between(leaf.notBefore(), leaf.notAfter()))
                .isEqualTo(Duration.ofDays(365).plusMinutes(5));
        assertThat(Io.mode(admin.path("out/" + key))).isEqualTo("rw-------");
        assertThat(issue(arguments.split(" ", -1)).refusal()).isEqualTo("folder-occupied");
    }

    @Test
    void aBackupOpensInOpensslAndBringsARemovedCaBack() {
        String sha256 = importing("ca.pem", "--key", openssl.path("ca-key.pem")).text("sha256");
        String[] backUp = {
            "ca", "backup", "--json", "--out", openssl.path("ca.p12"), "--password-file", openssl.path("password")
        };
        assertThat(importing("ca.pem", "--sign-command", "cat").refusal()).isEqualTo("key-present");

        admin.run(backUp).exits(0);
        admin.run("ca", "remove", "Root").exits(2);
        assertThat(admin.run(backUp).refusal()).isEqualTo("file-exists");
        admin.run("ca", "remove", "Root", "--yes").exits(0);

        assertThat(openssl.sh("openssl pkcs12 -in ca.p12 -passin file:password -info -noout"))
                .contains("MAC: sha256, Iteration 600000", "AES-256-CBC, Iteration 600000");
        assertThat(openssl.sh("openssl pkcs12 -in ca.p12 -passin file:password -nodes | openssl pkey -pubout"))
                .isEqualTo(openssl.sh("openssl x509 -in ca.pem -noout -pubkey"));
        assertThat(admin.run("ca", "list", "--json").json().path("authorities")).isEmpty();
        assertThat(importing("ca.p12", "--key", openssl.path("ca.p12"), "--password-file", openssl.path("password"))
                        .text("sha256"))
                .isEqualTo(sha256);
        assertThat(admin.run("activity", "--json").json().findValuesAsText("action"))
                .containsExactly("ca-imported", "ca-backed-up", "ca-removed", "ca-imported");
    }

    @Test
    void aCommandSignsAndIsToldWhatIsWanted() {
        importing(
                        "ca.pem",
                        "--sign-command",
                        "cd " + admin.path("")
                                + "; env | grep -E '^KEYTURN_(COMMON|DNS|IP|USAGES|TTL)' > wanted; echo chatter >&2; "
                                + SIGN + "; cat ca.pem")
                .exits(0);

        issue("cockroach-node", "--host", "db,10.0.0.1", "--cert-lifetime", "3d")
                .exits(0);

        assertThat(Io.read(admin.path("wanted")).lines())
                .containsExactlyInAnyOrder(
                        "KEYTURN_COMMON_NAME=node",
                        "KEYTURN_DNS_NAMES=db",
                        "KEYTURN_IP_ADDRESSES=10.0.0.1",
                        "KEYTURN_USAGES=serverAuth,clientAuth",
                        "KEYTURN_TTL=259200s");
        assertThat(certificates("out/node.crt")).hasSize(1);
        openssl.sh("openssl verify -CAfile ca.pem -verify_hostname db out/node.crt");
        assertThat(admin.run(
                                "ca",
                                "backup",
                                "--json",
                                "--out",
                                openssl.path("x"),
                                "--password-file",
                                openssl.path("password"))
                        .refusal())
                .isEqualTo("no-key");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "echo sealed >&2; exit 3|status 3",
                "echo nothing|printed no certificate",
                "cat rogue.pem|another key",
                "SIGN -CA rogue.pem -CAkey rogue-key.pem; cat rogue.pem|not trusted",
                "SIGN -subj /CN=root|common name is 'root'",
                "SIGN -subj /OU=Tenants/CN=node|OU=Tenants",
                "SIGN -copy_extensions none|lacks the name db",
                "echo subjectAltName=DNS:db,DNS:evil > x; SIGN -extfile x|the name evil too",
                "echo subjectAltName=DNS:db,URI:crdb://user/root > x; SIGN -extfile x|crdb://user/root too",
                "echo basicConstraints=CA:true > x; SIGN -extfile x|it is a CA",
                "echo extendedKeyUsage=serverAuth > x; SIGN -extfile x|not for serverAuth and clientAuth",
                "SIGN -days 200|150d was",
                "SIGN -days 120|would outlive 'Root'"
            })
    void whatACommandReturnsIsChecked(String command, String complaint) {
        openssl.make("rogue", "/CN=Rogue", null, 100, Openssl.CA);
        importing("ca.pem", "--sign-command", "cd " + admin.path("") + "; " + command.replace("SIGN", SIGN))
                .exits(0);

        Admin.Result result = issue("cockroach-node", "--host", "db", "--cert-lifetime", "150d")
                .exits(1);

        assertThat(result.err()).contains(complaint);
        assertThat(admin.path("out")).doesNotExist();
    }

    private Admin.Result importing(String certificate, String... more) {
        return admin.run(
                Stream.concat(Stream.of("ca", "import", "--json", "--cert", openssl.path(certificate)), Stream.of(more))
                        .toArray(String[]::new));
    }

    private Admin.Result issue(String... more) {
        return admin.run(
                Stream.concat(Stream.of("ca", "issue", "--json", "--dir", openssl.path("out")), Stream.of(more))
                        .toArray(String[]::new));
    }

    private List<Cert> certificates(String file) {
        return Certificates.split(Io.read(admin.path(file)));
    }
}
