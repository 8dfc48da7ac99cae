package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.BlockedException;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Simulation;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A procedure that only this test knows gets everything that the engine and the two front ends have. */
class NewProcedureTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final Simulation simulation = new Simulation();

    @RegisterExtension
    @Order(3)
    final WindowDriver window = new WindowDriver();

    private String id;

    @BeforeEach
    void startAndPause() {
        admin.procedures = List.of(new Touching());
        admin.workspace().clusters().add(simulation.saved(), false);
        Io.get(() -> Files.createDirectory(admin.path("first")));
        Plan plan = new Touching.Wanted(
                List.of(admin.path("first").toString(), admin.path("second").toString()),
                List.of(new Blocker(ErrorCode.FILE_MISSING, "a folder is missing", "create it")),
                Set.of());
        Procedures engine = admin.workspace().procedures();
        assertThatThrownBy(() -> engine.start(plan, Resumption.AS_IT_IS, ProgressListener.NONE, Cancellation.never()))
                .isInstanceOf(BlockedException.class);
        assertThat(engine.all()).isEmpty();
        id = engine.start(
                        plan.accepting(Set.of(ErrorCode.FILE_MISSING)),
                        Resumption.AS_IT_IS,
                        ProgressListener.NONE,
                        Cancellation.never())
                .id();
    }

    @Test
    void theCommandLineListsResumesRollsBackAndForgetsIt() {
        assertThat(admin.run("rotation", "list").exits(0).out()).contains(id, "paused", "Touching");
        Admin.Result shown = admin.run("rotation", "show", id).exits(0);
        assertThat(shown.out()).containsPattern("first +delivered").containsPattern("second +pending");
        assertThat(shown.err())
                .contains(
                        "the folder second is missing",
                        "keyturn rotation resume " + id,
                        "keyturn rotation rollback " + id);
        assertThat(admin.quietly("cluster", "remove", "simulated").refusal()).isEqualTo("rotation-unfinished");

        Io.get(() -> Files.createDirectory(admin.path("second")));
        Admin.Result done = admin.rotation("resume", id).exits(0);
        assertThat(done.text("state")).isEqualTo("done");
        assertThat(done.err()).contains("second: delivered");
        assertThat(admin.path("second/touched")).exists();

        assertThat(admin.rotation("rollback", id).exits(0).text("state")).isEqualTo("rolled-back");
        assertThat(admin.path("first")).isEmptyDirectory();
        admin.rotation("forget", id).exits(0);
        assertThat(admin.workspace().procedures().all()).isEmpty();
        assertThat(admin.workspace().activity().stream()
                        .filter(entry -> id.equals(entry.rotation()))
                        .map(Activity.Entry::message))
                .containsExactly(
                        "Touching: forgotten (rolled-back)",
                        "Touching: rolled back",
                        "Touching: began to roll back",
                        "Touching: done",
                        "Touching: resumed",
                        "Touching: paused, the folder second is missing",
                        "Touching: began; accepted file-missing");
    }

    @Test
    void theWindowShowsResumesAndRollsItBack() {
        window.open(admin.wiring());
        window.click("#rotationsTab");
        window.awaitText("The folder second is missing.");
        window.screenshot("new-procedure");
        Io.get(() -> Files.createDirectory(admin.path("second")));
        window.click("#resume");
        window.awaitText("It can be rolled back until");
        assertThat(admin.path("second/touched")).exists();

        window.click("#roll-back");
        window.click("Roll back");
        window.awaitText("Rolled back.");
        assertThat(admin.path("first")).isEmptyDirectory();
    }
}
