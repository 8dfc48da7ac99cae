package dev.keyturn.ui.common;

import dev.keyturn.renewal.CertRotation;
import java.time.Instant;
import javafx.scene.control.Label;
import org.kordamp.ikonli.feather.Feather;

/** A renewal or a rollover, with who is driving it and, if this window is, what it is doing. */
public record CertStatus(CertRotation rotation, RotationStatus.Driver driver, String doing) implements Undertaking {
    @Override
    public String id() {
        return rotation.id();
    }

    @Override
    public String cluster() {
        return rotation.cluster();
    }

    @Override
    public Instant started() {
        return rotation.started();
    }

    @Override
    public String title() {
        return rotation.title();
    }

    @Override
    public boolean isFinished() {
        return rotation.finished();
    }

    @Override
    public boolean isExposed() {
        return false;
    }

    @Override
    public Label badge() {
        if (needsAttention()) {
            return rotation.pause() == null
                    ? Tone.DANGER.badge(Texts.get("state.interrupted"), Feather.ZAP_OFF)
                    : Tone.WARNING.badge(Texts.get("state.paused"), Feather.PAUSE_CIRCLE);
        }
        if (!isFinished()) {
            return Tone.INFO.badge(
                    Texts.get(rotation.reverse() ? "state.rolling_back" : "state.running"), Feather.ROTATE_CW);
        }
        return rotation.reverse()
                ? Tone.NEUTRAL.badge(Texts.get("state.rolled_back"), Feather.ROTATE_CCW)
                : rotation.notChecked().isEmpty()
                        ? Tone.SUCCESS.badge(Texts.get("state.done"))
                        : Tone.WARNING.badge(Texts.get("state.partly"));
    }
}
