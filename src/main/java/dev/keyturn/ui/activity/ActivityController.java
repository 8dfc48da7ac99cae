package dev.keyturn.ui.activity;

import static java.util.stream.Collectors.joining;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.PlainText;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.ViewContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.MenuItem;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Shows what this workstation did, and when. */
public final class ActivityController extends VBox {
    private final ViewContext desk;

    @FXML
    private TextField activitySearch;

    @FXML
    private ListView<Activity.Entry> entries;

    @FXML
    private Placeholder state;

    public ActivityController(ViewContext desk) {
        this.desk = desk;
        Views.loadInto(this, "activity.fxml");
        Views.rows(entries, ActivityController::row);
        RowMenu.attach(entries, entries.getSelectionModel(), entry -> List.of(menu(entry)));
        activitySearch.textProperty().subscribe((before, now) -> refill());
        desk.session().activity.subscribe(all -> refill());
        desk.session().cluster.subscribe((before, now) -> refill());
    }

    public void showOnly(String words) {
        activitySearch.setText(words);
    }

    private List<MenuItem> menu(Activity.Entry entry) {
        List<MenuItem> items = new ArrayList<>();
        for (FollowedProcedure each : desk.session().procedures.get()) {
            if (each.id().equals(entry.rotation())) {
                items.add(RowMenu.item(
                        Texts.get("activity.rotation"),
                        () -> desk.navigation().showRotation(each.cluster(), each.id())));
            }
        }
        items.add(RowMenu.copy("entry", PlainText.time(entry.time()) + " " + entry.message()));
        return items;
    }

    private void refill() {
        String query = activitySearch.getText().strip().toLowerCase(Locale.ROOT);
        entries.getItems()
                .setAll(desk.session().activity.get().stream()
                        .filter(entry -> !isOfAnotherCluster(entry))
                        .filter(entry -> query.isEmpty()
                                || (entry.message() + " " + origin(entry))
                                        .toLowerCase(Locale.ROOT)
                                        .contains(query))
                        .toList());
        String key = query.isEmpty() ? "activity.none" : "activity.nomatch";
        state.empty(query.isEmpty() ? Feather.LIST : Feather.SEARCH, Texts.get(key), Texts.get(key + ".text"));
    }
    /** The entries of a cluster that has been removed are shown with every other. */
    private boolean isOfAnotherCluster(Activity.Entry entry) {
        return entry.cluster() != null
                && !entry.cluster().equals(desk.session().cluster.get())
                && desk.session().clusterNames().contains(entry.cluster());
    }

    private static String origin(Activity.Entry entry) {
        return Stream.of(entry.cluster(), entry.rotation())
                .filter(Objects::nonNull)
                .collect(joining(" \u00b7 "));
    }

    private static Region row(Activity.Entry entry) {
        Label time = Views.label(PlainText.time(entry.time()), "mono", "muted");
        Label origin = Views.label(origin(entry), "muted");
        Stream.of(time, origin).forEach(Views::unshrinkable);
        Label message = Views.growing(Views.paragraph(PlainText.line(entry.message()), "entry"));
        message.setGraphic(new FontIcon(icon(entry.action())));
        message.setGraphicTextGap(10);
        HBox row = Views.row(16, time, message, origin);
        row.setAccessibleText(time.getText() + ": " + message.getText());
        return row;
    }

    private static Ikon icon(String action) {
        return switch (action) {
            case "rotation-started", "rotation-resumed" -> Feather.PLAY;
            case "rotation-paused" -> Feather.PAUSE;
            case "rotation-done", "repair-done" -> Feather.CHECK;
            case "rollback-started", "rotation-rolled-back", "token-restored" -> Feather.ROTATE_CCW;
            case "token-created" -> Feather.PLUS;
            case "token-removed", "rotation-forgotten" -> Feather.TRASH_2;
            case "secret-revealed" -> Feather.EYE;
            case "repair-started" -> Feather.TOOL;
            case "repair-failed" -> Feather.ALERT_TRIANGLE;
            case "host-added", "host-removed" -> Feather.TERMINAL;
            case "watch-added", "watch-removed" -> Feather.FILE_TEXT;
            default -> action.startsWith("cluster") ? Feather.SERVER : Feather.LOCK;
        };
    }
}
