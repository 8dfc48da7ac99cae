package dev.keyturn.ui.common;

import java.time.Instant;
import javafx.scene.control.Label;

/** Whatever the Rotations view lists: a token's rotation, a batch, a renewal or a rollover. */
public sealed interface Undertaking permits RotationStatus, CertStatus {
    String id();

    String cluster();

    Instant started();

    String title();

    RotationStatus.Driver driver();

    /** What its driver is at, if that is this window. */
    String doing();

    boolean isFinished();

    /** Paused or interrupted. */
    default boolean needsAttention() {
        return !isFinished() && driver() == RotationStatus.Driver.NOBODY;
    }

    /** A token is deleted on trial. */
    boolean isExposed();

    Label badge();
}
