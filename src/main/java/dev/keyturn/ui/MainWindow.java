package dev.keyturn.ui;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.PrimerDark;
import atlantafx.base.theme.PrimerLight;
import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.store.file.PreferencesException;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.shell.Menus;
import dev.keyturn.ui.shell.ShellController;
import dev.keyturn.ui.shell.WindowLayoutStore;
import dev.keyturn.ui.unlock.UnlockController;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.PauseTransition;
import javafx.animation.Timeline;
import javafx.application.Application;
import javafx.geometry.Rectangle2D;
import javafx.scene.Scene;
import javafx.scene.control.Label;
import javafx.scene.input.InputEvent;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.StackPane;
import javafx.stage.PopupWindow;
import javafx.stage.Screen;
import javafx.stage.Stage;
import javafx.stage.Window;
import javafx.stage.WindowEvent;
import org.jspecify.annotations.Nullable;

/** Shows the unlock screen or the shell on the stage. Locking swaps them and stops nothing. */
final class MainWindow {
    private static final double LEAST_WIDTH = 1100;
    private static final double LEAST_HEIGHT = 700;

    private final Stage stage;
    private final Wiring wiring;
    private final WindowLayoutStore memory;
    private final Scene scene;
    private final Timeline ticker = new Timeline(new KeyFrame(javafx.util.Duration.seconds(1), event -> tick()));
    private volatile @Nullable Session session;
    private @Nullable ShellController shell;
    private @Nullable Secret demoPassphrase;
    private @Nullable Dialogs overGate;
    private boolean locked = true;
    private final Set<String> troublesShown = new HashSet<>();
    // The wall clock measures this, so that time spent asleep counts as idle.
    private Instant lastInput;

    MainWindow(Stage stage, Wiring wiring) {
        this.stage = stage;
        this.wiring = wiring;
        this.lastInput = wiring.clock().instant();
        this.memory = new WindowLayoutStore(wiring.folder());
        this.scene = new Scene(new StackPane());
        size();
        applyTheme(memory.isDark());
        memory.follow(stage);
        scene.getStylesheets()
                .add(requireNonNull(Views.class.getResource("keyturn.css")).toExternalForm());
        scene.addEventFilter(InputEvent.ANY, event -> lastInput = wiring.clock().instant());
        scene.addEventHandler(KeyEvent.KEY_PRESSED, key -> {
            if (!locked && shell != null) {
                shell.onKey(key);
            } else if (KeyCombination.valueOf(Menus.QUIT).match(key)) {
                Menus.quit(stage);
            }
        });
        stage.setScene(scene);
        stage.setTitle(Texts.get("app"));
        stage.getIcons().setAll(Views.icon());
        stage.setOnCloseRequest(this::askBeforeClosing);
        stage.addEventHandler(WindowEvent.WINDOW_HIDING, event -> {
            ticker.stop();
            Optional.ofNullable(shell).ifPresent(ShellController::close);
            Optional.ofNullable(session).ifPresent(open -> open.clipboard.clear());
        });
        ticker.setCycleCount(Animation.INDEFINITE);
        ticker.play();
    }

    /** Under GTK, some window managers shrink a new window to its least size, so it has no smaller one until it has settled. */
    private void size() {
        Rectangle2D screen = Screen.getPrimary().getVisualBounds();
        stage.setWidth(memory.size("width", 1240, LEAST_WIDTH, screen.getWidth()));
        stage.setHeight(memory.size("height", 800, LEAST_HEIGHT, screen.getHeight()));
        stage.setMinWidth(stage.getWidth());
        stage.setMinHeight(stage.getHeight());
        PauseTransition settling = new PauseTransition(javafx.util.Duration.seconds(1));
        settling.setOnFinished(event -> {
            stage.setMinWidth(Math.min(LEAST_WIDTH, screen.getWidth()));
            stage.setMinHeight(Math.min(LEAST_HEIGHT, screen.getHeight()));
        });
        stage.setOnShown(event -> settling.play());
    }

    /** Opens on the unlock screen, and passes it if the environment names a passphrase file. */
    void show() {
        showOpening(UnlockController.openFromFile(wiring));
    }

    void showOpening(Optional<Supplier<Session>> opening) {
        UnlockController gate = showGate();
        opening.ifPresent(gate::attempt);
        stage.show();
    }

    void showDemo(Workspace workspace, Secret passphrase) {
        demoPassphrase = passphrase;
        stage.setTitle(Texts.get("demo.title"));
        enter(new Session(workspace));
        stage.show();
    }

    /** Blocks until every rotation of this window has paused safely, so the FX thread must not call it. */
    void pauseRotations() {
        Optional.ofNullable(session).ifPresent(open -> open.drives.pauseAllAndWait());
    }

    void report(Throwable fault) {
        KeyturnException explained = BackgroundTask.explain(fault);
        if (shell != null && !locked && !shell.dialogs().isOpen()) {
            shell.dialogs().report(explained);
        }
    }

    private void enter(Session opened) {
        if (shell == null) {
            opened.begin(this::lockBecause);
            opened.settings.subscribe(settings -> {
                applyTheme(settings.dark());
                memory.keepDark(settings.dark());
            });
            session = opened;
            shell = new ShellController(opened, memory, demoPassphrase != null, this::showGate);
        }
        locked = false;
        lastInput = wiring.clock().instant();
        scene.setRoot(shell.dialogs().root());
        shell.unlocked();
    }

    private UnlockController showGate() {
        locked = true;
        List.copyOf(Window.getWindows()).stream()
                .filter(PopupWindow.class::isInstance)
                .forEach(Window::hide);
        Session open = session;
        if (open != null) {
            open.clipboard.clear();
        }
        UnlockController gate = new UnlockController(wiring, open, this::enter);
        if (shell != null) {
            shell.dialogs().clearSecrets();
        }
        if (demoPassphrase != null) {
            gate.mention(Texts.get("demo.passphrase", demoPassphrase.reveal()));
        } else if (open != null && open.drives.isBusy()) {
            gate.mention(Texts.get("unlock.running"));
        }
        overGate = new Dialogs(gate);
        scene.setRoot(overGate.root());
        return gate;
    }

    private void lockBecause(KeyturnException failure) {
        if (locked || shell == null) {
            return;
        }
        if (failure instanceof PreferencesException) {
            showGate().show(failure);
        } else if (!shell.dialogs().isOpen() && troublesShown.add(failure.getMessage())) {
            // The failure is shown once, since the next poll may well meet it again.

            shell.dialogs().report(failure);
        }
    }

    private void tick() {
        Session open = session;
        if (open == null || locked) {
            return;
        }
        Duration limit = open.settings.get().lockAfter();
        if (!limit.isZero()
                && Duration.between(lastInput, wiring.clock().instant()).compareTo(limit) >= 0) {
            showGate();
        } else {
            open.poll();
        }
    }

    private void askBeforeClosing(WindowEvent request) {
        Session open = session;
        Dialogs dialogs = locked || shell == null ? overGate : shell.dialogs();
        if (open != null && shell != null && dialogs != null && (open.drives.isBusy() || shell.awaitsNodes())) {
            String why = open.drives.isBusy() ? "closing" : "closing.listener";
            request.consume();
            if (dialogs.root().lookup("#closing") == null) {
                Label text = Views.paragraph(Texts.get(why + ".text"));
                text.setId("closing");
                dialogs.confirm(Texts.get(why + ".title"), text, Texts.get(why + ".action"), stage::hide);
            }
        }
    }

    private static void applyTheme(boolean dark) {
        String sheet = (dark ? new PrimerDark() : new PrimerLight()).getUserAgentStylesheet();
        if (!sheet.equals(Application.getUserAgentStylesheet())) {
            Application.setUserAgentStylesheet(sheet);
        }
    }
}
