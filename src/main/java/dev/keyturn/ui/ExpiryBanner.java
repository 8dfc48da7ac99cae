package dev.keyturn.ui;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.inventory.Finding;
import dev.keyturn.inventory.Inventory;
import dev.keyturn.inventory.Item;
import dev.keyturn.inventory.ItemFilter;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Job;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.inventory.InventoryModel;
import dev.keyturn.ui.inventory.ItemTexts;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javafx.scene.control.Button;
import org.kordamp.ikonli.feather.Feather;

/** Tells of what is about to expire, or has expired. Once dismissed, it comes back only for something new or more urgent. */
final class ExpiryBanner extends Banner {
    private final Desk desk;
    private final Button details;
    private final Button dismiss = dismissal("expiring.dismiss", this::dismiss);
    private final Job sifting = new Job();
    private final Set<Due> dismissed = new HashSet<>();
    private Map<Due, Item> due = Map.of();
    private boolean inSight;
    private boolean crowded;

    private record Due(String id, Finding.Code code, Finding.Severity severity) {}

    ExpiryBanner(Desk desk, InventoryModel model) {
        this.desk = desk;
        setId("expiry-notice");
        details = Views.button(
                Texts.get("expiring.show"), () -> desk.navigation().showExpiry(ItemFilter.Sort.FINDINGS), Styles.SMALL);
        model.inventory.subscribe(inventory -> sifting.start(
                () -> dueIn(inventory),
                found -> {
                    due = found;
                    draw();
                },
                desk.dialogs()::report));
    }

    /** The banner hides where the view tells the same. Beside an unfinished rotation, only what is critical gets room. */
    void update(boolean toldByView, boolean besideRotation) {
        crowded = besideRotation;
        inSight = toldByView;
        draw();
    }

    /** Returns what is due, with the soonest first. */
    private static Map<Due, Item> dueIn(Inventory inventory) {
        Map<Due, Item> found = new LinkedHashMap<>();
        inventory
                .items()
                .forEach(item -> item.findings().stream()
                        .filter(finding -> finding.code() == Finding.Code.EXPIRING
                                ? finding.severity() != Finding.Severity.INFO
                                : finding.code() == Finding.Code.EXPIRED
                                        && finding.severity() == Finding.Severity.CRITICAL)
                        .forEach(finding -> found.put(new Due(item.id(), finding.code(), finding.severity()), item)));
        return found;
    }

    private void draw() {
        Optional<Map.Entry<Due, Item>> first = due.entrySet().stream()
                .filter(each -> !dismissed.contains(each.getKey()))
                .filter(each -> !crowded || each.getKey().severity() == Finding.Severity.CRITICAL)
                .findFirst();
        if (first.isEmpty() || inSight) {
            hide();
            return;
        }
        Due soonest = first.get().getKey();
        Item item = first.get().getValue();
        String left = ItemTexts.left(item.end(), desk.session().now());
        String name = Texts.get(
                item.owners().size() == 1 && ItemTexts.where(item).length() <= 40 ? "expiring.at" : "expiring.name",
                PlainText.shorten(ItemTexts.name(item), 36),
                ItemTexts.where(item));
        String key = soonest.code() == Finding.Code.EXPIRED ? "expired" : "expiring";
        String message = due.size() == 1
                ? Texts.get(key + ".one", name, left)
                : Texts.get(key + ".several", name, left, due.size() - 1);
        show(ItemTexts.tone(soonest.severity()), Feather.CLOCK, message, details, dismiss);
    }

    private void dismiss() {
        dismissed.addAll(due.keySet());
        draw();
    }
}
