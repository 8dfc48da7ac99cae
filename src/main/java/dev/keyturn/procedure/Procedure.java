package dev.keyturn.procedure;

import dev.keyturn.procedure.model.Journal;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One kind of procedure. It gives its steps, their reverse and its words. {@link Procedures} does all the rest. */
public interface Procedure<P extends Plan, J extends Journal<J>> {
    Class<P> planType();

    Table<J> table();

    /** Returns the first journal of that plan, and whatever is written together with it. It changes nothing. */
    Beginning<J> begin(P plan, Supplier<String> freeIds, Instant now);

    /** Connects to the cluster, for as long as the execution lasts. */
    Steps<J> open(Execution<J> execution);

    /** Describes a journal for both front ends. */
    Status status(J journal, Sections sections);

    /** What is written alongside may refuse the start by throwing. */
    record Beginning<J>(J journal, Consumer<Transaction> alongside) {}

    /** Returns the name of a further lock, which keeps out other procedures that work on the same things. */
    default Optional<SharedLock> sharedLock(J journal) {
        return Optional.empty();
    }

    /** The refusal is the message for whoever finds the lock taken. */
    record SharedLock(String name, String refusal) {}

    /** Throws the reason why it cannot be rolled back, as far as that can be told without asking the cluster. */
    default void requireRollbackPossible(J journal, Sections sections, Instant now) {}

    default void save(Transaction draft, J journal) {
        Journals.save(draft, table(), journal);
    }

    default void remove(Transaction draft, J journal) {
        Journals.remove(draft, table(), journal.id());
    }

    /** Erases the secrets and the journals that are no longer needed, and returns when there will be more to erase. */
    default Optional<Instant> tidy(Transaction draft, Instant now) {
        return Optional.empty();
    }

    /** Does what has to wait until the locks are free, and returns the journal as it is to be shown. */
    default J afterwards(J journal) {
        return journal;
    }

    /** Returns the activity log's code for an event. */
    default String action(Event event, J journal) {
        return event.action;
    }

    /** Returns the activity log's sentence for an event that has just led to this journal. */
    default String message(Event event, J journal) {
        Pause pause = journal.pause();
        return journal.title() + ": " + event.words
                + (event == Event.PAUSED && pause != null ? ", " + pause.message() : "");
    }
}
