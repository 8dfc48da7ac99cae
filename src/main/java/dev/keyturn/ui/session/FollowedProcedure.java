package dev.keyturn.ui.session;

import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.procedure.model.TrialProgress;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** A procedure as the window follows it: its status, who is at work on it and, if this window is, what it is doing and how its trial stands. */
public record FollowedProcedure(
        Status status,
        Driver driver,
        String doing,
        @Nullable TrialProgress trial) {
    /** Who is at work on a procedure. */
    public enum Driver {
        NOBODY,
        THIS_WINDOW,
        ANOTHER_KEYTURN
    }

    /** Reads the procedures of all clusters, after erasing those whose time is over. */
    static List<FollowedProcedure> newestFirst(Procedures engine) {
        engine.tidy();
        List<FollowedProcedure> all = new ArrayList<>();
        for (Status each : engine.all()) {
            all.add(new FollowedProcedure(
                    each, engine.isDriven(each) ? Driver.ANOTHER_KEYTURN : Driver.NOBODY, "", null));
        }
        Collections.reverse(all);
        return all;
    }

    public String id() {
        return status.id();
    }

    public String cluster() {
        return status.cluster();
    }

    public String title() {
        return status.title();
    }

    public boolean isFinished() {
        return status.isFinished();
    }

    public boolean isExposed() {
        return status.isExposed();
    }

    /** Returns whether it is paused or interrupted. */
    public boolean needsAttention() {
        return !isFinished() && driver == Driver.NOBODY && !isWaiting();
    }

    /** Returns whether it is in its grace period. */
    public boolean isWaiting() {
        return status.state() == State.WAITING;
    }

    /** Returns its members, or else itself. */
    public Stream<FollowedProcedure> parts() {
        return status.members().isEmpty()
                ? Stream.of(this)
                : status.members().stream().map(member -> new FollowedProcedure(member, driver, doing, trial));
    }

    public Label badge() {
        Status.Badge badge = status.badge(driver != Driver.NOBODY);
        String word = Texts.of("state", badge);
        return switch (badge) {
            case RUNNING, ISSUING, DELIVERING, TRIAL, ROLLING_BACK -> Tone.INFO.badge(word, Feather.ROTATE_CW);
            case WAITING -> Tone.NEUTRAL.badge(word, Feather.CLOCK);
            case PAUSED -> Tone.WARNING.badge(word, Feather.PAUSE_CIRCLE);
            case INTERRUPTED -> Tone.DANGER.badge(word, Feather.ZAP_OFF);
            case DONE -> Tone.SUCCESS.badge(word);
            case PARTLY -> Tone.WARNING.badge(word);
            case ROLLED_BACK -> Tone.NEUTRAL.badge(word, Feather.ROTATE_CCW);
            case REVOKED, REPLACED -> Tone.NEUTRAL.badge(word, Feather.SLASH);
        };
    }
}
