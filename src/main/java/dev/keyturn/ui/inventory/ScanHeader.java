package dev.keyturn.ui.inventory;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.Durations;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.export.ExportFormat;
import dev.keyturn.cert.inventory.scan.ScanContext;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.PageView;
import dev.keyturn.ui.session.ViewContext;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Heads a view of the inventory with how old the scan is, its progress, and the ways to add, export and scan. */
public final class ScanHeader extends VBox {
    private final ViewContext desk;
    private final InventoryModel model;
    private final Label status = Views.paragraph("", "muted");

    /** {@code shown} is what an export holds. */
    public ScanHeader(ViewContext desk, InventoryModel model, Page page, Supplier<Inventory> shown) {
        super(10);
        this.desk = desk;
        this.model = model;
        Node spinner = Views.spinner();
        Button export =
                button("export", Feather.DOWNLOAD, () -> ExportDialog.open(desk, shown.get(), ExportFormat.HTML));
        Button scan = button("rescan", Feather.REFRESH_CW, () -> {
            if (model.scanning().get()) {
                model.cancel();
            } else {
                model.scan();
            }
        });
        Button watch = button("watch", Feather.PLUS, () -> WatchController.open(desk, List.of()));

        Notice failure = new Notice();
        getChildren().addAll(PageView.headerWith(page, status, spinner, watch, export, scan), failure);

        model.failure.subscribe(reason -> reason.ifPresentOrElse(failure::show, failure::clear));
        model.scanning().subscribe(running -> {
            Views.show(spinner, running);
            scan.setText(Texts.get(running ? "inventory.stop" : "inventory.rescan"));
            ((FontIcon) scan.getGraphic()).setIconCode(running ? Feather.X : Feather.REFRESH_CW);
        });
        Runnable update = () -> {
            export.setDisable(model.chosen.get().items().isEmpty());
            scan.setDisable(!model.hasSources());
            status.setText(status());
        };
        Views.onChange(update, model.chosen, model.progress, model.scanning(), desk.session().minute);
        update.run();
    }

    /** Lets files be dropped anywhere on the view, to be watched. */
    public static void acceptDrops(ViewContext desk, Node view) {
        view.setOnDragOver(WatchController::acceptFiles);
        view.setOnDragDropped(drop -> {
            WatchController.open(
                    desk,
                    drop.getDragboard().getFiles().stream().map(File::getPath).toList());
            drop.setDropCompleted(true);
        });
    }

    /** Says why there is nothing to show. */
    public static void explainEmpty(ViewContext desk, InventoryModel model, Placeholder state) {
        if (!model.chosen.get().items().isEmpty()) {
            explainNoMatch(state);
        } else if (model.busy().get() && model.hasSources()) {
            state.loading(Texts.get("inventory.loading"));
        } else if (model.hasSources()) {
            state.empty(Feather.HELP_CIRCLE, "inventory.nothing");
            state.tint(Tone.WARNING);
        } else {
            Button watch = Views.button(
                    Texts.get("inventory.none.action"), () -> WatchController.open(desk, List.of()), Styles.ACCENT);
            state.empty(Feather.SHIELD, "inventory.none", watch);
        }
    }

    public static void explainNoMatch(Placeholder state) {
        state.empty(Feather.SEARCH, "inventory.nomatch");
    }

    private String status() {
        String age = model.chosen
                .get()
                .time()
                .map(time -> Duration.between(time, desk.session().now()))
                .map(old -> old.toMinutes() < 1
                        ? Texts.get("inventory.fresh")
                        : Texts.get("inventory.age", Durations.roughly(old)))
                .orElse(Texts.get("inventory.never"));
        ScanContext.Progress progress = model.progress.get();
        String step = progress.total() == 0
                ? Texts.get("inventory.loading")
                : Texts.get("inventory.progress", progress.done(), progress.total());
        return model.scanning().get() ? age + " " + step : age;
    }

    private static Button button(String id, Ikon icon, Runnable action) {
        return Views.withId(id, Views.withIcon(icon, Views.button(Texts.get("inventory." + id), action)));
    }
}
