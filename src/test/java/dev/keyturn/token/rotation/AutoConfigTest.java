package dev.keyturn.token.rotation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real client that gets its token from auto_config, which came with Consul 1.8.1. */
@RealServers
class AutoConfigTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    void itsTokenIsFoundAndOutlastsARestartOnlyOnceAConfigurationFileHasIt() throws Exception {
        assumeTrue(ConsulRelease.isAtLeast(1, 9));
        KeyPair keys = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        String publicKey = "-----BEGIN PUBLIC KEY-----\\n"
                + Base64.getEncoder().encodeToString(keys.getPublic().getEncoded()) + "\\n-----END PUBLIC KEY-----";
        try (RealConsul consul = new RealConsul()) {
            consul.server(
                            "s1",
                            "bootstrap = true\n" + RealConsul.CONNECT
                                    + "auto_config { authorization { enabled = true, static { jwt_validation_pub_keys = [\""
                                    + publicKey + "\"] } } }")
                    .ready()
                    .autoConfigClient("c1", introToken(keys))
                    .joined();
            admin.connect(consul);
            admin.run("host", "add", "*", "--local").exits(0);
            String accessor = consul.admin()
                    .accessorsDescribed("Auto Config Token for Node \"c1\"")
                    .get(0);

            assertThat(admin.run("token", "holders", accessor, "--json")
                            .exits(0)
                            .json()
                            .findValuesAsText("holder"))
                    .containsExactly("agent@c1");
            assertThat(admin.rotate(accessor, "--to", "agent@c1").exits(3).blockers())
                    .containsExactly("agent-would-forget");

            Path own = Io.write(
                    consul.file("c1-own.hcl"),
                    "acl { tokens { agent = \"" + consul.admin().secretOf(accessor) + "\" } }");
            Admin.Result done = admin.rotate(accessor, "--to", "agent@c1", "--to", "file@c1:" + own)
                    .exits(0);
            assertThat(done.holders()).contains("agent@c1 proven");

            consul.kill("c1");
            consul.admin()
                    .put(
                            "catalog/register",
                            Map.of("Node", "c1", "Address", consul.address("c1"), "NodeMeta", Map.of("stray", "yes")));
            consul.start("c1");
            await().until(() -> consul.admin()
                    .get("catalog/node/c1")
                    .at("/Node/TaggedAddresses")
                    .has("lan"));
        }
    }

    private static String introToken(KeyPair keys) throws Exception {
        long now = Instant.now().getEpochSecond();
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        String signed = base64.encodeToString("{\"alg\":\"RS256\"}".getBytes(UTF_8)) + "."
                + base64.encodeToString("{\"nbf\": %d, \"exp\": %d}"
                        .formatted(now - 60, now + 3600)
                        .getBytes(UTF_8));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(keys.getPrivate());
        signature.update(signed.getBytes(UTF_8));
        return signed + "." + base64.encodeToString(signature.sign());
    }
}
