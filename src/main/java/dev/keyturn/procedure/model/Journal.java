package dev.keyturn.procedure.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The stored record of one procedure. It is immutable, and says enough for another Keyturn to go on after a crash. */
public interface Journal<J extends Journal<J>> {
    String id();

    String cluster();

    String title();

    Instant started();

    /** Returns whether it is being rolled back, or has been. */
    boolean reverse();

    @Nullable
    Pause pause();

    boolean isFinished();

    /** Returns the ID that it is locked and announced under. That is its own, unless it is part of a larger procedure. */
    default String leadId() {
        return id();
    }

    /** Returns a copy in that position. Only the engine moves a journal. */
    J at(Position position, Instant now);

    /** The part of a journal that the engine owns. */
    record Position(
            boolean reverse, boolean finished, @Nullable Pause pause) {}
}
