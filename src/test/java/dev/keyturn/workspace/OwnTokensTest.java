package dev.keyturn.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.InputFiles;
import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.PortForward;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Tripwire;
import dev.keyturn.pki.Certificates;
import dev.keyturn.pki.Identity;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keyturn's own tokens on real Consul. */
class OwnTokensTest extends OnSharedConsul {
    @Test
    void adoptingForgetsThePastedTokenRotatesWeeklyAndCanDeleteItsOwn() {
        admin.run("cluster", "adopt").exits(2);
        admin.quietly("cluster", "adopt").exits(0);
        List<String> first = secrets();
        assertThat(first).hasSize(2).doesNotContain(own.secret()).allMatch(api::works);
        assertThat(api.as(first.get(0))
                        .get("acl/token/self")
                        .path("Description")
                        .asText())
                .startsWith("Keyturn of " + System.getProperty("user.name") + "@");
        assertThat(api.as(first.get(1)).call("GET", "acl/tokens", null).status())
                .isEqualTo(403);

        admin.clock.advance(Duration.ofDays(6));
        admin.run("cluster", "check").exits(0);
        assertThat(secrets()).isEqualTo(first);
        admin.clock.advance(Duration.ofDays(2));
        api.token(name, READ_KEYS);
        Workspace other = admin.workspace();
        admin.writes =
                new Tripwire("before PUT /v1/acl/token", () -> other.ownTokens().adopt("lab"));
        admin.rotate(name, "--to", "run:true").exits(0);
        List<String> second = secrets();
        admin.clock.advance(Duration.ofDays(8));
        assertThat(admin.run("cluster", "check").exits(0).err()).contains("Rotated Keyturn's own tokens");
        List<String> third = secrets();

        assertThat(Stream.of(first, second).flatMap(List::stream)).hasSize(4).noneMatch(api::works);
        assertThat(third).hasSize(2).allMatch(api::works);
        admin.quietly("cluster", "remove", "lab", "--delete-tokens").exits(0);
        assertThat(third).noneMatch(api::works);
        assertThat(api.works(own.secret())).isTrue();
        assertThat(api.accessorsDescribed("Keyturn, signing off"))
                .isNotEmpty()
                .allMatch(accessor -> !api.read(accessor).has("Policies"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"after preferences", "after PUT /v1/acl/token", "before DELETE /v1/acl/token"})
    void anInterruptedRotationOfThemLocksNobodyOutAndLeavesNoneBehind(String moment) {
        admin.environment.put("HOSTNAME", name);
        admin.quietly("cluster", "adopt").exits(0);
        admin.writes = new Tripwire(moment, () -> {
            throw new IllegalStateException("a crash");
        });
        admin.quietly("cluster", "adopt").exits(1);
        assertThat(secrets()).isNotEmpty().allMatch(api::works);

        admin.run("cluster", "check").exits(0);

        assertThat(api.get("acl/tokens").findValuesAsText("Description").stream()
                        .filter(text -> text.contains("@" + name)))
                .hasSize(2);
        assertThat(secrets()).isNotEmpty().allMatch(api::works);
    }

    @Test
    void aClientAgentNeverHearsTheManagementTokenOnceThereIsAWeakerOne() {
        String front = "127.0.0.1:" + Ports.next();
        Identity agent = Identity.read(
                InputFiles.read(consul.file("dc1-client-consul-0.pem")),
                "cert",
                InputFiles.read(consul.file("dc1-client-consul-0-key.pem")),
                "key",
                List.of());
        try (PortForward tap = PortForward.tap(
                front,
                consul.url("c1"),
                agent,
                Certificates.fromPem(Io.read(consul.caFile())).get(0))) {
            admin.quietly("cluster", "adopt").exits(0);
            admin.run("cluster", "update", "--agent-address", "c1=" + front).exits(0);
            addLocalHosts("c1");
            List<String> before = secrets();
            consul.agentToken(name, "c1");
            RawConsul.Token dead = api.token("dead " + name, WRITE_SERVICES);
            register("c1", "ghost", dead.secret());
            revoke(dead, "c1");

            assertThat(admin.rotate(name, "--to", "agent@c1", "--trial", "1s")
                            .exits(0)
                            .holders())
                    .containsExactly("agent@c1 proven");
            admin.run("ghosts", "scan", "--settle", "0s").exits(3);
            Stream.of("quarantine", "release", "remove")
                    .forEach(action -> admin.quietly("ghosts", "repair", "ghost", "--node", "c1", "--action", action)
                            .exits(0));
            admin.run("cert", "scan");
            Admin.Result self = admin.rotate(
                            admin.run("cluster", "check", "--json").exits(0).text("accessor"))
                    .exits(0);
            String successor = newSecret(self);
            admin.rotation("rollback", self.text("id")).exits(0);
            assertThat(admin.quietly("cluster", "update", "--consul", front).refusal())
                    .isEqualTo("address-is-client");

            assertThat(api.get("catalog/service/ghost")).isEmpty();
            assertThat(api.get("acl/policies").toString()).doesNotContain("keyturn-loan");
            assertThat(tap.heard())
                    .contains(
                            before.get(1), "/v1/agent/token/agent", "/v1/agent/monitor", "/v1/agent/service/deregister")
                    .doesNotContain(before.get(0), successor, own.secret());
        }
    }

    private List<String> secrets() {
        SavedCluster saved = admin.workspace().clusters().saved().choose("lab");
        admin.neverLeak(saved.agentToken().reveal());
        return List.of(saved.token().reveal(), saved.agentToken().reveal());
    }
}
