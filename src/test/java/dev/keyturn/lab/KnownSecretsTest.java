package dev.keyturn.lab;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.join.token.JoinToken;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.issue.InMemoryCa;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The search that ends every test must be able to fail, for each kind of secret. */
class KnownSecretsTest {
    private static final String GOSSIP_KEY = "pUqJrVyVRj5jsiYEkM/tFQYfWyJIv4s3XkvDwy7Cu5s=";

    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    void theKeyOfACaThatOnlyThePreferencesHold() {
        admin.quietly("ca", "create", "--name", "own").exits(0);

        assertNoticed(admin.workspace()
                .signers()
                .saved()
                .all()
                .get(0)
                .keyPem()
                .reveal()
                .replaceAll("-----.*|\\s", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ec -pkeyopt ec_paramgen_curve:P-256", "rsa"})
    void theKeyOfANode(String algorithm) {
        new Openssl(admin.path("")).sh("openssl genpkey -algorithm " + algorithm + " -out node.key");

        assertNoticed(Io.read(admin.path("node.key")).replaceAll("-----.*|\\s", ""));
    }

    @Test
    void aKeyThatIsNotKnown() {
        assertNoticed(new InMemoryCa("CA", Instant.EPOCH, Instant.now())
                .identity()
                .keyPem()
                .reveal());
    }

    @Test
    void aGossipKey() {
        admin.file("agent.json", "{\"encrypt\" : \"" + GOSSIP_KEY + "\"}");

        assertNoticed(GOSSIP_KEY);
    }

    @Test
    void aJoinToken() {
        String token = JoinToken.fresh("0".repeat(64), Endpoint.hostAndPort("127.0.0.1:1"))
                .text()
                .reveal();
        admin.file("join.token", token);

        assertNoticed(token);
    }

    @Test
    void aPassword() {
        admin.run(
                "cert",
                "inspect",
                admin.path("absent.p12").toString(),
                "--password-file",
                admin.file("password", "open sesame\n").toString());

        assertNoticed("open sesame");
    }

    private void assertNoticed(String secret) {
        admin.assertNothingLeaked();
        Path leak = Io.write(
                Io.get(() -> Files.createDirectories(admin.state().path())).resolve("leak.log"),
                "it failed with " + secret);

        assertThatThrownBy(admin::assertNothingLeaked)
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("leak.log");
        leak.toFile().delete();
    }
}
