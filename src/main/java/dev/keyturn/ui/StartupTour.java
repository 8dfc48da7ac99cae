package dev.keyturn.ui;

import dev.keyturn.base.Cancellation;
import dev.keyturn.ui.session.Page;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.event.ActionEvent;
import javafx.scene.control.ButtonBase;
import javafx.stage.Window;

/** Waits for the window, visits every view and closes it. */
public final class StartupTour {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private StartupTour() {}

    public static void walk() {
        Stream.concat(
                        Stream.of(Page.values()).map(page -> page.word() + "Tab"),
                        Stream.of("tokensTab", "batch", "close", "add-cluster", "lock"))
                .forEach(id -> {
                    if (!Cancellation.never().waitUntil(PATIENCE, () -> press(id))) {
                        throw new IllegalStateException("no " + id + " appeared");
                    }
                    // The view needs time to fill. A class that is missed here is only loaded more slowly.
                    Cancellation.never().pause(Duration.ofMillis(700));
                });
        Platform.runLater(() -> List.copyOf(Window.getWindows()).forEach(Window::hide));
    }

    private static boolean press(String id) {
        try {
            return CompletableFuture.supplyAsync(
                            () -> Window.getWindows().stream()
                                    .flatMap(window ->
                                            Stream.ofNullable(window.getScene().lookup("#" + id)))
                                    .findFirst()
                                    .map(node -> {
                                        ((ButtonBase) node).getOnAction().handle(new ActionEvent());
                                        return true;
                                    })
                                    .orElse(false),
                            Platform::runLater)
                    .join();
        } catch (IllegalStateException notStartedYet) {
            return false;
        }
    }
}
