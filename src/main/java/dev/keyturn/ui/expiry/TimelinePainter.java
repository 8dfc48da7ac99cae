package dev.keyturn.ui.expiry;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.inventory.view.TimeSpan;
import dev.keyturn.cert.inventory.view.Timeline;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.inventory.ItemTexts;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javafx.geometry.VPos;
import javafx.scene.Node;
import javafx.scene.canvas.Canvas;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.paint.Paint;
import javafx.scene.shape.Rectangle;
import javafx.scene.text.Font;
import javafx.scene.text.FontWeight;
import javafx.scene.text.Text;

/** Draws the rows that are in sight, so that its cost does not depend on how many there are. */
final class TimelinePainter {
    static final double NAMES = 270;
    static final double AXIS = 50;
    static final double ROW = 26;
    private static final double BAR = 12;
    private static final DateTimeFormatter DAY =
            DateTimeFormatter.ofPattern("yyyy-MM-dd").withZone(ZoneId.systemDefault());
    private static final DateTimeFormatter MINUTE =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm").withZone(ZoneId.systemDefault());

    /** A canvas has no styles, so each colour is read from an unseen shape that has. */
    private enum Ink {
        PAPER,
        BAND,
        GRID,
        TEXT,
        MUTED,
        FINE,
        AUTOMATIC,
        WARNING,
        DANGER,
        CHOSEN,
        ON_FILL
    }

    /** All that a picture depends on. */
    record Frame(
            List<Timeline.Row> rows,
            TimeSpan span,
            double scrolled,
            int highlighted,
            Instant now,
            Instant marker,
            String ungrouped) {}

    private final Canvas canvas;
    private final GraphicsContext pen;
    private final Map<Ink, Rectangle> swatches = new EnumMap<>(Ink.class);
    private final Font plain = Font.font(12);
    private final Font bold = Font.font(plain.getFamily(), FontWeight.BOLD, 12);
    private final Font small = Font.font(11);
    private final Text ruler = new Text();

    TimelinePainter(Canvas canvas, Runnable restyled) {
        this.canvas = canvas;
        this.pen = canvas.getGraphicsContext2D();
        for (Ink ink : Ink.values()) {
            Rectangle swatch = new Rectangle();
            swatch.getStyleClass().add("ink-" + ink.name().toLowerCase(Locale.ROOT));
            swatch.fillProperty().subscribe((before, now) -> restyled.run());
            swatches.put(ink, swatch);
        }
    }

    /** Returns the shapes that give the colours. They get their styles only if they are in the scene. */
    Collection<? extends Node> swatches() {
        return swatches.values();
    }

    double shareAt(double x) {
        return (x - NAMES) / Math.max(1, canvas.getWidth() - NAMES);
    }

    /** Returns the position, held to just outside the picture, since a canvas draws far coordinates slowly and badly. */
    double xOf(TimeSpan span, Instant time) {
        return Math.max(
                NAMES - 20, Math.min(canvas.getWidth() + 20, NAMES + span.share(time) * (canvas.getWidth() - NAMES)));
    }

    void paint(Frame frame) {
        double width = canvas.getWidth();
        double height = canvas.getHeight();
        fill(Ink.PAPER, 0, 0, width, height);
        pen.setTextBaseline(VPos.CENTER);
        List<TimeSpan.Tick> ticks = frame.span.ticks((int) ((width - NAMES) / 75), ZoneId.systemDefault());
        ticks.forEach(tick -> fill(Ink.GRID, Math.floor(xOf(frame.span, tick.time())), AXIS, 1, height));
        for (int index = (int) (frame.scrolled / ROW);
                index < frame.rows.size() && AXIS + index * ROW - frame.scrolled < height;
                index++) {
            row(frame, index, Math.floor(AXIS + index * ROW - frame.scrolled));
        }
        fill(Ink.BAND, 0, 0, width, AXIS);
        fill(Ink.GRID, 0, AXIS - 1, width, 1);
        fill(Ink.GRID, NAMES - 1, 0, 1, height);
        for (TimeSpan.Tick tick : ticks) {
            if (xOf(frame.span, tick.time()) + 4 + widthOf(tick.label(), small) <= width) {
                text(Ink.MUTED, small, tick.label(), xOf(frame.span, tick.time()) + 4, AXIS - 12);
            }
            fill(Ink.GRID, Math.floor(xOf(frame.span, tick.time())), AXIS - 18, 1, 18);
        }
        legend();
        flag(frame, frame.now, Ink.MUTED, Texts.get("timeline.today"), true);
        String date = (frame.span.length().toDays() < 10 ? MINUTE : DAY).format(frame.marker);
        flag(frame, frame.marker, Ink.DANGER, "\u2039 " + date + " \u203a", false);
    }

    private void row(Frame frame, int index, double top) {
        Timeline.Row row = frame.rows.get(index);
        InventoryItem item = row.item();
        double middle = top + ROW / 2;
        if (item == null) {
            fill(Ink.BAND, 0, top, canvas.getWidth(), ROW);
            String count = "  (%,d)".formatted(row.count());
            String group = row.group().isEmpty() ? frame.ungrouped : PlainText.line(row.group());
            text(Ink.TEXT, bold, fitted(group, bold, NAMES - 24 - widthOf(count, bold)) + count, 12, middle);
            return;
        }
        boolean highlighted = index == frame.highlighted;
        if (highlighted) {
            fill(Ink.CHOSEN, NAMES, top, canvas.getWidth(), ROW);
        }
        bar(frame, item, middle);
        fill(Ink.PAPER, 0, top, NAMES, ROW);
        if (highlighted) {
            fill(Ink.CHOSEN, 0, top, NAMES, ROW);
        }
        boolean stopped = item.stopsBy(frame.marker);
        if (stopped) {
            text(Ink.DANGER, bold, "\u00d7", 10, middle);
        }
        String name = fitted(
                row.isFolded() ? Texts.get("timeline.folded", row.count()) : ItemTexts.name(item), plain, NAMES - 32);
        text(stopped ? Ink.DANGER : Ink.TEXT, plain, name, 24, middle);
        double used = 24 + widthOf(name, plain) + 8;
        List<String> nodes = item.sightings().stream()
                .map(Sighting::node)
                .filter(node -> !node.isEmpty())
                .distinct()
                .limit(2)
                .toList();
        String note = ItemTexts.signer(item)
                .orElse(nodes.size() == 1 && !item.name().contains(nodes.get(0)) ? PlainText.line(nodes.get(0)) : "");
        if (used < NAMES - 50 && !row.isFolded()) {
            text(Ink.MUTED, small, fitted(note, small, NAMES - 8 - used), used, middle);
        }
    }

    private void bar(Frame frame, InventoryItem item, double middle) {
        Ink ink = item.has(Finding.Severity.CRITICAL)
                ? Ink.DANGER
                : item.has(Finding.Severity.WARNING)
                        ? Ink.WARNING
                        : item.kind() == InventoryItem.Kind.AUTOMATIC ? Ink.AUTOMATIC : Ink.FINE;
        double top = middle - BAR / 2;
        double end = xOf(frame.span, item.end());
        double start = Math.min(end - 3, item.notBefore() == null ? NAMES - 20 : xOf(frame.span, item.notBefore()));
        double written = xOf(frame.span, item.notAfter());
        pen.setFill(paintOf(ink));
        pen.setGlobalAlpha(item.notBefore() == null ? 0.55 : 1);
        pen.fillRoundRect(start, top, end - start, BAR, 4, 4);
        pen.setGlobalAlpha(1);
        if (written > end) {
            hatch(ink, end, top, written - end);
        }
        String left = Texts.get(
                item.limit().isPresent() ? "timeline.limited" : "timeline.ends", ItemTexts.left(item.end(), frame.now));
        double room = widthOf(left, small) + 8;
        if (written + room < canvas.getWidth()) {
            text(Ink.MUTED, small, left, Math.max(NAMES, written) + 6, middle);
        } else if (Math.min(end, canvas.getWidth()) - room > Math.max(start, NAMES)) {
            text(Ink.ON_FILL, small, left, Math.min(end, canvas.getWidth()) - room + 2, middle - 0.5);
        }
    }

    private void hatch(Ink ink, double x, double top, double width) {
        pen.setStroke(paintOf(ink));
        pen.strokeRect(x + 0.5, top + 0.5, width - 1, BAR - 1);
        // Each stroke is cut to the box by arithmetic, because a clip makes a canvas slow.
        for (double foot = x - BAR; foot < x + width; foot += 6) {
            double from = Math.max(0, x - foot);
            double to = Math.min(BAR, x + width - foot);
            pen.strokeLine(foot + from, top + BAR - from, foot + to, top + BAR - to);
        }
    }

    private void legend() {
        hatch(Ink.MUTED, 12, 9, 22);
        text(Ink.MUTED, small, Texts.get("timeline.hatched"), 42, 15);
        text(Ink.DANGER, bold, "\u00d7", 18, 35);
        text(Ink.MUTED, small, Texts.get("timeline.crossed"), 42, 35);
    }

    private void flag(Frame frame, Instant time, Ink ink, String label, boolean leftward) {
        double x = Math.floor(xOf(frame.span, time));
        if (x < NAMES || x > canvas.getWidth()) {
            return;
        }
        double width = widthOf(label, small) + 14;
        double left = Math.max(NAMES, Math.min(canvas.getWidth() - width, leftward ? x - width + 1 : x - 1));
        fill(ink, x - 1, 8, 2, canvas.getHeight());
        pen.fillRoundRect(left, 5, width, 19, 6, 6);
        text(Ink.ON_FILL, small, label, left + 7, 14);
    }

    private String fitted(String text, Font font, double room) {
        String cut = PlainText.shorten(text, 80);
        for (int length = cut.length(); length > 4 && widthOf(cut, font) > room; ) {
            length = Math.min(length - 1, (int) (length * room / widthOf(cut, font)) + 1);
            cut = PlainText.shorten(text, Math.max(4, length));
        }
        return cut;
    }

    private double widthOf(String text, Font font) {
        ruler.setFont(font);
        ruler.setText(text);
        return ruler.getLayoutBounds().getWidth();
    }

    private void text(Ink ink, Font font, String text, double x, double y) {
        pen.setFill(paintOf(ink));
        pen.setFont(font);
        pen.fillText(text, x, y);
    }

    private void fill(Ink ink, double x, double y, double width, double height) {
        pen.setFill(paintOf(ink));
        pen.fillRect(x, y, width, height);
    }

    private Paint paintOf(Ink ink) {
        return requireNonNull(swatches.get(ink)).getFill();
    }
}
