package dev.keyturn.token.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnMachines;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Shell;
import dev.keyturn.lab.Sshd;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each finding of the audit on real Consul, and its remedy as it is printed. */
class AuditTest extends OnMachines {
    private static final String ANONYMOUS = "00000000-0000-0000-0000-000000000002";

    @Test
    void eachFindingGoesOnceItsRemedyHasBeenCarriedOut() {
        RawConsul.Token unused = api.token(Map.of("Description", "unused " + name));
        RawConsul.Token shared = api.token("shared " + name, READ_KEYS);
        RawConsul.Token exposed = api.managementToken("exposed " + name);
        RawConsul.Token moved = api.token("moved " + name, READ_KEYS);
        Stream.of("s1", "c1", "c2").forEach(node -> machines.write(node, "etc/default/shared", shared.secret()));
        Path open = machines.write("c1", "etc/default/open", exposed.secret());
        new Shell(admin.path(""))
                .run("chmod 644 " + open
                        + "; chmod o+x . machines machines/c1 machines/c1/etc machines/c1/etc/default");
        Path dead = admin.file("dead", moved.secret());
        Path emptied = admin.file("emptied", moved.secret());
        admin.quietly(
                        "token",
                        "edit",
                        moved.accessor(),
                        "--add-holder",
                        "file:" + dead,
                        "--add-holder",
                        "file:" + emptied)
                .exits(0);
        Io.write(dead, "CONSUL_HTTP_TOKEN=" + UUID.randomUUID());
        Io.write(emptied, "");
        new Shell(admin.path("")).run("chmod 600 dead");
        api.put(
                "acl/token/" + ANONYMOUS,
                Map.of(
                        "Description",
                        "Anonymous Token",
                        "Policies",
                        List.of(
                                Map.of("ID", api.policy("key \"a\" { policy = \"write\" }")),
                                Map.of("ID", api.policy("# policy = \"write\"\nkey \"b\" { policy = \"read\" }")))));
        Set<String> ours =
                Set.of(ANONYMOUS, unused.accessor(), shared.accessor(), exposed.accessor(), moved.accessor());
        try {
            List<JsonNode> findings =
                    findingsOf(ours, admin.run("token", "audit", "--json").exits(3));

            assertThat(findings)
                    .extracting(each -> each.path("severity").asText() + " "
                            + each.path("code").asText())
                    .containsExactly(
                            "critical anonymous-can-write",
                            "critical readable-by-others",
                            "warning stale-holder",
                            "warning stale-holder",
                            "warning management",
                            "warning no-holder-found",
                            "warning no-grants",
                            "info widely-shared");

            String narrow =
                    api.get("acl/policy/" + api.policy(READ_KEYS)).path("Name").asText();
            findings.stream()
                    .map(each -> each.path("remedy").asText().replace("--policy NAME", "--policy " + narrow))
                    .distinct()
                    .forEach(this::carryOut);

            assertThat(findingsOf(ours, admin.run("token", "audit", "--json"))).isEmpty();
            assertThat(api.read(ANONYMOUS).path("Policies")).hasSize(1);
            assertThat(Io.mode(open)).isEqualTo("rw-r-----");
            assertThat(dead).hasContent("CONSUL_HTTP_TOKEN=" + moved.secret());
            assertThat(api.exists(unused.accessor())).isFalse();
        } finally {
            api.put("acl/token/" + ANONYMOUS, Map.of("Description", "Anonymous Token"));
        }
    }

    @Test
    void anOldTokenIsOverdueAndASecretInArgumentsIsReadable() {
        RawConsul.Token token = api.token(name, READ_KEYS);
        machines.startBare("c1", Map.of(), "tail", "-f", "/dev/null", "--", "-token=" + token.secret());
        admin.clock.advance(Duration.ofDays(91));

        assertThat(findingsOf(Set.of(token.accessor()), admin.run("token", "audit", "--json")))
                .extracting(each -> each.path("code").asText())
                .containsExactly("readable-by-others", "overdue");

        admin.run("token", "max-age", "100d", name).exits(0);
        assertThat(findingsOf(Set.of(token.accessor()), admin.run("token", "audit", "--json")))
                .hasSize(1);
    }

    @Test
    void makingAFilePrivateCanBeUndone() {
        Path open = machines.write(
                "c1", "etc/default/open", api.token(name, READ_KEYS).secret());
        new Shell(admin.path(""))
                .run("chmod 664 " + open
                        + "; chmod o+x . machines machines/c1 machines/c1/etc machines/c1/etc/default");

        String id = admin.quietly("token", "edit", name, "--make-private", "file@c1:" + open)
                .exits(0)
                .text("id");

        assertThat(Io.mode(open)).isEqualTo("rw-rw----");
        admin.rotation("rollback", id).exits(0);
        assertThat(Io.mode(open)).isEqualTo("rw-rw-r--");
    }

    @Test
    void underDefaultDenyTheAnonymousTokenIsGivenNoPolicyThatReadsAndOneThatIsLeftIsFound() {
        String policy = api.put(
                        "acl/policy",
                        Map.of("Name", "keyturn-read-only", "Rules", "key_prefix \"\" { policy = \"write\" }"))
                .path("ID")
                .asText();
        api.put(
                "acl/token/" + ANONYMOUS,
                Map.of("Description", "Anonymous Token", "Policies", List.of(Map.of("ID", policy))));
        try {
            assertThat(admin.quietly("token", "edit", ANONYMOUS, "--read-only")
                            .exits(2)
                            .err())
                    .contains("would let anyone read everything");
            List<JsonNode> findings = findingsOf(Set.of(ANONYMOUS), admin.run("token", "audit", "--json"));
            assertThat(findings)
                    .extracting(each -> each.path("code").asText())
                    .containsExactly("anonymous-can-write", "readable-by-others");
            carryOut(findings.get(1).path("remedy").asText());
            assertThat(api.read(ANONYMOUS).path("Policies")).isEmpty();
        } finally {
            api.delete("acl/policy/" + policy);
        }
    }

    private static List<JsonNode> findingsOf(Set<String> accessors, Admin.Result audit) {
        return audit.json()
                .path("findings")
                .valueStream()
                .filter(each -> accessors.contains(each.path("accessor").asText()))
                .toList();
    }

    @Test
    void aSecretInArgumentsIsMovedToAFileWithoutAHolderBeingRemembered() {
        RawConsul.Token token = api.token(name, READ_KEYS);
        Process process =
                machines.startBare("c1", Map.of(), "tail", "-f", "/dev/null", "--", "-token=" + token.secret());
        Admin.Result paused = begin(findingsOf(Set.of(token.accessor()), admin.run("token", "audit", "--json"))
                        .get(0)
                        .path("remedy")
                        .asText())
                .exits(3);
        String step = "once, restart tail on c1 with the token in a private file, not in its arguments";
        assertThat(paused.json().at("/pause/message").asText()).endsWith(step);
        admin.run(
                        "rotation",
                        "secret",
                        paused.text("id"),
                        "--out",
                        admin.path("secret").toString())
                .exits(0);
        machines.write("c1", "etc/default/tail", Io.read(admin.path("secret")));
        process.destroyForcibly().onExit().join();

        admin.rotation("resume", paused.text("id"), "--confirm", step).exits(0);

        assertThat(findingsOf(Set.of(token.accessor()), admin.run("token", "audit", "--json")))
                .isEmpty();
        assertThat(admin.rotate(name).exits(0).json().path("holders").findValuesAsText("holder"))
                .singleElement()
                .asString()
                .endsWith("/etc/default/tail");
    }

    @Test
    void aStaleProcessOutsideSystemdIsGivenATokenByHand() {
        RawConsul.Token token = api.token(name, READ_KEYS);
        Process process = machines.startBare(
                "c1", Map.of("CONSUL_HTTP_TOKEN", UUID.randomUUID().toString()), "tail", "-f", "/dev/null");
        String stale = "the secret in process@c1:" + process.pid() + " is stale";
        String remedy = admin.run("token", "audit", "--json")
                .json()
                .path("findings")
                .valueStream()
                .filter(each -> each.path("message").asText().startsWith(stale))
                .findFirst()
                .orElseThrow()
                .path("remedy")
                .asText();

        String id = begin(remedy.replace("TOKEN", token.accessor())).exits(3).text("id");
        admin.run("rotation", "secret", id, "--out", admin.path("secret").toString())
                .exits(0);
        assertThat(Io.read(admin.path("secret")).strip()).isEqualTo(token.secret());
        process.destroyForcibly().onExit().join();
        admin.rotation("resume", id, "--confirm", "restart what has the token outside systemd on c1")
                .exits(0);

        assertThat(admin.run("token", "audit", "--json").json().path("findings").findValuesAsText("message"))
                .isNotEmpty()
                .noneMatch(message -> message.startsWith(stale));
    }

    private void carryOut(String command) {
        begin(command).exits(0);
    }

    /** A shell splits the command into its words. */
    private Admin.Result begin(String command) {
        Stream<String> words = new Shell(admin.path(""))
                .run("printf '%s\\n' " + command)
                .lines()
                .skip(1);
        return admin.quietly(Stream.concat(
                        words,
                        command.matches("keyturn token (rotate|retire) .*")
                                ? Stream.of("--trial", "0s")
                                : Stream.empty())
                .toArray(String[]::new));
    }

    @Test
    void aKeyThatAnyoneCanReadGetsNoNewSecretUntilItsRemedyHasClosedIt() {
        RawConsul.Token token = api.token(name, READ_KEYS);
        api.put("kv/open/" + token.accessor(), token.secret());
        api.put(
                "acl/token/" + ANONYMOUS,
                Map.of(
                        "Description",
                        "Anonymous Token",
                        "Policies",
                        List.of(Map.of("ID", api.policy("key_prefix \"open/\" { policy = \"read\" }")))));
        try {
            assertThat(admin.rotate(name).exits(3).blockers()).containsExactly("secret-exposed");

            carryOut(findingsOf(Set.of(token.accessor()), admin.run("token", "audit", "--json"))
                    .get(0)
                    .path("remedy")
                    .asText());

            admin.rotate(name).exits(0);
            assertThat(api.as("")
                            .call("GET", "kv/open/" + token.accessor(), null)
                            .status())
                    .isEqualTo(403);
        } finally {
            api.put("acl/token/" + ANONYMOUS, Map.of("Description", "Anonymous Token"));
        }
    }

    @Test
    void aFileIsNotMadePrivateUnderAProgramThatReadsItUnasked() {
        assumeTrue(Sshd.ROOT);
        Path open = machines.write(
                "c1",
                "etc/nomad.d/consul.hcl",
                "token = \"" + api.token(name, READ_KEYS).secret() + "\"");
        new Shell(admin.path(""))
                .run("chmod 644 " + open
                        + "; chmod o+x . machines machines/c1 machines/c1/etc machines/c1/etc/nomad.d");
        machines.startUnit(
                "c1",
                "nomad",
                "ExecStart=setpriv --reuid=65534 --regid=65534 --clear-groups " + machines.idler("nomad"));
        await().until(() ->
                Io.read(Path.of("/proc", machines.pid("c1", "nomad"), "comm")).startsWith("nomad"));
        new Shell(machines.path("c1", "proc")).run("chown -h 65534:65534 " + machines.pid("c1", "nomad") + "/cwd");

        assertThat(admin.quietly("token", "edit", name, "--make-private", "file@c1:" + open)
                        .exits(3)
                        .blockers())
                .containsExactly("reader-locked-out");
        assertThat(Io.mode(open)).isEqualTo("rw-r--r--");
    }
}
