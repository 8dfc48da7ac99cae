package dev.keyturn.ui.inventory;

import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javafx.scene.control.Label;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;

/** Puts an item into the window's words. */
public final class ItemTexts {
    private ItemTexts() {}

    public static String name(InventoryItem item) {
        return PlainText.line(item.name());
    }

    /** Returns its name with the start of its fingerprint, since CAs often share a name. */
    public static String distinct(InventoryItem item) {
        return PlainText.shorten(name(item), 60)
                + (item.hasCertificate() ? " (" + item.id().substring(0, 8) + ")" : "");
    }

    /** A cross-signed copy has its root's name, so a CA's signer is what tells it apart. */
    public static Optional<String> signer(InventoryItem item) {
        return Optional.ofNullable(item.standing())
                .filter(standing -> item.kind() == InventoryItem.Kind.AUTHORITY && !item.isSelfIssued())
                .map(standing -> Texts.get("item.signer", PlainText.line(standing.issuerName())));
    }

    public static String where(InventoryItem item) {
        return PlainText.line(PlainText.few(item.owners()));
    }

    public static String left(Instant end, Instant now) {
        Duration left = Duration.between(now, end);
        return Texts.get(left.isNegative() ? "item.ago" : "item.in", Durations.roughly(left.abs()));
    }

    public static String kind(InventoryItem item) {
        return Texts.of("item.kind", item.kind())
                + signer(item).map(signer -> " " + signer).orElse("");
    }

    public static Ikon icon(InventoryItem item) {
        return switch (item.kind()) {
            case AUTHORITY -> Feather.SHIELD;
            case CERTIFICATE, REPORTED -> Feather.FILE_TEXT;
            case AUTOMATIC -> Feather.REFRESH_CW;
            case TOKEN -> Feather.KEY;
            case LICENCE -> Feather.AWARD;
        };
    }

    public static Tone tone(Finding.Severity severity) {
        return switch (severity) {
            case CRITICAL -> Tone.DANGER;
            case WARNING -> Tone.WARNING;
            case INFO -> Tone.INFO;
        };
    }

    /** Returns its worst finding, or that it has none. */
    public static Label badge(InventoryItem item) {
        return item.worst()
                .map(finding -> tone(finding.severity()).badge(Texts.of("finding", finding.code())))
                .orElseGet(() -> Tone.SUCCESS.badge(Texts.get("item.fine")));
    }

    /** Returns a few lines, for a tooltip or a screen reader. */
    public static String summary(InventoryItem item, Instant now) {
        List<String> lines = new ArrayList<>();
        lines.add(name(item));
        lines.add(kind(item) + ", " + where(item));
        lines.add(Texts.get("item.ends", PlainText.time(item.end()), left(item.end(), now)));
        item.limit()
                .ifPresent(link -> lines.add(
                        Texts.get("item.limited", PlainText.line(link.name()), PlainText.time(item.notAfter()))));
        item.worst().ifPresent(finding -> lines.add(Texts.sentence(finding.message())));
        return String.join("\n", lines);
    }
}
