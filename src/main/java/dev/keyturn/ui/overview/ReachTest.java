package dev.keyturn.ui.overview;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.disk.HostReport;
import dev.keyturn.procedure.model.Remedy;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Concern;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;

/** Tries the chosen cluster's host access, so that the checklist calls it done only if it works. */
final class ReachTest {
    private final ViewContext desk;
    private final Runnable changed;
    private final BackgroundTask testing = new BackgroundTask();
    private Cancellation cancellation = new Cancellation();

    /** Holds the cluster and the rules that the step is about. */
    private List<Object> tried = List.of();

    private Concern step = waiting();

    ReachTest(ViewContext desk, Runnable changed) {
        this.desk = desk;
        this.changed = changed;
    }

    Concern step() {
        return step;
    }

    /** Rules that work are tried once. Any others are tried again, since the cause may have been mended elsewhere. */
    void runIfDue() {
        if (!tried.equals(subject())
                || (step.tone() != Tone.SUCCESS && !testing.running().get())) {
            run();
        }
    }

    void run() {
        String cluster = desk.cluster();
        Cancellation own = new Cancellation();
        cancellation.cancel();
        cancellation = own;
        testing.cancel();
        if (!tried.equals(subject())) {
            tried = subject();
            show(waiting());
        }
        if (!desk.session().hosts.get().of(cluster).isEmpty()) {
            testing.start(
                    () -> desk.workspace().hosts().test(cluster, List.of(), own),
                    reports -> show(judge(reports)),
                    failure -> show(
                            open(Texts.get("setup.reach.untested", Texts.sentence(failure.getMessage())), List.of())));
        }
    }

    private List<Object> subject() {
        return List.of(desk.cluster(), desk.session().hosts.get().of(desk.cluster()));
    }

    private void show(Concern next) {
        step = next;
        changed.run();
    }

    private Concern judge(List<HostReport> reports) {
        List<HostReport> failed =
                reports.stream().filter(each -> !each.problems().isEmpty()).toList();
        if (reports.isEmpty()) {
            return open(Texts.get("setup.reach.nomatch"), List.of());
        }
        if (failed.isEmpty()) {
            return SetupChecklist.step("reach", true, () -> {});
        }
        List<String> nodes = failed.stream().map(each -> each.node().name()).toList();
        return open(
                Texts.get(
                        "setup.reach.failed",
                        Texts.few(nodes, name -> name),
                        Texts.sentence(PlainText.shorten(
                                failed.get(0).problems().get(0).getMessage(), 200))),
                nodes);
    }

    private Concern open(String text, List<String> nodes) {
        return new Concern(
                Tone.WARNING,
                Texts.get("setup.open"),
                Texts.get("setup.reach"),
                text,
                Texts.of("remedy", Remedy.HOST_ACCESS),
                () -> desk.navigation().fixHostAccess(nodes));
    }

    private static Concern waiting() {
        return new Concern(
                Tone.NEUTRAL,
                Texts.get("setup.testing"),
                Texts.get("setup.reach"),
                Texts.get("setup.reach.text"),
                "",
                () -> {});
    }
}
