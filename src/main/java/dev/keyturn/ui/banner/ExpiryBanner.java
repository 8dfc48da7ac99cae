package dev.keyturn.ui.banner;

import atlantafx.base.theme.Styles;
import dev.keyturn.app.certificates.DueExpiry;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.inventory.InventoryModel;
import dev.keyturn.ui.inventory.ItemTexts;
import dev.keyturn.ui.session.ViewContext;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javafx.scene.control.Button;
import org.kordamp.ikonli.feather.Feather;

/** Tells of what is about to expire, or has expired. Once dismissed, it comes back only for something new or more urgent. */
public final class ExpiryBanner extends Banner {
    private final ViewContext desk;
    private final Button details;
    private final Button dismiss = dismissal("expiring.dismiss", this::dismiss);
    private final BackgroundTask sifting = new BackgroundTask();
    private final Set<DueExpiry> dismissed = new HashSet<>();
    private Map<DueExpiry, InventoryItem> due = Map.of();
    private boolean inSight;
    private boolean crowded;
    private List<Sighting> told = List.of();

    public ExpiryBanner(ViewContext desk, InventoryModel model) {
        this.desk = desk;
        setId("expiry-notice");
        details = Views.button(Texts.get("expiring.show"), this::showDetails, Styles.SMALL);
        model.inventory.subscribe(inventory -> sifting.start(
                () -> DueExpiry.in(inventory),
                found -> {
                    due = found;
                    draw();
                },
                desk.dialogs()::report));
    }

    /** The banner hides where the view tells the same. Beside an unfinished rotation, only what is critical gets room. */
    public void update(boolean toldByView, boolean besideRotation) {
        crowded = besideRotation;
        inSight = toldByView;
        draw();
    }

    private void draw() {
        Optional<Map.Entry<DueExpiry, InventoryItem>> first = due.entrySet().stream()
                .filter(each -> !dismissed.contains(each.getKey()))
                .filter(each -> !crowded || each.getKey().severity() == Finding.Severity.CRITICAL)
                .findFirst();
        if (first.isEmpty() || inSight) {
            hide();
            return;
        }
        DueExpiry soonest = first.get().getKey();
        InventoryItem item = first.get().getValue();
        told = item.sightings();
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
    /** The view follows the chosen cluster, so that becomes the one of what is due. */
    private void showDetails() {
        desk.session().preferredOf(told.stream().map(Sighting::cluster)).ifPresent(desk.session()::choose);
        desk.navigation().showExpiry(ItemFilter.Sort.FINDINGS);
    }

    private void dismiss() {
        dismissed.addAll(due.keySet());
        draw();
    }
}
