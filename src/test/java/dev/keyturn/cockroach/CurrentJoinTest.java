package dev.keyturn.cockroach;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Ports;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.x509.Cert;
import java.util.List;
import mockwebserver3.MockResponse;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Admitting a node beside peers of CockroachDB 23 to 26. */
class CurrentJoinTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final CurrentNode node = new CurrentNode(admin);

    private static final String SUBJECT = "/C=DE/O=O'\\''Neil \\/ Sons $(exit)/OU=Data/CN=db";
    private static final String SUBJECT_FLAG =
            "--node-cert-distinguished-name=C=DE,O=O'Neil / Sons $(exit),OU=Data,CN=db";
    private static final String SIGN = "openssl x509 -req -CA ca.pem -CAkey ca-key.pem -days 30 -copy_extensions copy";

    private final String address = "127.0.0.1:" + Ports.next();

    @Test
    void everyWayOfJoiningGivesTheSubjectAndTheNamesThatTheFlagsDemand() {
        node.issue(SUBJECT, "");
        node.flags.addAll(List.of(
                SUBJECT_FLAG,
                "--node-cert-san",
                "DNS=nodes.example, URI=spiffe://example/db",
                "--cluster-name=east",
                "--cache=.25"));
        node.addSignedIn();
        importSigner("");
        admin.serve(address);

        String start = join("b").text("start");
        String second = token();
        admin.file("join.sh", admin.run("join-token", "script", second).exits(0).out());
        node.shell.sh("sh join.sh c < " + second);
        String third = token();
        node.shell.sh(admin.run("join-token", "show", third).out().strip().replaceFirst("(?s).*\n", ""));
        admin.run("join-token", "sign", third, "--csr", node.shell.path("request.csr"), "--dir", node.shell.path("d"))
                .exits(0);

        for (String folder : List.of("b", "c", "d")) {
            assertThat(subject(folder + "/node.crt"))
                    .isEqualTo(subject("node.pem"))
                    .contains("O'Neil / Sons");
            Cert leaf = node.certificates(folder + "/node.crt").get(0);
            assertThat(leaf.extensions().dnsNames()).containsExactly("new.example", "nodes.example");
            assertThat(leaf.extensions().uris()).containsExactly("spiffe://example/db");
        }
        assertThat(node.shell.sh("printf '%s\\n' " + start).lines())
                .contains(
                        SUBJECT_FLAG,
                        "--node-cert-san=DNS=nodes.example, URI=spiffe://example/db",
                        "--cluster-name=east")
                .doesNotContain("--cache=.25");
    }

    @Test
    void aSignerThatChangesADemandedSubjectIsRefused() {
        node.issue(SUBJECT, "");
        node.flags.add(SUBJECT_FLAG);
        node.addSignedIn();
        node.addHostAccess();
        importSigner(" -subj /CN=db");
        String token = token();
        node.shell.sh(admin.run("join-token", "show", token).out().strip().replaceFirst("(?s).*\n", ""));

        assertThat(admin.run(
                                "join-token",
                                "sign",
                                token,
                                "--json",
                                "--csr",
                                node.shell.path("request.csr"),
                                "--dir",
                                node.shell.path("b"))
                        .refusal())
                .isEqualTo("signed-wrongly");
        assertThat(admin.run("cert", "renew", "n1", "--yes", "--json").out())
                .contains("signed-wrongly", "the nodes accept only");
        assertThat(node.certificates("certs/node.crt")).isEqualTo(node.certificates("node.pem"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "/O=Example/OU=Data/CN=node|''|O=Example,OU=Data,CN=node|new.example|false",
                "/O=Example/CN=db|''|O=Example,CN=db|new.example|true",
                "/O=Example/CN=db|,DNS:node|O=Example,CN=db|new.example node|false",
                "/O=Example/CN=db-1.example|,DNS:db-1.example|O=Cockroach,CN=node|new.example|true"
            })
    void withoutALoginThePeersSubjectIsTakenUnlessItIsOneHostsOwn(
            String peer, String peerNames, String subject, String names, boolean warned) {
        node.issue(peer, peerNames);
        node.add().exits(0);
        node.importCa();
        admin.serve(address);
        String token = token();

        admin.run(admin.join(token, "b")).exits(0);

        assertThat(subject("b/node.crt")).isEqualTo(subject);
        assertThat(node.certificates("b/node.crt").get(0).extensions().dnsNames())
                .containsExactly(names.split(" ", -1));
        assertThat(warnings(token).contains("--node-cert-distinguished-name")).isEqualTo(warned);
    }

    @Test
    void theFlagsAreThoseFromWhenTheTokenWasMadeAndALoginThatFailsIsNamed() {
        node.flags.addAll(List.of("--cluster-name=east", "--node-cert-san=DNS=Nodes.Example"));
        node.addSignedIn();
        node.importCa();
        admin.serve(address);
        String token = token();
        node.replies.put("/_status/nodes", new MockResponse.Builder().code(401).build());

        assertThat(admin.run(admin.join(token, "b")).exits(0).text("start")).contains("--cluster-name=east");
        assertThat(node.certificates("b/node.crt").get(0).extensions().dnsNames())
                .contains("Nodes.Example");
        assertThat(warnings(token())).contains("The saved login did not work");
    }

    @Test
    void aCopiedSubjectStillTellsItsOrganizationToANodeThatAsksOnlyForThat() {
        CertificateProfile profile =
                NodeIdentity.UNKNOWN.profile(List.of("new.example"), node.certificates("node.pem"));

        assertThat(List.of(profile.organization(), profile.commonName())).containsExactly("Cockroach", "node");
    }

    @Test
    void aFlagThatCannotBeMetMakesNoToken() {
        node.flags.add("--node-cert-san=URI=spiffe://example/'db'");
        node.addSignedIn();
        node.importCa();

        assertThat(admin.run(
                                "join-token",
                                "create",
                                "--host",
                                "new.example",
                                "--address",
                                address,
                                "--out",
                                node.shell.path("token"))
                        .exits(1)
                        .err())
                .contains("--node-cert-san");
        assertThat(admin.path("token")).doesNotExist();
    }

    @Test
    void theTenantsCaStaysOutOfTheNewNodesCaFile() {
        node.addTenantCa("/CN=Tenant CA");
        node.addSignedIn();
        node.shell.sh("cat ca.pem tenants.pem > both.pem");
        admin.run("ca", "import", "--cert", node.shell.path("both.pem"), "--key", node.shell.path("ca-key.pem"))
                .exits(0);
        admin.serve(address);
        String token = token();

        admin.run(admin.join(token, "b")).exits(0);

        assertThat(node.certificates("b/ca.crt")).isEqualTo(node.certificates("ca.pem"));
        assertThat(warnings(token))
                .contains("Copy ca-client-tenant.crt", "full control")
                .doesNotContain("Add it to the cluster's CA file", "as root");
    }

    /** The command copies from the request, as many do. */
    private void importSigner(String options) {
        admin.run(
                        "ca",
                        "import",
                        "--cert",
                        node.shell.path("ca.pem"),
                        "--sign-command",
                        "cd " + node.shell.path("") + " && " + SIGN + options)
                .exits(0);
    }

    private Admin.Result join(String folder) {
        return admin.run(admin.join(token(), folder)).exits(0);
    }

    private String token() {
        return admin.joinToken(address, "--host", "new.example");
    }

    private String warnings(String token) {
        return admin.run("join-token", "show", token, "--json")
                .exits(0)
                .json()
                .path("warnings")
                .toString();
    }

    /** With its parts in the certificate's own order. */
    private String subject(String file) {
        return node.shell
                .sh("openssl x509 -noout -subject -nameopt sep_comma_plus -in " + file)
                .strip()
                .replace("subject=", "");
    }
}
