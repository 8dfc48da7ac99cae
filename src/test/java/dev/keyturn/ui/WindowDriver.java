package dev.keyturn.ui;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.javafx.tk.Toolkit;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.Deadline;
import dev.keyturn.lab.Io;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import dev.keyturn.ui.shell.ShellController;
import java.awt.image.BufferedImage;
import java.lang.management.ManagementFactory;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.application.Application;
import javafx.application.Platform;
import javafx.geometry.Bounds;
import javafx.geometry.Point2D;
import javafx.scene.AccessibleAttribute;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.ButtonBase;
import javafx.scene.control.Cell;
import javafx.scene.control.ComboBox;
import javafx.scene.control.IndexedCell;
import javafx.scene.control.Label;
import javafx.scene.control.Labeled;
import javafx.scene.control.ListCell;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TableRow;
import javafx.scene.control.TextField;
import javafx.scene.control.TextInputControl;
import javafx.scene.control.TitledPane;
import javafx.scene.control.ToggleButton;
import javafx.scene.image.Image;
import javafx.scene.image.PixelFormat;
import javafx.scene.input.Clipboard;
import javafx.scene.input.DataFormat;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.Region;
import javafx.scene.text.Text;
import javafx.stage.Stage;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.testfx.api.FxRobot;
import org.testfx.api.FxToolkit;
import org.testfx.util.WaitForAsyncUtils;

/** Opens the window at its smallest size, and works it as a user would. */
final class WindowDriver implements AfterEachCallback {
    private static final Pattern HOLDER_SYNTAX = Pattern.compile(
            "(?<![\\w/-])((agent|services|file|restart|process|run)@\\w|(file|kv|manual|query|store|config|run):[\\w/])");
    private static final Duration DOUBLE_CLICK = Duration.ofMillis(600);

    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 60));

    final FxRobot robot = new FxRobot();
    private final List<Throwable> faults = new CopyOnWriteArrayList<>();
    int clicks;

    /** While it is true, whatever a test clicks, fills or chooses is done with the keyboard alone. */
    boolean byKeyboard;

    private Point2D lastClick = Point2D.ZERO;
    private Deadline sinceClick = Deadline.after(Duration.ZERO);
    private Stage stage;
    private MainWindow window;

    void open(Wiring wiring) {
        open(wiring, MainWindow::show);
    }

    void open(Wiring wiring, Consumer<MainWindow> show) {
        Io.get(FxToolkit::registerPrimaryStage);
        onFx(() -> {
            Thread.currentThread().setUncaughtExceptionHandler((thread, fault) -> faults.add(fault));
            stage = new Stage();
            window = new MainWindow(stage, wiring);
            show.accept(window);
            stage.setX(0);
            stage.setY(0);
            stage.setMinWidth(1100);
            stage.setMinHeight(700);
            stage.setWidth(1100);
            stage.setHeight(700);
            stage.requestFocus();
            return stage;
        });
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (window != null) {
            if (context.getExecutionException().isPresent()) {
                save("failed-" + context.getRequiredTestMethod().getName(), this::snapshot);
            }
            close();
        }
        assertThat(faults).isEmpty();
    }

    void close() {
        run(stage::hide);
        window.pauseRotations();
        window = null;
    }
    /** Returns what the views are given, for a test that opens a page of its own. */
    ViewContext desk() {
        return Io.get(() -> {
            Field shell = MainWindow.class.getDeclaredField("shell");
            Field desk = ShellController.class.getDeclaredField("desk");
            AccessibleObject.setAccessible(new Field[] {shell, desk}, true);
            return (ViewContext) desk.get(shell.get(window));
        });
    }

    Stage stage() {
        return stage;
    }

    <T> T onFx(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Platform.runLater(task);
        return Io.get(() -> task.get(60, TimeUnit.SECONDS));
    }

    void run(Runnable work) {
        onFx(() -> {
            work.run();
            return true;
        });
    }

    /** Waits for a node that the user can see and use, by CSS selector or by its exact text. */
    Node find(String query) {
        Predicate<Node> labelled = node -> (node instanceof Labeled label && query.equals(label.getText()))
                || holdersOn(node).contains(query);
        return await("'" + query + "' on the screen")
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .until(
                        () -> onFx(() -> {
                            laidOut();
                            Stream<Node> nodes = query.matches("[#.][a-z].*")
                                    ? stage.getScene().getRoot().lookupAll(query).stream()
                                    : showing().filter(labelled);
                            return nodes.filter(node -> isVisible(node) && !node.isDisabled())
                                    .findFirst();
                        }),
                        Optional::isPresent)
                .orElseThrow();
    }

    void click(String query) {
        if (byKeyboard) {
            press(query);
            return;
        }
        Point2D point = await("'" + query + "' to be clickable")
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .until(() -> aimAt(find(query)), Optional::isPresent)
                .orElseThrow();
        lastClick = point;
        robot.clickOn(point);
        clicks++;
        sinceClick = Deadline.after(DOUBLE_CLICK);
    }

    /**
     * Returns empty if the node has just been redrawn, or if a click would be the second half of a double click. A person would
     * not click again so soon, and the window ignores that.
     */
    private Optional<Point2D> aimAt(Node target) {
        return onFx(() -> {
            if (target.getScene() == null) {
                return Optional.empty();
            }
            scrollTo(target);
            return Optional.of(robot.point(target).query())
                    .filter(point -> sinceClick.hasPassed() || point.distance(lastClick) >= 40);
        });
    }

    private void scrollTo(Node target) {
        for (Node outer = target.getParent(); outer != null; outer = outer.getParent()) {
            if (outer instanceof ScrollPane pane
                    && !pane.localToScene(pane.getLayoutBounds())
                            .contains(target.localToScene(target.getLayoutBounds()))) {
                double hidden = pane.getContent().getLayoutBounds().getHeight()
                        - pane.getViewportBounds().getHeight();
                double top = pane.getContent()
                        .sceneToLocal(target.localToScene(0, 0))
                        .getY();
                pane.setVvalue(Math.max(0, Math.min(1, (top - 40) / Math.max(1, hidden))));
                laidOut();
            }
        }
    }

    /** Pastes over whatever the field holds. */
    void fill(String query, String text) {
        click(query);
        run(() -> Clipboard.getSystemClipboard().setContent(Map.of(DataFormat.PLAIN_TEXT, text)));
        robot.push(KeyCode.SHORTCUT, KeyCode.A).push(KeyCode.SHORTCUT, KeyCode.V);
    }
    /** Unfolds a plan's steps, and waits for this text among them. */
    void awaitStep(String text) {
        TitledPane steps = (TitledPane) find("#plan-steps");
        run(() -> steps.setExpanded(true));
        awaitText(text);
    }

    /** Returns the holders of the picture that have this word beside them. */
    List<String> holdersMarked(String word) {
        return onFx(() -> showing()
                .filter(node -> node.getStyleClass().contains("holder-line")
                        && node.getAccessibleText().endsWith(": " + word))
                .flatMap(node -> holdersOn(node).stream())
                .toList());
    }

    /** Goes on with Tab until the keyboard is on the control, or on the list that has it. */
    private void tabTo(String query) {
        for (int presses = 0; !hasFocus(query); presses++) {
            assertThat(presses).as("presses of Tab on the way to " + query).isLessThan(90);
            robot.push(KeyCode.TAB);
        }
    }

    /** Presses a button with the keyboard alone. */
    private void press(String query) {
        tabTo(query);
        for (int presses = 0; find(query) instanceof ToggleButton toggle && !onFx(toggle::isFocused); presses++) {
            assertThat(presses).as("presses of an arrow on the way to " + query).isLessThan(10);
            robot.push(KeyCode.RIGHT);
        }
        if (onFx(() -> stage.getScene().getFocusOwner() instanceof ButtonBase
                || stage.getScene().getFocusOwner() instanceof TitledPane)) {
            robot.push(KeyCode.SPACE);
            return;
        }
        Node target = find(query);
        int row = onFx(() -> Views.lineage(target)
                .filter(node -> node instanceof ListCell || node instanceof TableRow)
                .map(cell -> ((IndexedCell<?>) cell).getIndex())
                .findFirst()
                .orElse(-1));
        if (row >= 0) {
            robot.push(KeyCode.HOME);
            IntStream.range(0, row).forEach(step -> robot.push(KeyCode.DOWN));
        }
    }

    private <T> void chooseByKeys(String comboBox, String item) {
        tabTo(comboBox);
        @SuppressWarnings("unchecked")
        ComboBox<T> box = (ComboBox<T>) find(comboBox);
        int steps = onFx(() -> box.getItems().stream()
                        .map(box.getConverter()::toString)
                        .toList()
                        .indexOf(item)
                - box.getSelectionModel().getSelectedIndex());
        IntStream.range(0, Math.abs(steps)).forEach(step -> robot.push(steps > 0 ? KeyCode.DOWN : KeyCode.UP));
        assertThat(onFx(() -> box.getConverter().toString(box.getValue()))).isEqualTo(item);
    }

    private boolean hasFocus(String query) {
        Node target = find(query);
        return onFx(() -> Views.lineage(
                        target.getStyleClass().contains("holder-line") ? target.lookup(".check-box") : target)
                .filter(Node::isFocusTraversable)
                .findFirst()
                .filter(node -> node.isFocused()
                        || (node instanceof ToggleButton toggle
                                && toggle.getToggleGroup() != null
                                && toggle.getToggleGroup().getToggles().stream()
                                        .anyMatch(each -> ((Node) each).isFocused())))
                .isPresent());
    }
    /** Saves the screen as it is laid out at 1920x1080. The headless window itself cannot grow. */
    private void saveLarge(String name) {
        saveBothThemes(name + "-large", () -> {
            Region root = (Region) stage.getScene().getRoot();
            root.applyCss();
            root.resize(1920, 1080);
            IntStream.range(0, 4).forEach(pass -> root.layout());
            Image image = root.snapshot(null, null);
            root.resize(stage.getScene().getWidth(), stage.getScene().getHeight());
            return image;
        });
    }

    void choose(String comboBox, String item) {
        if (byKeyboard) {
            chooseByKeys(comboBox, item);
            return;
        }
        click(comboBox);
        robot.clickOn(await().until(
                        () -> onFx(() -> robot.lookup(".combo-box-popup .list-cell")
                                .match(node -> item.equals(((Labeled) node).getText()) && isVisible(node))
                                .tryQuery()),
                        Optional::isPresent)
                .orElseThrow());
    }

    /** Processor time on the FX thread, layout included, which other work on the machine does not inflate. */
    Duration cost(Runnable action) {
        return onFx(() -> {
            long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            action.run();
            stage.getScene().getRoot().applyCss();
            stage.getScene().getRoot().layout();

            return Duration.ofNanos(ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before);
        });
    }

    /** The FX thread's processor time so far, in nanoseconds. */
    long cpuTime() {
        return onFx(ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime);
    }

    String text() {
        return onFx(() -> {
            laidOut();
            return showing()
                    .flatMap(node -> node instanceof Text text ? Stream.of(text.getText()) : holdersOn(node).stream())
                    .collect(joining("\n"));
        });
    }

    void awaitText(String expected) {
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(text()).contains(expected));
    }

    /** Checks that all of the screen can be read and reached and, with {@code -Dscreenshots}, saves it in both themes and sizes. */
    void screenshot(String name) {
        if (Boolean.getBoolean("screenshots")) {
            saveBothThemes(name, this::snapshot);
            saveLarge(name);
        }
        WaitForAsyncUtils.waitForFxEvents(3);
        run(this::laidOut);
        assertThat(onFx(() -> showing()
                        .filter(WindowDriver::isCutOff)
                        .map(Node::toString)
                        .toList()))
                .as("cut off in " + name)
                .isEmpty();
        assertThat(onFx(() -> showing()
                        .flatMap(node -> node instanceof TextField field && isHintCutOff(field)
                                ? Stream.of(field.getPromptText())
                                : Stream.empty())
                        .toList()))
                .as("hints cut off in " + name)
                .isEmpty();
        // The manual shows commands, and so it has holders' syntax.
        assertThat(onFx(() -> showing()
                        .filter(node -> node instanceof Label && node.getScene().lookup("#manual") == null)
                        .flatMap(node -> Stream.ofNullable(((Label) node).getText()))
                        .filter(HOLDER_SYNTAX.asPredicate())
                        .toList()))
                .as("holders' syntax in " + name)
                .isEmpty();
        assertThat(onFx(() -> showing()
                        .filter(WindowDriver::isNameless)
                        .map(Node::toString)
                        .toList()))
                .as("without an accessible name in " + name)
                .isEmpty();
    }

    private void saveBothThemes(String name, Callable<Image> picture) {
        String theme = onFx(Application::getUserAgentStylesheet);
        for (atlantafx.base.theme.Theme each :
                List.of(new atlantafx.base.theme.PrimerLight(), new atlantafx.base.theme.PrimerDark())) {
            run(() -> Application.setUserAgentStylesheet(each.getUserAgentStylesheet()));
            WaitForAsyncUtils.waitForFxEvents(3);
            save(name + (each.isDarkMode() ? "-dark" : "-light"), picture);
        }
        run(() -> Application.setUserAgentStylesheet(theme));
    }

    private Image snapshot() {
        laidOut();
        return stage.getScene().snapshot(null);
    }

    private void save(String name, Callable<Image> picture) {
        Image image = onFx(picture);
        int width = (int) image.getWidth();
        int height = (int) image.getHeight();
        int[] pixels = new int[width * height];
        image.getPixelReader().getPixels(0, 0, width, height, PixelFormat.getIntArgbInstance(), pixels, 0, width);
        BufferedImage png = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        png.setRGB(0, 0, width, height, pixels, 0, width);
        Io.get(() -> ImageIO.write(
                png,
                "png",
                Files.createDirectories(Path.of("target", "screenshots"))
                        .resolve(name + ".png")
                        .toFile()));
    }

    /** Styles and lays out what has changed since the last pulse. */
    private void laidOut() {
        Toolkit.getToolkit().firePulse();
    }

    private Stream<Node> showing() {
        return below(stage.getScene().getRoot());
    }

    private static Stream<Node> below(Node node) {
        if (!node.isVisible()) {
            return Stream.of();
        }
        return Stream.concat(
                Stream.of(node),
                node instanceof Parent parent
                        ? parent.getChildrenUnmodifiable().stream().flatMap(WindowDriver::below)
                        : Stream.of());
    }
    /** A line of a picture or of a list is found by the holders that it stands for. */
    private static List<String> holdersOn(Node node) {
        if (node.getUserData() instanceof Holder holder) {
            return List.of(holder.toString());
        }
        return node.getStyleClass().contains("holder-line")
                ? ((List<?>) node.getUserData()).stream().map(Object::toString).toList()
                : List.of();
    }

    private static boolean isVisible(Node node) {
        return Views.lineage(node).allMatch(Node::isVisible);
    }

    /** A cell may shorten the cluster's own text, which the details show whole. Nothing else may be shortened. */
    private static boolean isCutOff(Node node) {
        if (!(node instanceof Labeled label) || Views.lineage(node).anyMatch(Cell.class::isInstance)) {
            return false;
        }
        boolean shortened = label.getChildrenUnmodifiable().stream()
                .anyMatch(child -> child.getClass().getSimpleName().equals("LabeledText")
                        && ((Text) child).getText().endsWith("...")
                        && !((Text) child).getText().equals(label.getText()));
        Bounds bounds = node.localToScene(node.getLayoutBounds());
        boolean scrolls = Views.lineage(node).anyMatch(ScrollPane.class::isInstance);
        return shortened
                || bounds.getMaxX() > node.getScene().getWidth() + 1
                || (!scrolls && bounds.getMaxY() > node.getScene().getHeight() + 1);
    }

    /** A field clips its hint with no ellipsis, so the hint is measured. */
    private static boolean isHintCutOff(TextField field) {
        Text hint = new Text(field.getPromptText());
        hint.setFont(field.getFont());
        return hint.getLayoutBounds().getWidth()
                > field.getWidth() - field.snappedLeftInset() - field.snappedRightInset() + 1;
    }

    private static boolean isNameless(Node node) {
        boolean operable = node instanceof ButtonBase || node instanceof TextInputControl || node instanceof ComboBox;
        return operable
                && Stream.of(
                                node.getAccessibleText(),
                                node instanceof Labeled label ? label.getText() : null,
                                node.queryAccessibleAttribute(AccessibleAttribute.LABELED_BY))
                        .allMatch(name -> name == null || name.toString().isBlank());
    }

    /** Clicks an item of the menu that is open. */
    void pick(String item) {
        robot.clickOn(await().until(
                        () -> onFx(() -> robot.lookup(".context-menu .label")
                                .match(node -> item.equals(((Labeled) node).getText()))
                                .tryQuery()),
                        Optional::isPresent)
                .orElseThrow());
    }
}
