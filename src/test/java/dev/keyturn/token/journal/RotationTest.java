package dev.keyturn.token.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.app.Workspace;
import dev.keyturn.base.Cancellation;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Tripwire;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.plan.RotationRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RotationTest extends OnSharedConsul {
    @Test
    void everyKindOfHolderGetsTheSuccessorAndIsRememberedForTheNextTime() {
        RawConsul.Token old = consul.agentToken(name, "s1", "c1", "c2");
        consul.setSlot("c1", "default", old.secret());
        Path file = admin.file("app.hcl", "a = \"%1$s\"\r\nb = \"%1$s\" # é".formatted(old.secret()));
        api.put("kv/app/config?flags=7", "token=" + old.secret());
        String command = "run:cat " + file + " - > " + admin.path("ran");

        Admin.Result first = admin.rotate(
                        name,
                        "--to",
                        command,
                        "--to",
                        "agent@c*,dc1/s1",
                        "--to",
                        "agent@c1:default",
                        "--to",
                        "agent@s1:replication",
                        "--to",
                        "file:" + file,
                        "--to",
                        "kv:app/config")
                .exits(0);

        String secret = newSecret(first);
        String content = "a = \"%1$s\"\r\nb = \"%1$s\" # é".formatted(secret);
        assertThat(first.text("state")).isEqualTo("done");
        assertThat(first.holders())
                .containsExactly(
                        "kv:app/config delivered",
                        "file:" + file + " delivered",
                        "agent@c1 proven",
                        "agent@c2 proven",
                        "agent@s1 proven",
                        "agent@c1:default proven",
                        "agent@s1:replication delivered",
                        command + " delivered");
        assertThat(api.accessorsDescribed(name)).containsExactly(first.text("newAccessor"));
        assertThat(Io.read(file)).isEqualTo(content);
        assertThat(Io.read(admin.path("ran")))
                .as("the command ran after the file was written")
                .isEqualTo(content + secret);
        assertThat(api.value("app/config")).isEqualTo("token=" + secret);
        assertThat(api.get("kv/app/config").at("/0/Flags").asInt()).isEqualTo(7);
        assertThat(List.of(
                        consul.slot("s1", "agent"),
                        consul.slot("c2", "agent"),
                        consul.slot("c1", "default"),
                        consul.slot("s1", "replication")))
                .containsOnly(secret);
        assertThat(api.get("catalog/node/c1").at("/Node/ID").asText()).isNotEmpty();

        Admin.Result second =
                admin.rotate(first.text("newAccessor").substring(0, 13)).exits(0);
        assertThat(second.holders()).isEqualTo(first.holders());
        assertThat(consul.slot("c2", "agent")).isEqualTo(newSecret(second));
        assertThat(admin.rotation("rollback", first.text("id")).exits(1).err()).contains("rotated again");
        assertThat(admin.workspace()
                        .rotations()
                        .records()
                        .choose(first.text("id"))
                        .old()
                        .secret()
                        .isEmpty())
                .isTrue();
    }

    @Test
    void theSuccessorHasTheSameGrantsLocalityAndLifetimeEvenAfterARollback() {
        String role = api.put(
                        "acl/role",
                        Map.of(
                                "Name",
                                name.replace(' ', '-'),
                                "Policies",
                                List.of(Map.of("ID", api.policy(READ_KEYS)))))
                .path("ID")
                .asText();
        RawConsul.Token old = api.token(Map.of(
                "Description",
                name,
                "Local",
                true,
                "ExpirationTTL",
                "2h",
                "Roles",
                List.of(Map.of("ID", role)),
                "Policies",
                List.of(Map.of("ID", api.policy(READ_KEYS))),
                "ServiceIdentities",
                List.of(Map.of("ServiceName", "web"))));
        JsonNode before = api.read(old.accessor());
        assertThat(admin.run("token", "show", name).exits(0).out())
                .contains(READ_KEYS, "through role", "service identity web");

        admin.rotation(
                        "rollback",
                        admin.rotate(name, "--to", "run:true").exits(0).text("id"))
                .exits(0);
        assertThat(api.read(old.accessor()).path("ExpirationTime")).isEqualTo(before.path("ExpirationTime"));
        JsonNode after = api.read(admin.rotate(name).exits(0).text("newAccessor"));

        for (String field : List.of("Description", "Local", "Policies", "Roles", "ServiceIdentities")) {
            assertThat(after.path(field)).isEqualTo(before.path(field));
        }
        assertThat(Duration.between(
                        Instant.parse(after.path("CreateTime").asText()),
                        Instant.parse(after.path("ExpirationTime").asText())))
                .isEqualTo(Duration.ofHours(2));
    }

    @Test
    void aClientThatRereadsItsFileSeesNoFailureThroughARotationAndItsRollback() {
        RawConsul.Token old = api.token(name, READ_KEYS + "\nagent_prefix \"\" { policy = \"read\" }");
        api.put("kv/client/setting", "1");
        Path file = admin.file("client.token", old.secret());
        Set<String> used = ConcurrentHashMap.newKeySet();
        List<RawConsul.Answer> failures = new CopyOnWriteArrayList<>();
        AtomicInteger requests = new AtomicInteger();
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Void> client = CompletableFuture.runAsync(() -> {
            while (!stop.get()) {
                String secret = Io.read(file);
                used.add(secret);
                // The agent answers the one from its cache, and forwards the other to a server.
                RawConsul.Answer answer = consul.at("c1")
                        .as(secret)
                        .call("GET", requests.incrementAndGet() % 2 == 0 ? "agent/metrics" : "kv/client/setting", null);
                if (answer.status() != 200) {
                    failures.add(answer);
                }
            }
        });
        try {
            Admin.Result rotated =
                    admin.rotate(name, "--to", "file:" + file, "--trial", "3s").exits(0);
            // A refusal cached on the client's agent is what would trip a hasty rollback.
            assertThat(consul.at("c1")
                            .as(old.secret())
                            .call("GET", "agent/metrics", null)
                            .status())
                    .isEqualTo(403);
            assertThat(admin.rotation("rollback", rotated.text("id")).exits(0).text("state"))
                    .isEqualTo("rolled-back");
        } finally {
            stop.set(true);
            client.join();
        }
        assertThat(failures).isEmpty();
        assertThat(used).hasSize(2);
        assertThat(requests).hasValueGreaterThan(100);
        assertThat(Io.read(file)).isEqualTo(old.secret());
        assertThat(api.accessorsDescribed(name)).containsExactly(old.accessor());
    }

    @Test
    void anAgentHandedAPowerlessTokenFailsAndGetsItsOldOneBack() {
        RawConsul.Token old = consul.agentToken(name, "c1", "c2");
        admin.pace = Admin.withProof(Duration.ofSeconds(5));
        // The rights go after Keyturn has asked about them, so only the agent's sync can show it.
        String policy = api.read(old.accessor()).at("/Policies/0/ID").asText();
        JsonNode rules = api.get("acl/policy/" + policy);
        admin.writes = new Tripwire(
                "before PUT /v1/txn",
                () -> api.put(
                        "acl/policy/" + policy,
                        Map.of("Name", rules.path("Name").asText(), "Rules", READ_KEYS)));

        Admin.Result result = admin.rotate(name, "--to", "agent@c1,c2");

        assertThat(pauseCode(result)).isEqualTo("holder-failed");
        assertThat(result.holders()).containsExactly("agent@c1 failed", "agent@c2 pending");
        assertThat(result.json().at("/holders/0/detail").asText()).contains("did not sync");
        assertThat(List.of(consul.slot("c1", "agent"), consul.slot("c2", "agent"), api.secretOf(old.accessor())))
                .containsOnly(old.secret());
        assertThat(admin.rotation("resume", result.text("id"))
                        .exits(3)
                        .json()
                        .at("/holders/0/detail")
                        .asText())
                .contains("lacks node:write on c1, so it was not set");
        api.put("acl/policy/" + policy, rules);
        assertThat(admin.rotation("resume", result.text("id")).exits(0).holders())
                .containsExactly("agent@c1 proven", "agent@c2 proven");
    }

    @Test
    void aFailedCommandPausesWithTheOldTokenWorkingAndItsOutputRedacted() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Path mended = admin.path("mended");
        Admin.Result paused =
                admin.rotate(name, "--to", "run:cat; test -e " + mended, "--to", "run:touch " + admin.path("second"));
        assertThat(pauseCode(paused)).isEqualTo("holder-failed");
        assertThat(paused.json().at("/holders/0/detail").asText()).isEqualTo("the command exited with 1: <redacted>");
        assertThat(admin.path("second")).doesNotExist();
        assertThat(api.as(old.secret()).get("acl/token/self").path("AccessorID").asText())
                .isEqualTo(old.accessor());
        assertThat(admin.run("token", "list").err()).contains("unfinished rotation " + paused.text("id"));
        assertThat(admin.run("cluster", "remove", "lab", "--yes").exits(1).err())
                .contains("is unfinished");

        Io.write(mended, "");
        assertThat(admin.rotation("resume", paused.text("id")).exits(0).text("state"))
                .isEqualTo("done");
        assertThat(api.exists(old.accessor())).isFalse();
    }

    @Test
    void aCommandThatHangsIsEndedAndMayHaveTakenTheSecretAllTheSame() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        admin.pace = new Timeouts(
                Admin.QUICK.drain(),
                Admin.QUICK.listening(),
                Admin.QUICK.proof(),
                Admin.QUICK.patience(),
                Duration.ofMillis(300));
        Admin.Result paused =
                admin.rotate(name, "--to", "run:tail -f /dev/null").exits(3);
        assertThat(paused.json().at("/holders/0/detail").asText()).contains("ended after 300ms");
        assertThat(pauseCode(admin.rotation("rollback", paused.text("id")))).isEqualTo("holder-failed");
        assertThat(api.exists(paused.text("newAccessor"))).isTrue();
        admin.rotation("resume", paused.text("id"), "--confirm", "run:tail -f /dev/null")
                .exits(0);
        assertThat(api.accessorsDescribed(name)).containsExactly(old.accessor());
    }

    @Test
    void aManualHolderPausesInBothDirectionsUntilItIsConfirmed() throws IOException {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Admin.Result paused = admin.rotate(name, "--to", "manual:CI secret");
        String id = paused.text("id");
        assertThat(pauseCode(paused)).isEqualTo("manual-holder");
        assertThat(pauseCode(admin.rotation("resume", id)))
                .as("--yes confirms nothing")
                .isEqualTo("manual-holder");
        admin.rotation("resume", id, "--confirm", "another").exits(2);
        Path out =
                Files.setPosixFilePermissions(admin.file("secret", ""), PosixFilePermissions.fromString("rw-r--r--"));
        admin.rotation("secret", id, "--out", out.toString()).exits(0);
        assertThat(Io.read(out)).isEqualTo(newSecret(paused));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(out)))
                .isEqualTo("rw-------");
        assertThat(admin.rotation("resume", id, "--confirm", "CI secret")
                        .exits(0)
                        .holders())
                .containsExactly("manual:CI secret confirmed");

        assertThat(pauseCode(admin.rotation("rollback", id))).isEqualTo("manual-holder");
        admin.rotation("secret", id, "--out", out.toString()).exits(0);
        assertThat(Io.read(out)).isEqualTo(old.secret());
        assertThat(admin.rotation("resume", id, "--confirm", "CI secret")
                        .exits(0)
                        .text("state"))
                .isEqualTo("rolled-back");
        assertThat(api.accessorsDescribed(name)).containsExactly(old.accessor());
        admin.rotation("secret", id, "--out", out.toString()).exits(1);
    }

    @Test
    void keyturnRotatesItsOwnTokenAndRollsItBackWithoutLockingItselfOut() {
        admin.run(
                        "cluster",
                        "add",
                        "twin",
                        "--consul",
                        consul.url("s1"),
                        "--ca-file",
                        consul.caFile().toString(),
                        "--token-file",
                        admin.path("own.token").toString())
                .exits(0);
        Admin.Result rotated = admin.rotate(own.accessor(), "--cluster", "lab", "--trial", "1s")
                .exits(0);
        assertThat(rotated.holders()).containsExactly("keyturn proven");
        assertThat(api.exists(own.accessor())).isFalse();
        assertThat(rotated.json().path("warnings").toString()).contains("Only Keyturn has the new secret");
        admin.run(
                        "cluster",
                        "secret",
                        "--cluster",
                        "lab",
                        "--out",
                        admin.path("copy").toString())
                .exits(0);
        assertThat(Io.read(admin.path("copy"))).isEqualTo(newSecret(rotated));
        assertThat(admin.run("cluster", "check", "twin", "--json").exits(0).text("accessor"))
                .isEqualTo(rotated.text("newAccessor"));
        admin.rotation("rollback", rotated.text("id")).exits(0);
        assertThat(api.exists(rotated.text("newAccessor"))).isFalse();
        assertThat(admin.run("cluster", "check", "lab", "--json").exits(0).text("accessor"))
                .isEqualTo(own.accessor());
    }

    @Test
    void aRememberedCommandRunsInTheFolderWhereItWasNamed() throws IOException {
        api.token(name, READ_KEYS);
        Path folder = Files.createDirectory(admin.path("playbooks"));
        Workspace workspace = admin.workspace();
        Holder command = Holder.command("cat > relative.token", folder);
        workspace
                .procedures()
                .start(
                        workspace.tokens().plan("lab", RotationRequest.of(name, List.of(command), Duration.ZERO)),
                        Resumption.AS_IT_IS,
                        ProgressListener.NONE,
                        Cancellation.never());
        assertThat(admin.rotate(name, "--to", "manual:x", "--plan")
                        .json()
                        .path("warnings")
                        .toString())
                .contains("left out, and will be forgotten: " + command);
        String secret = newSecret(admin.rotate(name).exits(0));
        assertThat(folder.resolve("relative.token")).hasContent(secret);
        Io.deleteTree(folder);
        assertThat(admin.rotate(name).exits(3).blockers()).containsExactly("file-unusable");
    }

    @Test
    void aCommandThatOutlivesKillNineCannotUndoTheRollback() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Path started = admin.path("started");
        Path go = admin.path("go");
        Path file = admin.file("slow.token", old.secret());
        Process keyturn = admin.spawn(
                "token",
                "rotate",
                name,
                "--yes",
                "--trial",
                "0s",
                "--to",
                "run:s=$(cat); if ! test -e %1$s; then touch %1$s; until test -e %2$s; do test -e %1$s || exit; done; fi; printf %%s $s > %3$s"
                        .formatted(started, go, file));
        await().atMost(Duration.ofSeconds(60))
                .until(() -> Files.exists(started)
                        && Io.filesUnder(admin.state().path()).stream()
                                .anyMatch(each -> each.getFileName().toString().startsWith("command-")));
        admin.finish(keyturn.destroyForcibly());
        Procedures procedures = admin.workspace().procedures();
        Status back = procedures.rollback(
                procedures.all().get(0).id(),
                Resumption.AS_IT_IS,
                new ProgressListener() {
                    @Override
                    public void doing(String status) {
                        if (status.startsWith("Waiting for process")) {
                            Io.write(go, "");
                        }
                    }
                },
                Cancellation.never());
        assertThat(go).exists();
        assertThat(back.state()).isEqualTo(State.ROLLED_BACK);
        assertThat(file).hasContent(old.secret());
    }

    @Test
    void holdersAreSuggestedWithTheirEvidence() {
        RawConsul.Token old = api.token(name, "node \"c2\" { policy = \"write\" }");
        consul.setSlot("c1", "default", old.secret());
        api.put("kv/suggested", "x " + old.secret());
        admin.environment.put(
                "CONSUL_HTTP_TOKEN_FILE", admin.file("usual", old.secret()).toString());
        admin.neverLeak(old.secret());
        assertThat(admin.run("token", "holders", name, "--json")
                        .json()
                        .path("holders")
                        .valueStream()
                        .map(each -> each.path("holder").asText() + " "
                                + each.path("basis").asText()))
                .containsExactly(
                        "agent@c1:default found",
                        "kv:suggested found",
                        "file:" + admin.path("usual") + " found",
                        "agent@c2 possible");
    }
}
