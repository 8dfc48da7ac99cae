package dev.keyturn.ui.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Threads;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.store.file.StateFolder;
import dev.keyturn.ui.common.Views;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Properties;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;
import javafx.animation.PauseTransition;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.SplitPane;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.input.MouseEvent;
import javafx.stage.Screen;
import javafx.stage.Stage;
import javafx.stage.WindowEvent;

/**
 * Remembers where the window stood, its theme, and the columns and dividers that were dragged. They are needed before the passphrase, so they have a plain file. What cannot be read from it is left at its default.
 */
public final class WindowLayoutStore {
    private static final Logger LOG = Logger.getLogger(WindowLayoutStore.class.getName());

    private final Path file;
    private final Properties values = new Properties();
    private final PauseTransition settling = new PauseTransition(javafx.util.Duration.seconds(1));
    private final Set<Parent> followed = new HashSet<>();
    private boolean unsaved;

    public WindowLayoutStore(StateFolder folder) {
        file = folder.window();
        try {
            if (Files.isRegularFile(file)) {
                values.load(new StringReader(InputFiles.text(InputFiles.readCredential(file))));
            }
        } catch (IOException | IllegalArgumentException | KeyturnException e) {
            LOG.log(Level.INFO, "the window's sizes cannot be read", e);
        }
        settling.setOnFinished(event -> Threads.start("window-memory", this::save));
    }

    public boolean isDark() {
        return flag("dark");
    }

    public void keepDark(boolean dark) {
        if (dark != isDark()) {
            put("dark", dark);
        }
    }

    /** Returns a size that is no larger than the screen, and no smaller than the least that the screen allows. */
    public double size(String key, double usual, double least, double most) {
        return Math.min(most, Math.max(least, number(key).orElse(usual)));
    }

    /** Puts the window where it was, if that is still on a screen. */
    public void follow(Stage stage) {
        OptionalDouble x = number("x");
        OptionalDouble y = number("y");
        if (x.isPresent()
                && y.isPresent()
                && !Screen.getScreensForRectangle(x.getAsDouble() + 100, y.getAsDouble() + 10, 200, 10)
                        .isEmpty()) {
            stage.setX(x.getAsDouble());
            stage.setY(y.getAsDouble());
        }
        stage.setMaximized(flag("maximized"));
        // A window that is being maximised changes its size before it says why.
        PauseTransition moved = new PauseTransition(javafx.util.Duration.millis(300));
        moved.setOnFinished(event -> keep(stage));
        Views.onChange(
                moved::playFromStart,
                stage.xProperty(),
                stage.yProperty(),
                stage.widthProperty(),
                stage.heightProperty(),
                stage.maximizedProperty());
        stage.addEventHandler(WindowEvent.WINDOW_HIDING, event -> {
            moved.stop();
            keep(stage);
            settling.stop();
            save();
        });
    }

    /** Restores and then remembers the view's columns and dividers. Its skins must exist already. */
    void follow(String name, Parent view) {
        if (!followed.add(view)) {
            return;
        }
        for (Node node : view.lookupAll(".table-view")) {
            List<? extends TableColumn<?, ?>> columns = ((TableView<?>) node).getColumns();
            String key = name + "." + node.getId() + ".";
            columns.forEach(column -> number(key + column.getText()).ifPresent(column::setPrefWidth));
            afterDrag(
                    node,
                    "column-header-background",
                    () -> columns.forEach(column -> put(key + column.getText(), Math.round(column.getWidth()))));
        }
        for (Node node : view.lookupAll(".split-pane")) {
            SplitPane split = (SplitPane) node;
            number(name + ".divider")
                    .ifPresent(share -> split.setDividerPositions(Math.max(0.1, Math.min(0.9, share))));
            afterDrag(node, "split-pane-divider", () -> put(name + ".divider", split.getDividerPositions()[0]));
        }
    }

    private static void afterDrag(Node within, String handle, Runnable keep) {
        within.addEventFilter(MouseEvent.MOUSE_RELEASED, release -> {
            if (!release.isStillSincePress()
                    && release.getTarget() instanceof Node target
                    && Views.lineage(target)
                            .anyMatch(each -> each.getStyleClass().contains(handle))) {
                keep.run();
            }
        });
    }

    private void keep(Stage stage) {
        if (stage.isShowing() && !stage.isIconified()) {
            put("maximized", stage.isMaximized());
            if (!stage.isMaximized()) {
                put("x", Math.round(stage.getX()));
                put("y", Math.round(stage.getY()));
                put("width", Math.round(stage.getWidth()));
                put("height", Math.round(stage.getHeight()));
            }
        }
    }

    private boolean flag(String key) {
        return Boolean.parseBoolean(values.getProperty(key, "").strip());
    }

    private OptionalDouble number(String key) {
        String text = values.getProperty(key, "").strip();
        return text.matches("-?\\d{1,6}(\\.\\d+)?")
                ? OptionalDouble.of(Double.parseDouble(text))
                : OptionalDouble.empty();
    }

    private synchronized void put(String key, Object value) {
        if (!value.toString().equals(values.setProperty(key, value.toString()))) {
            unsaved = true;
            settling.playFromStart();
        }
    }

    private synchronized void save() {
        try {
            if (unsaved) {
                StringWriter text = new StringWriter();
                values.store(text, null);
                AtomicFiles.createPrivateFolder(AtomicFiles.folderOf(file));
                AtomicFiles.writePrivate(file, text.toString().getBytes(UTF_8));
                unsaved = false;
            }
        } catch (IOException e) {
            LOG.log(Level.INFO, "the window's sizes cannot be kept", e);
        }
    }
}
