package dev.keyturn.cluster.saved;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Cancellation;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.Sshd;
import dev.keyturn.lab.Tripwire;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.plan.RotationPlan;
import dev.keyturn.token.plan.RotationRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** `host add` and its kin, with real agents behind a real sshd. */
class HostAccessTest extends OnSharedConsul {
    @RegisterExtension
    final Sshd sshd = new Sshd();

    @BeforeEach
    void useTheLabsSsh() {
        admin.environment.putAll(sshd.environment());
    }

    @Test
    void eachAgentsDataDirectoryAndConfigurationAreFoundByThemselves() {
        admin.run("host", "add", "*", "--ssh", "{node}").exits(0);

        JsonNode hosts = admin.run("host", "check", "--json").exits(0).json().path("hosts");

        assertThat(hosts.findValuesAsText("dataDir"))
                .isEqualTo(Stream.of("c1", "c2", "s1").map(node -> real(node)).toList());
        assertThat(hosts.at("/1/configDirs").valueStream().map(JsonNode::asText))
                .containsExactly(real("c2.hcl"), real("c2-role.hcl"), real("c2-own.hcl"));
        assertThat(sshd.logins()).isEqualTo(3);
        assertThat(sshd.commandLines()).contains(" -- c1 ");
    }

    @Test
    void anotherNodesDirectoryAndAnUnknownHostKeyAreRefusedByName() {
        admin.run(
                        "host",
                        "add",
                        "c1",
                        "--ssh",
                        "lab",
                        "--data-dir",
                        consul.file("c2").toString())
                .exits(0);
        admin.run("host", "add", "c*", "--ssh", "stranger").exits(0);
        admin.run("host", "add", "s1", "--local", "--config-dir", "/no/such/{node}")
                .exits(0);

        Admin.Result checked = admin.run("host", "check", "--json").exits(3);

        assertThat(checked.json().findValuesAsText("code"))
                .containsExactly("data-dir-unusable", "host-key-unknown", "file-unusable");
        assertThat(checked.err()).contains("the data directory of another node than c1", "/no/such/s1");
        assertThat(admin.rotate(api.token(name, "").accessor(), "--to", "services@c1", "--to", "run@c2:true")
                        .exits(3)
                        .blockers())
                .containsExactly("data-dir-unusable", "host-unreachable");
    }

    @Test
    void anEntryIsReplacedListedAndRemovedAndGoesWithItsCluster() {
        admin.run("host", "add", "c1,c2", "--local").exits(0);
        admin.run("host", "add", "c2, c1", "--ssh", "ops@{address}", "--sudo", "--data-dir", "/opt/consul/")
                .exits(0);
        admin.run("host", "add", "gone", "--local").exits(0);
        admin.run("host", "check", "gone").exits(1);
        admin.run("host", "remove", "c1").exits(2);
        admin.run("host", "remove", "gone").exits(0);

        assertThat(admin.run("host", "list", "--json").json().path("hosts").toString())
                .isEqualTo(
                        "[{\"nodes\":\"c2,c1\",\"local\":false,\"ssh\":\"ops@{address}\",\"sudo\":true,\"api\":null,\"reload\":null,\"dataDir\":\"/opt/consul\",\"configDirs\":[],\"search\":[],\"certsDir\":null}]");
        admin.run("cluster", "remove", "lab", "--yes").exits(0);
        assertThat(admin.workspace().hosts().saved().clusters()).isEmpty();
    }

    @Test
    void badInputIsRefusedAndSavesNothing() {
        Stream.of(
                        "c1",
                        "c1 --local --ssh lab",
                        "c1, --local",
                        "c1 --ssh=-oProxyCommand=x",
                        "c1 --ssh {name}",
                        "c1 --ssh lab:22",
                        "c1 --ssh lab --data-dir data",
                        "c1 --ssh " + own.secret())
                .forEach(words -> assertThat(admin.run(("host add " + words).split(" ", -1))
                                .exits(2)
                                .err())
                        .contains("hint:"));
        assertThat(admin.workspace().hosts().rules("lab")).isEmpty();
    }

    @Test
    void filesAndCommandsOnNodesAreServedInOrderAndRolledBack() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Stream.of("c1", "c2")
                .forEach(node -> admin.file(node + ".env", "A=1\nCONSUL_HTTP_TOKEN=" + old.secret() + "\n"));
        Path log = admin.path("log");
        String command = "echo $KEYTURN_NODE {node} $(grep -c \"$(cat)\" " + admin.path("{node}.env") + ") >>" + log;
        assertThat(admin.rotate(name, "--to", "run@c1:true").exits(3).blockers())
                .containsExactly("no-host-access");
        admin.run("host", "add", "c?", "--ssh", "{node}").exits(0);

        Admin.Result done = admin.rotate(
                        name, "--to", "run@c*:" + command, "--to", "file@c1,c2:" + admin.path("{node}.env"))
                .exits(0);

        assertThat(done.holders())
                .hasSize(4)
                .allMatch(each -> each.endsWith(" delivered"))
                .startsWith("file@c1:" + admin.path("c1.env") + " delivered");
        assertThat(admin.path("c2.env")).hasContent("A=1\nCONSUL_HTTP_TOKEN=" + newSecret(done));
        assertThat(log).hasContent("c1 c1 1\nc2 c2 1");
        assertThat(sshd.commandLines()).doesNotContain(old.secret(), newSecret(done));

        admin.rotation("rollback", done.text("id")).exits(0);
        assertThat(admin.path("c1.env")).hasContent("A=1\nCONSUL_HTTP_TOKEN=" + old.secret());
        assertThat(log).hasContent("c1 c1 1\nc2 c2 1\nc1 c1 1\nc2 c2 1");
    }

    @Test
    void aFailureOnTheFirstNodeLeavesTheOthersUntouchedAndItsOutputHasNoSecret() {
        RawConsul.Token old = consul.agentToken(name, "c1", "c2");
        Stream.of("c1", "c2").forEach(node -> admin.file(node, old.secret()));
        admin.run("host", "add", "*", "--ssh", "lab").exits(0);
        admin.writes = new Tripwire("after PUT /v1/acl/token", () -> admin.file("c1", "edited"));

        Admin.Result paused = admin.rotate(
                name, "--to", "agent@c*", "--to", "file@c*:" + admin.path("{node}"), "--to", "run@c1:cat; false");

        assertThat(pauseCode(paused)).isEqualTo("holder-failed");
        assertThat(List.of(consul.slot("c1", "agent"), consul.slot("c2", "agent"), Io.read(admin.path("c2"))))
                .containsOnly(old.secret());
        admin.file("c1", old.secret());
        assertThat(admin.rotation("resume", paused.text("id")).exits(3).out()).contains("exited with 1: <redacted>");
        assertThat(consul.slot("c2", "agent")).isEqualTo(newSecret(paused));
    }

    @Test
    void aRequestToStopLetsTheCommandFinish() {
        api.token(name, READ_KEYS);
        admin.run("host", "add", "*", "--ssh", "lab").exits(0);
        Path log = admin.path("log");
        Cancellation stop = new Cancellation();
        RotationPlan plan = admin.workspace()
                .tokens()
                .plan(
                        "lab",
                        RotationRequest.of(
                                name,
                                List.of(Holder.parse("run@c*:echo stopped >>" + log + "; until [ -e " + log
                                        + ".go ]; do sleep 0.05; done; sleep 0.3; echo started >>" + log)),
                                Duration.ZERO));

        try (Repeating impatient = new Repeating(Duration.ofMillis(20), () -> {
            if (Files.exists(log)) {
                stop.cancel();
                admin.file("log.go", "");
            }
        })) {
            assertThat(admin.workspace()
                            .procedures()
                            .start(plan, Resumption.AS_IT_IS, ProgressListener.NONE, stop)
                            .pause()
                            .code()
                            .word())
                    .isEqualTo("stopped");
        }
        assertThat(log).hasContent("stopped\nstarted");
    }

    @Test
    void aNameThatAShellWouldObeyIsNeverFilledIn() {
        Stream.of("-oProxyCommand=x", "a b;$(x)", "../../etc")
                .forEach(node -> assertThatThrownBy(() -> NodeTemplate.fill("/srv/{node}", node, "10.0.0.1"))
                        .hasMessageContaining("not plain enough"));
        assertThat(NodeTemplate.fill("${node} {address}", "a b", "10.0.0.1")).isEqualTo("${node} 10.0.0.1");
    }

    private String real(String file) {
        return Io.get(() -> consul.file(file).toRealPath()).toString();
    }
}
