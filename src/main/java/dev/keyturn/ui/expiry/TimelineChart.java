package dev.keyturn.ui.expiry;

import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.view.TimeSpan;
import dev.keyturn.cert.inventory.view.Timeline;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.inventory.ItemTexts;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.geometry.Orientation;
import javafx.scene.Cursor;
import javafx.scene.canvas.Canvas;
import javafx.scene.control.ScrollBar;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseButton;
import javafx.scene.input.MouseEvent;
import javafx.scene.input.ScrollEvent;
import javafx.scene.layout.Region;

/** Lets the mouse and the keyboard scroll, pan and zoom the timeline, drag its marker and open a bar. */
final class TimelineChart extends Region {
    private static final double GRIP = 6;
    private static final double STEP = 1.25;

    final ObjectProperty<TimeSpan> span;
    final ObjectProperty<Instant> marker;

    private final Supplier<Instant> clock;
    private final Consumer<InventoryItem> open;
    private final Consumer<Timeline.Row> unfold;
    private final Canvas canvas = new Canvas();
    private final ScrollBar scroll = new ScrollBar();
    private final Tooltip tip = new Tooltip();
    private final TimelinePainter painter = new TimelinePainter(canvas, this::repaint);
    private List<Timeline.Row> rows = List.of();
    private String ungrouped = "";
    private int highlighted = -1;
    private boolean draggingMarker;
    private double lastX;

    TimelineChart(
            Supplier<Instant> clock,
            TimeSpan first,
            Instant marked,
            Consumer<InventoryItem> open,
            Consumer<Timeline.Row> unfold) {
        this.unfold = unfold;
        this.clock = clock;
        this.open = open;
        this.span = new SimpleObjectProperty<>(first);
        this.marker = new SimpleObjectProperty<>(marked);
        setId("timeline");
        getStyleClass().add("timeline");
        setFocusTraversable(true);
        setAccessibleText(Texts.get("timeline.name"));
        scroll.setOrientation(Orientation.VERTICAL);
        scroll.setUnitIncrement(TimelinePainter.ROW);
        getChildren().addAll(painter.swatches());
        getChildren().addAll(canvas, scroll);
        Views.onChange(this::repaint, span, marker, scroll.valueProperty());

        tip.setShowDelay(javafx.util.Duration.millis(350));
        tip.setShowDuration(javafx.util.Duration.INDEFINITE);
        tip.setWrapText(true);
        tip.setMaxWidth(460);
        canvas.setOnMouseMoved(this::hover);
        canvas.setOnMouseExited(event -> highlight(-1));
        canvas.setOnMousePressed(this::press);
        canvas.setOnMouseDragged(this::drag);
        canvas.setOnMouseClicked(click -> {
            if (click.isStillSincePress() && !draggingMarker && click.getButton() == MouseButton.PRIMARY) {
                openRow(rowAt(click.getY()));
            }
        });
        canvas.setOnScroll(this::wheel);
        canvas.setOnZoom(pinch -> zoom(1 / pinch.getZoomFactor(), painter.shareAt(pinch.getX())));
        setOnKeyPressed(this::key);
    }

    void show(Timeline timeline, String nameOfNoGroup) {
        rows = timeline.rows();
        ungrouped = nameOfNoGroup;
        highlight(-1);
        repaint();
    }

    /** Returns the one under the mouse, or that the arrow keys have reached. */
    Optional<InventoryItem> highlighted() {
        return itemAt(highlighted);
    }

    /** Zooms around today if that is in sight, and otherwise around the middle. */
    void zoom(double factor) {
        double today = span.get().share(clock.get());
        zoom(factor, today >= 0 && today <= 1 ? today : 0.5);
    }

    /** Repaints at the next pulse, however often it is asked for. */
    void repaint() {
        requestLayout();
    }

    @Override
    protected void layoutChildren() {
        double bar = scroll.prefWidth(-1);
        double sight = Math.max(1, getHeight() - 6 - TimelinePainter.AXIS);
        double beyond = Math.max(0, rows.size() * TimelinePainter.ROW - sight);
        canvas.setWidth(Math.max(0, getWidth() - 6 - (beyond > 0 ? bar : 0)));
        canvas.setHeight(Math.max(0, getHeight() - 6));
        canvas.relocate(3, 3);
        scroll.resizeRelocate(getWidth() - bar - 3, TimelinePainter.AXIS + 3, bar, sight);
        scroll.setVisible(beyond > 0);
        scroll.setMax(beyond);
        scroll.setVisibleAmount(beyond * sight / (beyond + sight));
        scroll.setBlockIncrement(sight);
        scroll.setValue(Math.min(beyond, scroll.getValue()));
        painter.paint(new TimelinePainter.Frame(
                rows, span.get(), scroll.getValue(), highlighted, clock.get(), marker.get(), ungrouped));
    }

    @Override
    protected double computePrefWidth(double height) {
        return 0;
    }

    @Override
    protected double computePrefHeight(double width) {
        return 0;
    }

    private void hover(MouseEvent mouse) {
        canvas.setCursor(
                isOnMarker(mouse)
                        ? Cursor.H_RESIZE
                        : itemAt(rowAt(mouse.getY())).isPresent() ? Cursor.HAND : Cursor.DEFAULT);
        highlight(rowAt(mouse.getY()));
    }

    private void highlight(int index) {
        if (index != highlighted) {
            highlighted = index;
            Tooltip.uninstall(canvas, tip);
            tip.hide();
            itemAt(index).ifPresent(item -> {
                Timeline.Row row = rows.get(index);
                String folded = row.isFolded() ? Texts.get("timeline.folded.tip", row.count()) + "\n" : "";
                tip.setText(folded + ItemTexts.summary(item, clock.get()));
                Tooltip.install(canvas, tip);
            });
            repaint();
        }
    }

    private void press(MouseEvent mouse) {
        requestFocus();
        draggingMarker = isOnMarker(mouse);
        lastX = mouse.getX();
    }

    private void drag(MouseEvent mouse) {
        if (draggingMarker) {
            marker.set(span.get().at(Math.max(0, Math.min(1, painter.shareAt(mouse.getX())))));
        } else {
            span.set(span.get().moved(painter.shareAt(lastX) - painter.shareAt(mouse.getX())));
        }
        lastX = mouse.getX();
    }

    private void wheel(ScrollEvent wheel) {
        wheel.consume();
        if (wheel.isShortcutDown()) {
            zoom(Math.pow(STEP, -wheel.getDeltaY() / 40), painter.shareAt(wheel.getX()));
        } else {
            highlight(-1);
            span.set(span.get().moved(painter.shareAt(0) - painter.shareAt(wheel.getDeltaX())));
            scrollTo(scroll.getValue() - 2 * wheel.getDeltaY());
        }
    }

    private void key(KeyEvent key) {
        switch (key.getCode()) {
            case UP -> step(-1);
            case DOWN -> step(1);
            case PAGE_UP -> scrollTo(scroll.getValue() - scroll.getBlockIncrement());
            case PAGE_DOWN -> scrollTo(scroll.getValue() + scroll.getBlockIncrement());
            case HOME -> scrollTo(0);
            case END -> scrollTo(scroll.getMax());
            case LEFT, RIGHT -> {
                int sign = key.getCode() == KeyCode.LEFT ? -1 : 1;
                if (key.isShiftDown()) {
                    marker.set(span.get().at(span.get().share(marker.get()) + sign * 0.02));
                } else {
                    span.set(span.get().moved(sign * 0.1));
                }
            }
            case PLUS, ADD, EQUALS -> zoom(1 / STEP);
            case MINUS, SUBTRACT -> zoom(STEP);
            case ENTER -> openRow(highlighted);
            default -> {
                return;
            }
        }
        key.consume();
    }
    /** A bar that stands for several unfolds into them. */
    private void openRow(int index) {
        itemAt(index).ifPresent(item -> {
            if (rows.get(index).isFolded()) {
                unfold.accept(rows.get(index));
            } else {
                open.accept(item);
            }
        });
    }

    private void step(int by) {
        int next = highlighted < 0 ? (int) (scroll.getValue() / TimelinePainter.ROW) : highlighted + by;
        highlight(Math.max(0, Math.min(rows.size() - 1, next)));
        double top = highlighted * TimelinePainter.ROW;
        scrollTo(Math.max(top + TimelinePainter.ROW - scroll.getBlockIncrement(), Math.min(top, scroll.getValue())));
    }

    private void zoom(double factor, double share) {
        span.set(span.get().zoomed(factor, Math.max(0, Math.min(1, share))));
    }

    private void scrollTo(double value) {
        scroll.setValue(Math.max(0, Math.min(scroll.getMax(), value)));
    }

    /** The whole axis is the marker's handle, so that it can be fetched from out of sight. */
    private boolean isOnMarker(MouseEvent mouse) {
        return mouse.getX() >= TimelinePainter.NAMES
                && (mouse.getY() < TimelinePainter.AXIS
                        || Math.abs(mouse.getX() - painter.xOf(span.get(), marker.get())) <= GRIP);
    }

    private int rowAt(double y) {
        return y < TimelinePainter.AXIS
                ? -1
                : (int) ((y - TimelinePainter.AXIS + scroll.getValue()) / TimelinePainter.ROW);
    }

    private Optional<InventoryItem> itemAt(int index) {
        return index < 0 || index >= rows.size()
                ? Optional.empty()
                : Optional.ofNullable(rows.get(index).item());
    }
}
