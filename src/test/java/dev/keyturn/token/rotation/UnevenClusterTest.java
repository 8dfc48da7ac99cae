package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real cluster with an auto_encrypt client, a forgetful one, and one that dies. */
@RealServers
class UnevenClusterTest {

    private static RealConsul consul;

    @RegisterExtension
    final Admin admin = new Admin();

    @BeforeAll
    static void start() {
        consul = new RealConsul();
        consul.server("s1", "bootstrap = true\nconnect { enabled = true }\nauto_encrypt { allow_tls = true }")
                .ready()
                .autoEncryptClient("auto")
                .client("forgetful", "acl { enable_token_persistence = false }")
                .client("mortal", "")
                .joined();
    }

    @AfterAll
    static void stop() {
        if (consul != null) {
            consul.close();
        }
    }

    @BeforeEach
    void connect() {
        admin.connect(consul);
    }

    @Test
    void anAutoEncryptClientIsVerifiedByTheConnectCaAndProven() {
        RawConsul.Token old = consul.admin().token("auto", RealConsul.AGENT_RULES);
        assertThat(rotate(old, "--to", "agent@auto", "--plan").blockers())
                .isEqualTo(ConsulRelease.isAtLeast(1, 9) ? List.of() : List.of("restart-needed"));
        Admin.Result done =
                rotate(old, "--to", "agent@auto", "--accept", "restart-needed").exits(0);
        assertThat(done.holders()).containsExactly("agent@auto proven");
        assertThat(consul.slot("auto", "agent")).isEqualTo(consul.admin().secretOf(done.text("newAccessor")));
        assertThat(admin.run("cluster", "update", "--consul", consul.url("auto"))
                        .exits(1)
                        .err())
                .contains("this is an auto_encrypt client");
    }

    @Test
    void anAgentThatWouldForgetBlocksUntilAccepted() {
        RawConsul.Token old = consul.admin().token("forgetful", RealConsul.AGENT_RULES);
        assertThat(rotate(old, "--to", "agent@forgetful").exits(3).blockers()).containsExactly("agent-would-forget");
        assertThat(rotate(old, "--to", "agent@forgetful", "--accept", "agent-would-forget")
                        .exits(0)
                        .holders())
                .containsExactly("agent@forgetful proven");
    }

    @Test
    void aDeadAgentBlocksThenPausesAndIsServedWhenItIsBack() {
        RawConsul.Token old = consul.agentToken("mortal", "s1", "mortal");
        consul.kill("mortal");
        assertThat(rotate(old, "--to", "agent@mortal,s1").exits(3).blockers()).containsExactly("agent-unreachable");
        Admin.Result paused = rotate(old, "--to", "agent@mortal,s1", "--accept", "agent-unreachable")
                .exits(3);
        assertThat(paused.holders()).containsExactly("agent@mortal failed", "agent@s1 proven");
        assertThat(admin.rotation("rollback", paused.text("id")).exits(0).holders())
                .as("the dead agent was never touched")
                .containsExactly("agent@s1 proven");

        paused = rotate(old, "--to", "agent@mortal,s1", "--accept", "agent-unreachable")
                .exits(3);
        assertThat(consul.admin().exists(old.accessor())).isTrue();
        consul.start("mortal");
        await().atMost(Duration.ofSeconds(60))
                .ignoreExceptions()
                .until(() ->
                        consul.at("mortal").call("GET", "acl/token/self", null).status() == 200);
        assertThat(admin.rotation("resume", paused.text("id")).exits(0).holders())
                .containsExactly("agent@mortal proven", "agent@s1 proven");
    }

    private Admin.Result rotate(RawConsul.Token token, String... more) {
        return admin.rotate(token.accessor(), more);
    }
}
