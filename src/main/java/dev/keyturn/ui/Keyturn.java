package dev.keyturn.ui;

import dev.keyturn.base.Futures;
import dev.keyturn.base.Threads;
import java.util.concurrent.CompletableFuture;
import javafx.application.Application;
import javafx.stage.Stage;

/** JavaFX gives its windows the name of the application's class, by which a desktop finds their menu entry. Otherwise it is "java". */
public final class Keyturn extends Application {
    private static final CompletableFuture<Boolean> STARTED = new CompletableFuture<>();

    /** Starts JavaFX, once, and returns when windows can be made. */
    static void begin() {
        Threads.start(
                "application",
                () -> Futures.complete(STARTED, () -> {
                    launch(Keyturn.class);
                    return false;
                }));
        Futures.join(STARTED);
    }

    @Override
    public void start(Stage unused) {
        STARTED.complete(true);
    }
}
