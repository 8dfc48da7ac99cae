package dev.keyturn.bench;

import dev.keyturn.Main;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.control.Toggle;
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
                work();
                Runtime.getRuntime().halt(0);
            } catch (RuntimeException e) {
                System.err.println(e);
                Runtime.getRuntime().halt(1);
            }
        });
        Main.main(new String[0]);
    }

    private static void work() {
        awaitText("#count-warnings", "50,");
        Threads.start("probe", () -> {
            while (true) {
                long asked = System.nanoTime();
                LONGEST.accumulateAndGet(onFx(System::nanoTime) - asked, Math::max);
                Cancellation.never().pause(Duration.ofMillis(2));
            }
        });
        visit("#tokensTab", "#count", "10,000");
        measure("idle", Stream.of(() -> {}));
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
        onFx(() -> {
            ((Toggle) find(tab)).setSelected(true);
            return true;
        });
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

    private static void awaitText(String label, String text) {
        if (!Cancellation.never().waitUntil(Duration.ofMinutes(2), () -> {
            try {
                return onFx(() ->
                        find(label) instanceof Label found && found.getText().contains(text));
            } catch (IllegalStateException notStartedYet) {
                return false;
            }
        })) {
            throw new IllegalStateException(label + " never said " + text);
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
