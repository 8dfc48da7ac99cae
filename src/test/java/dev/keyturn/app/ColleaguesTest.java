package dev.keyturn.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.base.BlockedException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.plan.RotationPlan;
import dev.keyturn.token.plan.RotationRequest;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Two workstations on one real cluster. */
class ColleaguesTest extends OnSharedConsul {
    @Test
    void aSecondWorkstationIsToldAndCanClearAStaleRecord() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Admin.Result paused = admin.rotate(name, "--to", "manual:app").exits(3);
        String id = paused.text("id");
        assertThat(api.value("keyturn/rotations/" + id))
                .contains(System.getProperty("user.name") + "@", old.accessor(), "paused")
                .doesNotContain(old.secret(), newSecret(paused));

        String second = admin.asColleague(() -> {
            admin.connect(consul);
            assertThat(admin.rotate(old.accessor(), "--to", "run:true").exits(3).blockers())
                    .containsExactly("colleague-rotating");
            assertThat(api.accessorsDescribed(name)).hasSize(2);
            assertThat(admin.run("rotation", "colleagues", "--json").json().findValuesAsText("id"))
                    .contains(id);
            admin.quietly("rotation", "clear", id).exits(0);
            return admin.rotate(old.accessor(), "--to", "manual:app").exits(3).text("id");
        });

        assertThat(admin.rotation("resume", id, "--confirm", "app").exits(3).blockers())
                .containsExactly("colleague-rotating");
        assertThat(api.exists(old.accessor())).isTrue();
        admin.asColleague(() -> admin.rotation("rollback", second).exits(0));
        admin.rotation("resume", id, "--confirm", "app").exits(0);
        assertThat(Stream.of(id, second)
                        .map(each -> api.call("GET", "kv/keyturn/rotations/" + each, null)
                                .status()))
                .containsOnly(404);
    }

    @Test
    void ofTwoThatPlannedAtOnceOnlyOneStarts() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Workspace workspace = admin.workspace();
        RotationPlan plan = workspace
                .tokens()
                .plan("lab", RotationRequest.of(name, List.of(Holder.parse("run:true")), Duration.ZERO));
        admin.asColleague(() -> {
            admin.connect(consul);
            return admin.rotate(old.accessor(), "--to", "manual:app").exits(3);
        });

        assertThatThrownBy(() -> workspace
                        .procedures()
                        .start(plan, Resumption.AS_IT_IS, ProgressListener.NONE, Cancellation.never()))
                .isInstanceOf(BlockedException.class);

        assertThat(api.accessorsDescribed(name)).hasSize(2);
        assertThat(workspace.rotations().records().all()).isEmpty();
    }

    @Test
    void anExportHandsOverHostsHoldersAndStoresWhoseCommandsWaitForApproval() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        admin.file("entry", old.secret());
        admin.run(
                        "store",
                        "add",
                        "files",
                        "--get",
                        "touch " + admin.path("ran") + "; cat " + admin.path("{key}"),
                        "--put",
                        "cat > " + admin.path("{key}"))
                .exits(0);
        addLocalHosts("c*");
        admin.rotate(name, "--to", "store:files/entry", "--to", "run:touch " + admin.path("ran"))
                .exits(0);
        admin.run("token", "max-age", "30d", name).exits(0);
        String password = admin.file("password", "for my colleague").toString();
        String file = admin.path("lab.export").toString();
        admin.run("cluster", "export", "--out", file, "--password-file", password)
                .exits(0);
        admin.run("cluster", "export", "--out", file + "2", "--with-credentials")
                .exits(0);
        new Openssl(admin.path("")).sh("rm ran; ! grep -q -a -e files -e 127 lab.export");

        admin.asColleague(() -> {
            admin.run("cluster", "import", file).exits(2);
            assertThat(admin.quietly(
                                    "cluster",
                                    "import",
                                    file,
                                    "--password-file",
                                    admin.file("wrong", "x").toString())
                            .refusal())
                    .isEqualTo("wrong-passphrase");
            admin.run("cluster", "import", password).exits(2);
            assertThat(admin.quietly("cluster", "import", file, "--password-file", password)
                            .exits(0)
                            .json()
                            .path("unreviewed"))
                    .hasSize(3);
            assertThat(admin.quietly("token", "list").refusal()).isEqualTo("no-credential");
            admin.run(
                            "cluster",
                            "update",
                            "--token-file",
                            admin.path("own.token").toString())
                    .exits(0);
            assertThat(admin.run("host", "list").out()).contains("c*");
            assertThat(admin.rotate(name).exits(3).blockers()).containsOnly("command-unreviewed");
            assertThat(admin.path("ran")).doesNotExist();
            assertThat(admin.run("cluster", "approve", "--yes").exits(0).err()).contains("touch " + admin.path("ran"));
            admin.rotate(name).exits(0);

            assertThat(admin.quietly("cluster", "import", file + "2").refusal()).isEqualTo("name-taken");
            admin.run("cluster", "import", file + "2", "--name", "copy").exits(0);
            return admin.run("token", "list", "--cluster", "copy").exits(0);
        });
        assertThat(Io.read(admin.path("entry")))
                .isEqualTo(api.secretOf(api.accessorsDescribed(name).get(0)));
    }

    @Test
    void aMaximumAgeFlagsWhatIsOverdueAndPassesToTheSuccessor() {
        api.token(name, READ_KEYS);
        admin.run("token", "max-age", "90d").exits(0);
        admin.run("token", "max-age", "1d", name).exits(0);
        String successor = admin.rotate(name, "--to", "run:true").exits(0).text("newAccessor");
        Supplier<List<String>> overdue =
                () -> admin.run("token", "list", "--overdue", "--json").json().findValuesAsText("accessor");

        assertThat(overdue.get()).isEmpty();
        admin.clock.advance(Duration.ofDays(2));
        assertThat(overdue.get()).containsExactly(successor);
        admin.clock.advance(Duration.ofDays(90));
        assertThat(overdue.get()).contains(own.accessor()).doesNotContain("00000000-0000-0000-0000-000000000002");
    }
}
