package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.WriteObserver;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.RawConsul;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code token revoke} on real Consul. */
class LeakTest extends OnSharedConsul {
    @Test
    void theLeakedSecretDiesFirstAndItsRememberedHoldersGetASuccessor() {
        RawConsul.Token first = consul.agentToken(name, "c1");
        Path file = admin.file("app.conf", "token = " + first.secret());
        Admin.Result rotated =
                admin.rotate(name, "--to", "agent@c1", "--to", "file:" + file).exits(0);
        String leaked = newSecret(rotated);
        List<String> writes = new CopyOnWriteArrayList<>();
        admin.writes = new WriteObserver() {
            @Override
            public void before(String write) {
                writes.add(write);
            }

            @Override
            public void after(String write) {}
        };

        addLocalHosts("*");
        Admin.Result done = revoke(
                        "--secret-file",
                        admin.file("leak", "  " + leaked + "\n").toString())
                .exits(0);

        assertThat(writes.stream()
                        .filter(write -> !write.equals("preferences"))
                        .findFirst()
                        .orElseThrow())
                .startsWith("DELETE /v1/acl/token/" + rotated.text("newAccessor"));
        assertThat(api.works(leaked)).isFalse();
        assertThat(done.holders()).containsExactly("file:" + file + " delivered", "agent@c1 proven");
        assertThat(List.of(Io.read(file), "token = " + consul.slot("c1", "agent")))
                .containsOnly("token = " + newSecret(done));
        assertThat(api.read(done.text("newAccessor")).path("Policies")).hasSize(1);
        assertThat(Stream.of(done, rotated)
                        .map(each -> admin.rotation("rollback", each.text("id")).refusal()))
                .containsOnly("rollback-impossible");
        assertThat(api.works(leaked)).isFalse();
    }

    @Test
    void noBlockerDelaysItAndTheSuccessorCanWait() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES + "acl = \"write\"");
        register("c1", "victim", old.secret());
        RawConsul.Token backdoor = api.as(old.secret()).managementToken("backdoor of " + name);
        addLocalHosts("*");
        admin.run("token", "revoke", name).exits(2);

        Admin.Result revoked = revoke(name, "--no-successor").exits(3);

        assertThat(api.exists(old.accessor())).isFalse();
        assertThat(revoked.json().path("newAccessor").isNull()).isTrue();
        assertThat(revoked.json().path("createdSince").findValuesAsText("accessor"))
                .containsExactly(backdoor.accessor());
        assertThat(revoked.json().path("ghosts").findValuesAsText("serviceId")).containsExactly("victim");
        Admin.Result done = admin.rotation("resume", revoked.text("id")).exits(3);

        assertThat(done.text("state")).isEqualTo("done");
        assertThat(done.json().path("errors").toString()).contains("no holder shows where it keeps that");
        assertThat(consul.stored("c1").get("victim").path("Token").asText()).isEqualTo(newSecret(done));
        assertThat(revoke(backdoor.accessor(), "--since", "2999-01-01")
                        .exits(3)
                        .json()
                        .path("createdSince"))
                .isEmpty();
    }

    @Test
    void keyturnsOwnTokenIsReplacedFirstSoThatItIsNotLockedOut() {
        addLocalHosts("*");
        Admin.Result done = revoke(own.accessor()).exits(0);

        assertThat(api.exists(own.accessor())).isFalse();
        assertThat(done.holders()).containsExactly("keyturn proven");
        assertThat(admin.run("cluster", "check", "--json").exits(0).text("accessor"))
                .isEqualTo(done.text("newAccessor"));
        admin.run("cluster", "update", "--token-command", "cat " + admin.file("kept", newSecret(done)))
                .exits(0);
        assertThat(revoke(done.text("newAccessor")).refusal()).isEqualTo("would-lock-out");
        assertThat(revoke("Anonymous Token").refusal()).isEqualTo("anonymous-token");
    }

    @Test
    void aSecretThatOnlyAJournalStillHasIsBarredFromComingBack() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        String id = admin.rotate(name, "--to", "run:true").exits(0).text("id");

        revoke("--secret-file", admin.file("leak", old.secret()).toString()).exits(0);

        assertThat(admin.rotation("rollback", id).exits(1).err()).contains("was revoked");
        assertThat(api.accessorsDescribed(name)).hasSize(1).doesNotContain(old.accessor());
        assertThat(revoke(
                                "--secret-file",
                                admin.file("leak", UUID.randomUUID().toString()).toString())
                        .refusal())
                .isEqualTo("unknown-token");
    }

    @Test
    void neitherATrialNorAColleaguesJournalBringsItBack() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Admin.Running trial = admin.start(
                        "token", "rotate", name, "--to", "run:true", "--trial", "60s", "--yes", "--json")
                .said("Watching with");

        revoke("--secret-file", admin.file("leak", old.secret()).toString()).exits(0);

        assertThat(trial.stop().json().at("/pause/message").asText()).contains("revoked, and cannot be restored");
        assertThat(api.works(old.secret())).isFalse();

        RawConsul.Token other = api.token("other " + name, READ_KEYS);
        String id =
                admin.rotate(other.accessor(), "--to", "manual:app").exits(3).text("id");
        admin.asColleague(() -> {
            admin.connect(consul);
            return revoke(other.accessor()).exits(3);
        });
        assertThat(admin.rotation("rollback", id).exits(1).err()).contains("was revoked");
        assertThat(api.works(other.secret())).isFalse();
    }

    @Test
    void aSecretThatOnlyAColleaguesJournalHasIsBarredToo() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        String id = admin.rotate(name, "--to", "run:true").exits(0).text("id");

        admin.asColleague(() -> {
            admin.connect(consul);
            return revoke("--secret-file", admin.file("leak", old.secret()).toString())
                    .exits(1);
        });

        assertThat(admin.rotation("rollback", id).exits(1).err()).contains("was revoked");
        assertThat(api.works(old.secret())).isFalse();
    }

    @Test
    void soIsOneThatARotationHasEmptied() {
        RawConsul.Token old = api.managementToken(name);
        String id = admin.rotate(name, "--to", "run:true", "--initial-management")
                .exits(0)
                .text("id");

        revoke("--secret-file", admin.file("leak", old.secret()).toString()).exits(0);

        assertThat(admin.rotation("rollback", id).exits(1).err()).contains("was revoked");
        assertThat(api.read(old.accessor()).has("Policies")).isFalse();
    }

    @Test
    void aTokenThatWaitsInABatchGetsItsSuccessorFromThatBatch() {
        api.token("canary " + name, READ_KEYS);
        RawConsul.Token waiting = api.token(name, READ_KEYS);
        String command = "run:test -e " + admin.path("go") + " && cat > " + admin.path("got");
        String id = admin.quietly(
                        "token", "rotate", "canary " + name, waiting.accessor(), "--to", command, "--trial", "1s")
                .exits(3)
                .text("id");

        revoke(waiting.accessor()).exits(3);
        admin.file("go", "");
        admin.rotation("resume", id).exits(0);

        assertThat(api.works(waiting.secret())).isFalse();
        assertThat(admin.path("got"))
                .hasContent(api.secretOf(api.accessorsDescribed(name).get(0)));
    }

    @Test
    void theTokenForClientAgentsIsReplacedAtOnce() {
        RawConsul.Token weaker = api.token(
                name,
                "agent_prefix \"\" { policy = \"write\" }\nnode_prefix \"\" { policy = \"read\" }\nservice_prefix \"\" { policy = \"read\" }");
        admin.run(
                        "cluster",
                        "update",
                        "--agent-token-file",
                        admin.file("weaker", weaker.secret()).toString())
                .exits(0);

        addLocalHosts("*");
        Admin.Result done = revoke(name).exits(0);

        assertThat(admin.workspace()
                        .clusters()
                        .saved()
                        .choose("lab")
                        .agentToken()
                        .reveal())
                .isEqualTo(newSecret(done));
        admin.run("cluster", "check").exits(0);
    }

    @Test
    void anImportedCommandDoesNotRunForASuccessorEither() {
        String accessor = admin.rotate(own.accessor(), "--to", "run:touch " + admin.path("ran"))
                .exits(0)
                .text("newAccessor");
        String export = admin.path("export").toString();
        admin.run("cluster", "export", "--out", export, "--with-credentials").exits(0);
        new Openssl(admin.path("")).sh("rm ran");

        Admin.Result paused = admin.asColleague(() -> {
            admin.run("cluster", "import", export).exits(0);
            return revoke(accessor).exits(3);
        });

        assertThat(paused.json().path("holders").findValuesAsText("code")).contains("command-unreviewed");
        assertThat(api.exists(accessor)).isFalse();
        assertThat(admin.path("ran")).doesNotExist();
    }

    private Admin.Result revoke(String... more) {
        return admin.quietly(Stream.concat(Stream.of("token", "revoke", "--settle", "0s"), Stream.of(more))
                .toArray(String[]::new));
    }
}
