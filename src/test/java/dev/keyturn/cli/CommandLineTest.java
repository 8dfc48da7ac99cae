package dev.keyturn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Secret;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Simulation;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "nonsense",
                "token",
                "token rotate",
                "token rotate x --trial 5",
                "token rotate x --to nowhere",
                "token rotate x --accept nothing",
                "token list",
                "token list --timeout 0s",
                "cluster add x --consul a --token-file /absent",
                "cluster add x --from-env",
                "cluster add ../x",
                "rotation secret x",
                "preferences set --theme blue",
                "cluster add x --consul a --token-file - --ca-file -"
            })
    void wrongUsageExitsWithTwoAHintAndNoStackTrace(String line) {
        Admin.Result result = admin.run((line + " --json").split(" ")).exits(2);
        assertThat(result.err()).startsWith("keyturn: ").contains("hint: ").doesNotContain("Exception", "\tat ");
        assertThat(result.json().at("/error/code").asText()).isEqualTo("bad-input");
    }

    @Test
    void aSecretPassedByMistakeIsNotRepeated() {
        String secret = UUID.randomUUID().toString();
        admin.neverLeak(secret);
        admin.run("cluster", "add", "x", "--consul", "a", "--token", secret).exits(2);
        admin.run("cluster", "add", "x", "--consul", "a", "--token-file", secret)
                .exits(2);
        Stream.of("--to", "--cluster", "--accept", "--trial")
                .forEach(flag -> admin.run("token", "rotate", "x", flag, secret).exits(2));
        assertThat(admin.run("cluster", "add", "x", "--consul", secret).exits(2).err())
                .contains("looks like a token");
    }

    @Test
    void helpNeedsNoPreferences() {
        assertThat(admin.run("token", "rotate", "--help").exits(0).out()).contains("--trial");
        assertThat(admin.state().hasPreferences()).isFalse();
    }

    @Test
    void theManualAndTheCompletionHaveEveryCommandOfTheReference() {
        String manual = admin.run("manual").exits(0).out().replace("\\-", "-");
        String completion = admin.run("completion").exits(0).out();
        List<String> documented = Pattern.compile("(?m)^### (.*)")
                .matcher(Io.read(Path.of("docs", "commands.md")))
                .results()
                .map(found -> found.group(1))
                .toList();

        assertThat(documented).hasSizeGreaterThan(40).allSatisfy(command -> {
            assertThat(manual).contains(".SS \\&keyturn " + command + "\n");
            assertThat(completion)
                    .contains("_picocli_keyturn_" + command.replace(' ', '_').replace("-", "") + "()");
        });
        assertThat(admin.run("--version").exits(0).out()).startsWith("keyturn ");
        assertThat(admin.state().hasPreferences()).isFalse();
    }

    @Test
    void theTokenListHasTheFixedKeysAndKeepsAHostileDescriptionInert() {
        admin.workspace().clusters().add(simulation.saved(), false);
        String hostile = "evil\u001b[2J\u009b\nline";
        simulation.admin.token(Map.of("Description", hostile, "ExpirationTTL", "1h"));
        Admin.Result json =
                admin.run("token", "list", "--search", "EVIL", "--json").exits(0);
        JsonNode token = json.json().at("/tokens/0");
        assertThat(token.path("description").asText()).isEqualTo(hostile);
        assertThat(token.path("expires").asText()).matches("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\dZ");
        assertThat(token.path("holders").isArray()).isTrue();
        assertThat(admin.run("token", "list", "--json")
                        .json()
                        .at("/tokens/0/expires")
                        .isNull())
                .isTrue();
        assertThat(json.out()
                        + admin.run("token", "list").out()
                        + admin.run("token", "rotate", hostile, "--plan").out())
                .doesNotContain("\u001b", "\u009b");
    }

    @Test
    void anAmbiguousTokenOrClusterIsNotGuessed() {
        admin.workspace().clusters().add(simulation.saved(), false);
        simulation.admin.token("agents", "");
        assertThat(admin.rotate("agents").exits(2).err()).contains("fits 2 tokens", "(created 20");
        admin.workspace().clusters().add(simulation.cluster.describe("other", simulation.cluster.management()), false);
        assertThat(admin.run("token", "list").exits(2).err()).contains("--cluster: other, simulated");
        assertThat(admin.run("activity", "--cluster", "other", "--json")
                        .json()
                        .path("activity")
                        .findValuesAsText("cluster"))
                .containsExactly("other");
    }

    @Test
    void aTerminalIsAskedForThePassphraseAndBeforeARotation() {
        admin.environment.remove("KEYTURN_PASSPHRASE_FILE");
        assertThat(admin.run("cluster", "list").exits(2).err()).contains("KEYTURN_PASSPHRASE_FILE");
        Deque<String> answers = new ArrayDeque<>(List.of("one", "two"));
        admin.prompt = new Terminal.Prompt() {
            @Override
            public String line(String question) {
                return answers.remove();
            }

            @Override
            public Secret secret(String question) {
                return Secret.of(answers.remove());
            }
        };
        admin.run("cluster", "list").exits(2);
        assertThat(admin.state().hasPreferences()).isFalse();
        admin.workspace().clusters().add(simulation.saved(), false);
        answers.addAll(List.of(Admin.PASSPHRASE.reveal(), "", Admin.PASSPHRASE.reveal(), "y"));
        admin.run("token", "rotate", "agents", "--to", "agent@*", "--trial", "0s")
                .exits(1);
        assertThat(simulation.cluster.slot("c1", "agent")).isEqualTo(simulation.agentSecret);
        admin.run("token", "rotate", "agents", "--to", "agent@*", "--trial", "0s")
                .exits(0);
        assertThat(simulation.cluster.slot("c1", "agent")).isNotEqualTo(simulation.agentSecret);
    }

    @Test
    void thePassphraseIsChangedAndADamagedFileRestored() {
        admin.run("preferences", "set", "--lock-after", "5m").exits(0);
        String next = admin.file("next", "another one\r\n").toString();
        admin.run("preferences", "passphrase", "--new-passphrase-file", next).exits(0);
        assertThat(admin.run("activity").exits(1).err()).contains("wrong passphrase");
        admin.environment.put(
                "KEYTURN_PASSPHRASE_FILE", admin.file("same", "another one").toString());
        Io.write(admin.state().preferences(), "");
        assertThat(admin.run("activity").exits(1).err()).contains("is damaged", "keyturn preferences restore");
        admin.run("preferences", "restore").exits(0);
        assertThat(admin.run("preferences", "set", "--json").text("lockAfter")).isEqualTo("5m");
    }

    @Test
    @Exhaustive
    void withNoDisplayTheDemoRotatesInTheTerminalAndLeavesNothing() {
        Admin.Result demo = admin.finish(admin.spawn("demo", "--json")).exits(0);
        assertThat(demo.text("state")).isEqualTo("done");
        assertThat(demo.holders()).contains("agent@web-1 proven");
        assertThat(demo.err()).contains("simulated");
        assertThat(admin.state().path()).doesNotExist();
    }
}
