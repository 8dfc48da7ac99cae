package dev.keyturn.token.rotation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BlockedException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.net.tls.IdentityKeyManager;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.issue.InMemoryCa;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.plan.RotationPlan;
import dev.keyturn.token.plan.RotationRequest;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import org.junit.jupiter.api.Test;

class BlockersTest extends OnSharedConsul {
    @Test
    void aTokenWithNoHolderNeedsAnExplicitOverride() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        assertBlocked(admin.rotate(name), "no-holder");
        admin.rotate(name, "--accept", "no-holder").exits(0);
        assertThat(api.exists(old.accessor())).isFalse();
    }

    @Test
    void aTokenWithoutRightsOnTheNodeIsNeverGivenToItsAgent() {
        api.token(name, "node \"c1\" { policy = \"write\" }");
        String before = consul.slot("c2", "agent");
        assertBlocked(admin.rotate(name, "--to", "agent@c*", "--accept", "agent-lacks-rights"), "agent-lacks-rights");
        assertThat(consul.slot("c2", "agent")).isEqualTo(before);
    }

    @Test
    void holdersThatAreNotWhatTheySeemBlock() {
        api.token(name, RealConsul.AGENT_RULES);
        api.put("kv/other", "something else");
        assertBlocked(
                admin.rotate(
                        name,
                        "--to",
                        "agent@nobody",
                        "--to",
                        "agent@c1:default",
                        "--to",
                        "agent@c1:dns",
                        "--to",
                        "kv:other",
                        "--to",
                        "kv:absent",
                        "--to",
                        "file:" + admin.file("other", "x"),
                        "--to",
                        "file:" + admin.path("absent"),
                        "--to",
                        "file:" + admin.path("")),
                "unknown-node",
                "slot-holds-other-token",
                "slot-unsupported",
                "kv-lacks-secret",
                "kv-missing",
                "file-lacks-secret",
                "file-missing",
                "file-unusable");
    }

    @Test
    void anAcceptedMissingFileOrKeyIsCreatedWithTheSecretAlone() {
        api.token(name, READ_KEYS);
        Admin.Result done = admin.rotate(
                        name,
                        "--to",
                        "file:" + admin.path("fresh"),
                        "--to",
                        "kv:fresh/key",
                        "--accept",
                        "file-missing",
                        "--accept",
                        "kv-missing")
                .exits(0);
        assertThat(List.of(Io.read(admin.path("fresh")), api.value("fresh/key")))
                .containsOnly(newSecret(done));
    }

    @Test
    void theAnonymousTokenAndVaultsAreRecognised() {
        assertBlocked(
                admin.rotate("Anonymous Token", "--to", "manual:x", "--accept", "anonymous-token"), "anonymous-token");
        assertBlocked(
                admin.rotate(
                        api.token("Vault web token 1589310000000000000", READ_KEYS)
                                .accessor(),
                        "--to",
                        "manual:x"),
                "vault-token");
        admin.rotate(api.token("Vault storage backend", READ_KEYS).accessor(), "--to", "manual:x", "--plan")
                .exits(0);
    }

    @Test
    void aLegacyTokenIsRecognised() {
        assumeTrue(!ConsulRelease.isAtLeast(1, 11), "later releases make none");
        api.put("acl/create", Map.of("Name", name, "Type", "client", "Rules", "key \"\" { policy = \"read\" }"));
        assertBlocked(admin.rotate(name, "--to", "manual:x"), "legacy-token");
    }

    @Test
    void aLoginTokenCannotBeRotated() throws Exception {
        InMemoryCa authority =
                new InMemoryCa("kubernetes", Instant.EPOCH, Instant.now().plusSeconds(999));
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(
                new KeyManager[] {
                    new IdentityKeyManager(authority.issue(
                            "api",
                            List.of("127.0.0.1"),
                            Instant.EPOCH,
                            Instant.now().plusSeconds(999)))
                },
                null,
                null);
        try (MockWebServer kubernetes = new MockWebServer()) {
            kubernetes.useHttps(tls.getSocketFactory());
            kubernetes.start(InetAddress.getLoopbackAddress(), 0);
            Stream.of("""
                    {"kind":"TokenReview","apiVersion":"authentication.k8s.io/v1","status":{"authenticated":true,"user":{"username":"system:serviceaccount:default:web","uid":"1"}}}""", """
                    {"kind":"ServiceAccount","apiVersion":"v1","metadata":{"name":"web","namespace":"default","uid":"1"}}""")
                    .forEach(body -> kubernetes.enqueue(new MockResponse.Builder()
                            .addHeader("Content-Type", "application/json")
                            .body(body)
                            .build()));
            String jwt = Stream.of("{\"alg\":\"RS256\"}", "{}", "signature")
                    .map(part -> Base64.getUrlEncoder().withoutPadding().encodeToString(part.getBytes(UTF_8)))
                    .collect(joining("."));
            api.put(
                    "acl/auth-method",
                    Map.of(
                            "Name",
                            "pods",
                            "Type",
                            "kubernetes",
                            "Config",
                            Map.of(
                                    "Host",
                                    "https://127.0.0.1:" + kubernetes.getPort(),
                                    "CACert",
                                    Certificates.toPem(List.of(authority.certificate())),
                                    "ServiceAccountJWT",
                                    jwt)));
            api.put("acl/binding-rule", Map.of("AuthMethod", "pods", "BindType", "service", "BindName", "web"));
            String accessor = api.as("")
                    .call("POST", "acl/login", Map.of("AuthMethod", "pods", "BearerToken", jwt))
                    .json()
                    .path("AccessorID")
                    .asText();
            assertBlocked(admin.rotate(accessor, "--to", "manual:x", "--accept", "login-token"), "login-token");
        }
    }

    @Test
    void neitherTokenOfAnUnfinishedRotationCanBeRotatedAndAStalePlanCannotStart() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Workspace workspace = admin.workspace();
        RotationPlan stale = workspace
                .tokens()
                .plan("lab", RotationRequest.of(name, List.of(Holder.parse("run:true")), Duration.ZERO));
        Admin.Result paused = admin.rotate(name, "--to", "manual:x").exits(3);
        for (String accessor : List.of(old.accessor(), paused.text("newAccessor"))) {
            assertThat(admin.rotate(accessor, "--to", "manual:x").exits(3).blockers())
                    .containsExactly("already-rotating");
        }
        assertThatThrownBy(() -> workspace
                        .procedures()
                        .start(stale, Resumption.AS_IT_IS, ProgressListener.NONE, Cancellation.never()))
                .isInstanceOf(BlockedException.class);
        assertThat(admin.rotation("resume", paused.text("id"), "--to", "file:" + admin.path("absent"))
                        .exits(3)
                        .blockers())
                .containsExactly("file-missing");
        assertThat(api.accessorsDescribed(name)).hasSize(2);
    }

    @Test
    void withoutNodeWriteDeliveryIsUnprovenAndWithoutAgentWriteItIsBlocked() {
        consul.agentToken(name, "c1");
        String limited = api.token(
                        "limited",
                        "acl = \"write\"\nnode_prefix \"\" { policy = \"read\" }\nagent \"c1\" { policy = \"write\" }")
                .secret();
        admin.run(
                        "cluster",
                        "update",
                        "--token-file",
                        admin.file("limited", limited).toString())
                .exits(0);
        assertBlocked(admin.rotate(name, "--to", "agent@c2"), "keyturn-lacks-rights");
        Admin.Result done =
                admin.rotate(name, "--to", "agent@c1", "--trial", "1s").exits(3);
        assertThat(done.text("state")).isEqualTo("done");
        assertThat(done.holders()).containsExactly("agent@c1 delivered");
        assertThat(done.json().path("errors").findValuesAsText("source")).contains("c2", "s1", "health");
        assertThat(consul.slot("c1", "agent")).isEqualTo(newSecret(done));
    }

    @Test
    void aTrialThatCouldWatchNothingBlocks() {
        api.token(name, READ_KEYS);
        admin.run(
                        "cluster",
                        "update",
                        "--token-file",
                        admin.file(
                                        "blind",
                                        api.token("blind", "acl = \"write\"").secret())
                                .toString())
                .exits(0);
        assertBlocked(admin.rotate(name, "--to", "run:true", "--trial", "1s"), "nothing-watched");
    }

    @Test
    void aPlanOrAMissingYesChangesNothing() {
        RawConsul.Token old = consul.agentToken(name, "c1");
        Admin.Result plan = admin.rotate(name, "--to", "agent@c1", "--plan").exits(0);
        assertThat(plan.text("state")).isEqualTo("planned");
        assertThat(plan.json().path("warnings").toString()).contains("may also be the agent token of c2, s1");
        assertThat(plan.holders()).containsExactly("agent@c1 pending");
        assertThat(admin.run("token", "rotate", name, "--to", "agent@c1")
                        .exits(2)
                        .err())
                .contains("--yes");
        admin.neverLeak(old.secret());
        admin.rotate(old.secret(), "--to", "agent@c1").exits(1);
        admin.rotate(name, "--to", "run:echo " + old.secret()).exits(2);
        assertThat(api.accessorsDescribed(name)).containsExactly(old.accessor());
        assertThat(admin.workspace().rotations().records().all()).isEmpty();
    }

    private void assertBlocked(Admin.Result result, String... codes) {
        assertThat(result.exits(3).text("state")).isEqualTo("blocked");
        assertThat(result.blockers()).containsExactlyInAnyOrder(codes);
        assertThat(result.json().path("blockers").findValuesAsText("remedy"))
                .hasSameSizeAs(codes)
                .noneMatch(String::isBlank);
        assertThat(admin.workspace().rotations().records().all()).isEmpty();
    }
}
