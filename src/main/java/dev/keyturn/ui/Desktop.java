package dev.keyturn.ui;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Futures;
import dev.keyturn.base.Secret;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.unlock.UnlockController;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import javafx.application.Platform;
import javafx.stage.Stage;

/** Starts JavaFX, and keeps the calling thread until the window has closed and its rotations are safe. */
public final class Desktop {
    private Desktop() {}

    /** Returns false if no window can be opened. */
    public static boolean open(Wiring wiring, Cancellation stop) {
        Optional<Supplier<Session>> opening = UnlockController.openFromFile(wiring);
        return run(wiring, window -> window.showOpening(opening), stop);
    }

    public static boolean openDemo(Workspace workspace, Secret passphrase, Cancellation stop) {
        return run(workspace.wiring(), window -> window.showDemo(workspace, passphrase), stop);
    }

    private static boolean run(Wiring wiring, Consumer<MainWindow> show, Cancellation stop) {
        CompletableFuture<MainWindow> opened = new CompletableFuture<>();
        AtomicBoolean closed = new AtomicBoolean();
        MainWindow window;
        try {
            Platform.setImplicitExit(false);
            Keyturn.begin();
            Platform.runLater(() -> Futures.complete(opened, () -> {
                Stage stage = new Stage();
                stage.setOnHidden(event -> closed.set(true));
                MainWindow created = new MainWindow(stage, wiring);
                Thread.currentThread().setUncaughtExceptionHandler((thread, fault) -> created.report(fault));
                show.accept(created);
                return created;
            }));
            window = opened.join();
        } catch (RuntimeException | LinkageError e) {
            Logger.getLogger(Desktop.class.getName()).log(Level.WARNING, "no window can be opened", e);
            return false;
        }
        Cancellation.never().waitUntil(Duration.ofNanos(Long.MAX_VALUE), () -> closed.get() || stop.isCancelled());
        window.pauseRotations();
        return true;
    }
}
