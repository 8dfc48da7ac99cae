package dev.keyturn.ui.session;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.NotChecked;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Texts;
import java.time.Instant;
import java.util.List;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.Timeline;
import javafx.application.Platform;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;

/** Makes the schedules' passes, and sends notifications, for as long as the window is open. A locked window goes on with them. */
public final class WindowPasses {
    private static final int SECONDS_BETWEEN_LOOKS = 3;

    public final BooleanProperty running = new SimpleBooleanProperty();

    /** Holds what the last pass could not look at. */
    public final ObjectProperty<List<NotChecked>> unchecked = new SimpleObjectProperty<>(List.of());

    private final Session session;
    private final BackgroundTask looking = new BackgroundTask();
    private final Timeline timer =
            new Timeline(new KeyFrame(javafx.util.Duration.seconds(SECONDS_BETWEEN_LOOKS), tick -> look()));
    private Cancellation present = Cancellation.never();
    private volatile Instant last = Instant.EPOCH;

    public WindowPasses(Session session) {
        this.session = session;
        timer.setCycleCount(Animation.INDEFINITE);
        timer.play();
    }

    public void runNow() {
        if (running.get()) {
            return;
        }
        running.set(true);
        last = session.now();
        present = session.drives.pass(
                (listener, stop) -> {
                    List<NotChecked> gaps = session.workspace
                            .schedules()
                            .run(null, false, listener, stop)
                            .unchecked();
                    Platform.runLater(() -> unchecked.set(gaps));
                },
                () -> running.set(false),
                failure -> unchecked.set(List.of(new NotChecked(Texts.get("view.schedules"), failure.getMessage()))));
    }

    public void close() {
        timer.stop();
        looking.cancel();
        present.cancel();
    }

    private void look() {
        if (!running.get() && !looking.running().get()) {
            looking.start(
                    this::sendAndTellIfDue,
                    due -> {
                        if (due) {
                            runNow();
                        }
                    },
                    failure -> {});
        }
    }

    /** A clock that was put back does not put the next pass off. */
    private boolean sendAndTellIfDue() {
        Workspace workspace = session.workspace;
        if (workspace.channels().hasUntried()) {
            workspace.channels().send();
        }
        Instant now = session.now();
        return workspace
                .schedules()
                .nextPass(last.isAfter(now) ? Instant.EPOCH : last)
                .filter(next -> !next.isAfter(now))
                .isPresent();
    }
}
