package dev.keyturn.procedure;

import dev.keyturn.base.NotChecked;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Resumption;
import java.util.List;
import java.util.Optional;

/** The work of one procedure on its cluster. Every step may be repeated, since a crash can lose its result. */
public interface Steps<J> extends AutoCloseable {
    /** Throws if the saved cluster now leads elsewhere than to where the procedure began. */
    void requireSameCluster();

    /**
     * Goes on from where the journal stands, forward or in reverse. Whatever it throws becomes a pause.
     *
     * @return false if it has stopped short of the end, and has journalled why
     */
    boolean run();

    /** Returns what colleagues' workstations are to be told, if anything. */
    default Optional<Claims.Request> claim() {
        return Optional.empty();
    }

    /** Checks what the administrator brings, and returns what that changes in the journal. A refusal changes nothing. */
    default Change<J> resume(Resumption resumption) {
        return Change.none();
    }

    /** Does the same for the start of a rollback. */
    default Change<J> turnBack(Resumption resumption) {
        return Change.none();
    }

    /** Returns what a resume would do that was not planned before. It changes nothing. */
    default List<Plan> preview(Resumption resumption) {
        return List.of();
    }

    /** Removes what only the journal knows of, before that is forgotten. Returns what may be left. */
    default List<NotChecked> cleanUp() {
        return List.of();
    }

    @Override
    default void close() {}
}
