package dev.keyturn.ui.services;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.ghost.Finding;
import dev.keyturn.ghost.GhostReport;
import dev.keyturn.ghost.GhostScan;
import dev.keyturn.ghost.Repair;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.session.Session;
import java.time.Duration;
import java.util.List;
import javafx.application.Platform;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import org.jspecify.annotations.Nullable;

/** Runs one cluster's scan for ghosts. It goes on, and keeps its result, while another cluster is shown. */
final class GhostScanState {
    final StringProperty progress = new SimpleStringProperty();

    @Nullable
    GhostReport report;

    @Nullable
    KeyturnException failure;

    List<Finding> rows = List.of();
    String endedAt = "";

    private final BackgroundTask job = new BackgroundTask();
    private final Cancellation cancellation = new Cancellation();

    void start(Session session, String cluster, Duration settle, Runnable ended) {
        progress.set(Texts.get("services.scanning", cluster));
        job.start(
                () -> session.workspace.ghosts().scan(cluster, settle, this::show, cancellation),
                found -> {
                    report = found;
                    rows = found.findings();
                    endedAt = PlainText.time(session.now());
                    ended.run();
                },
                why -> {
                    failure = why;
                    ended.run();
                });
    }

    private void show(GhostScan.Progress seen) {
        String count = PlainText.count(seen.differences(), "difference");
        Platform.runLater(
                () -> progress.set(Texts.get("services.settling", count, Durations.format(seen.remaining()))));
    }

    boolean isRunning() {
        return job.running().get();
    }

    void repaired(Repair repair, String result) {
        rows = rows.stream().map(row -> row.after(repair, result)).toList();
    }

    void cancel() {
        cancellation.cancel();
        job.cancel();
    }
}
