package dev.keyturn.bench;

import dev.keyturn.Main;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Threads;
import dev.keyturn.ui.session.Page;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.scene.Node;
import javafx.scene.control.ButtonBase;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.MenuBar;
import javafx.scene.control.MenuItem;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.ScrollEvent;
import javafx.stage.Window;

/**
 * Runs Keyturn and works its window, while a probe asks the FX thread for a turn every 2 ms. For each kind of work it prints
 * the longest wait for one, by the clock, so that drawing and garbage collection count. It runs on Keyturn's runtime, and so
 * uses none of the tests' libraries.
 */
public final class BusyUser {
    private static final Duration BETWEEN_INPUTS = Duration.ofMillis(150);
    private static final AtomicLong LONGEST = new AtomicLong();

    private BusyUser() {}

    public static void main(String[] arguments) {
        Threads.start("user", () -> {
            try {
                if (arguments.length == 0) {
                    browse();
                } else {
                    rotateAllAgents();
                }
                Runtime.getRuntime().halt(0);
            } catch (RuntimeException e) {
                System.err.println(e);
                Runtime.getRuntime().halt(1);
            }
        });
        Main.main(new String[0]);
    }

    private static void startProbe() {
        Threads.start("probe", () -> {
            while (true) {
                long asked = System.nanoTime();
                LONGEST.accumulateAndGet(onFx(System::nanoTime) - asked, Math::max);
                Cancellation.never().pause(Duration.ofMillis(2));
            }
        });
    }

    /** Prints the longest stall, the seconds, and the result. */
    private static void rotateAllAgents() {
        await(
                "the tokens' count",
                () -> find("#count-tokens") instanceof Label count
                        && count.getText().matches("[\\d,]+"));
        startProbe();
        press(() -> ((MenuBar) find(".menu-bar"))
                .getMenus().stream()
                        .flatMap(menu -> menu.getItems().stream())
                        .filter(item -> "Rotate several tokens\u2026".equals(item.getText()))
                        .forEach(MenuItem::fire));
        press(() -> {
            ((TextField) find("#batch-agents")).setText("web-*");
            ((ComboBox<?>) find("#wizard-trial")).getSelectionModel().selectLast();
        });
        Deadline started = Deadline.after(Duration.ZERO);
        press(() -> ((ButtonBase) find("#next")).fire());
        awaitText(".plan-summary", "tokens");
        press(() -> ((ButtonBase) find("#start")).fire());
        Supplier<String> verdict =
                () -> find("#verdict") == null ? "" : find("#verdict").getAccessibleText();
        await("the result", () -> !verdict.get().isEmpty());
        System.out.println("planning and running a batch\t" + LONGEST.get() / 1_000_000);
        System.out.println(started.elapsed().toMillis() / 1000.0);
        System.out.println(onFx(verdict).replace(",", ""));
    }

    private static void browse() {
        awaitText("#count-warnings", "50,");
        startProbe();
        Cancellation.never().pause(Duration.ofSeconds(2));
        measure("idle", Stream.of(() -> {}));
        for (Page page : Page.values()) {
            measure("opening " + page.title(), Stream.of(() -> ((ButtonBase) find("#" + page.word() + "Tab")).fire()));
        }
        measure(
                "going back to each view",
                Stream.of(Page.values()).map(page -> () -> ((ButtonBase) find("#" + page.word() + "Tab")).fire()));
        visit("#tokensTab", ".page-header .muted", "10,000");
        measure("scrolling 10,000 tokens", scrolling("#tokenTable .virtual-flow"));
        measure("filtering them", typing("#search", "team 12"));
        measure(
                "sorting them",
                IntStream.range(0, 6).mapToObj(column -> () -> sort((TableView<?>) find("#tokenTable"), column)));
        visit("#expiryTab", "#stopped", "of 50,");
        measure("scrolling 50,000 bars", scrolling("#timeline Canvas"));
        measure(
                "zooming them",
                Stream.of(KeyCode.MINUS, KeyCode.PLUS)
                        .flatMap(code -> Stream.generate(() -> (Runnable) () -> find("#timeline")
                                        .fireEvent(new KeyEvent(
                                                KeyEvent.KEY_PRESSED, "", "", code, false, false, false, false)))
                                .limit(10)));
        measure("filtering them", typing("#expirySearch", "node-4999"));
    }

    private static void visit(String tab, String label, String text) {
        press(() -> ((ButtonBase) find(tab)).fire());
        awaitText(label, text);
        Cancellation.never().pause(Duration.ofSeconds(2));
    }

    private static void measure(String work, Stream<Runnable> inputs) {
        LONGEST.set(0);
        inputs.forEach(input -> {
            Platform.runLater(input);
            Cancellation.never().pause(BETWEEN_INPUTS);
        });
        Cancellation.never().pause(Duration.ofSeconds(2));
        System.out.println(work + "\t" + LONGEST.get() / 1_000_000);
    }

    /** Notches of the wheel, and then jumps of a few hundred rows. */
    private static Stream<Runnable> scrolling(String view) {
        return IntStream.range(0, 30)
                .map(i -> i < 20 ? -120 : -9000)
                .mapToObj(pixels -> () -> find(view)
                        .fireEvent(new ScrollEvent(
                                ScrollEvent.SCROLL,
                                400,
                                300,
                                400,
                                300,
                                false,
                                false,
                                false,
                                false,
                                false,
                                false,
                                0,
                                pixels,
                                0,
                                pixels,
                                ScrollEvent.HorizontalTextScrollUnits.NONE,
                                0,
                                ScrollEvent.VerticalTextScrollUnits.NONE,
                                0,
                                0,
                                null)));
    }

    /** Letter by letter, and back to nothing. */
    private static Stream<Runnable> typing(String field, String text) {
        return IntStream.rangeClosed(1 - text.length(), text.length())
                .mapToObj(i -> () -> ((TextField) find(field)).setText(text.substring(0, text.length() - Math.abs(i))));
    }

    private static <T> void sort(TableView<T> table, int column) {
        table.getSortOrder().setAll(List.of(table.getColumns().get(column)));
    }

    private static void press(Runnable input) {
        onFx(() -> {
            input.run();
            return true;
        });
    }

    private static void awaitText(String label, String text) {
        await(
                label + " saying " + text,
                () -> find(label) instanceof Label found && found.getText().contains(text));
    }

    private static void await(String what, Supplier<Boolean> condition) {
        if (!Cancellation.never().waitUntil(Duration.ofMinutes(30), () -> {
            try {
                return onFx(condition);
            } catch (IllegalStateException notStartedYet) {
                return false;
            }
        })) {
            throw new IllegalStateException(what + " never came");
        }
    }

    private static Node find(String selector) {
        return Window.getWindows().isEmpty()
                ? null
                : Window.getWindows().get(0).getScene().lookup(selector);
    }

    private static <T> T onFx(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, Platform::runLater).join();
    }
}
