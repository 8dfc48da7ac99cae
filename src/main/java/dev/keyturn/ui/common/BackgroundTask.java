package dev.keyturn.ui.common;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Threads;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import javafx.application.Platform;
import javafx.beans.property.ReadOnlyBooleanProperty;
import javafx.beans.property.ReadOnlyBooleanWrapper;

/** Runs slow work off the FX thread. Starting again, or cancelling, drops the answer of the run before. */
public final class BackgroundTask {
    private final ReadOnlyBooleanWrapper running = new ReadOnlyBooleanWrapper();
    private final AtomicInteger generation = new AtomicInteger();
    private final Object turn = new Object();

    /** Both callbacks run on the FX thread. */
    public <T> void start(Supplier<T> work, Consumer<T> done, Consumer<KeyturnException> failed) {
        int mine = begin();
        Threads.start("window-job", () -> deliver(mine, attempt(work, done, failed)));
    }

    /** Starts work that nothing can replace or cancel. */
    public static <T> void once(Supplier<T> work, Consumer<T> done, Consumer<KeyturnException> failed) {
        new BackgroundTask().start(work, done, failed);
    }

    /** Starts the computing that each keystroke asks for. Runs take turns, and an outdated one is left out, so they cannot crowd out the FX thread. */
    public <T> void startInTurn(Supplier<T> work, Consumer<T> done, Consumer<KeyturnException> failed) {
        int mine = begin();
        Threads.start("window-job", () -> {
            synchronized (turn) {
                if (mine == generation.get()) {
                    deliver(mine, attempt(work, done, failed));
                }
            }
        });
    }

    /** Starts work that has no result. */
    public void run(Runnable work, Runnable done, Consumer<KeyturnException> failed) {
        Supplier<Runnable> thenDone = () -> {
            work.run();
            return done;
        };
        start(thenDone, Runnable::run, failed);
    }

    public void cancel() {
        generation.incrementAndGet();
        running.set(false);
    }

    public ReadOnlyBooleanProperty running() {
        return running.getReadOnlyProperty();
    }

    /** Logs a fault of Keyturn's own, and words it for the user. */
    public static KeyturnException explain(Throwable fault) {
        Logger.getLogger(BackgroundTask.class.getName()).log(Level.SEVERE, "the window met a fault", fault);
        return new KeyturnException(ErrorCode.INTERNAL_ERROR, Texts.get("fault"), Texts.get("fault.hint"));
    }

    private int begin() {
        int mine = generation.incrementAndGet();
        running.set(true);
        return mine;
    }

    private void deliver(int mine, Runnable answer) {
        Platform.runLater(() -> {
            if (mine == generation.get()) {
                running.set(false);
                answer.run();
            }
        });
    }

    private static <T> Runnable attempt(Supplier<T> work, Consumer<T> done, Consumer<KeyturnException> failed) {
        try {
            T result = work.get();
            return () -> done.accept(result);
        } catch (KeyturnException e) {
            return () -> failed.accept(e);
        } catch (RuntimeException | Error e) {
            KeyturnException explained = explain(e);
            return () -> failed.accept(explained);
        }
    }
}
