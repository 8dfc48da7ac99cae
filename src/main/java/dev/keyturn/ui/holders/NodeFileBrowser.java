package dev.keyturn.ui.holders;

import atlantafx.base.theme.Styles;
import dev.keyturn.app.clusters.HostSettings;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Keyboard;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;

/** Lets the administrator pick a file by browsing a node's folders. No file is read. */
final class NodeFileBrowser extends VBox {
    private static final String UP = "../";

    private final Function<String, List<String>> listing;
    private final BackgroundTask loading = new BackgroundTask();
    private final Label place = Views.paragraph("", "mono", "strong");
    private final ListView<String> names = Views.list("browser.files", this::row, "selectable");
    private final Notice trouble = new Notice();
    private String folder = "/";

    private NodeFileBrowser(Function<String, List<String>> listing) {
        super(10);
        this.listing = listing;

        names.setPlaceholder(Views.label(Texts.get("working"), "muted"));
        names.setPrefHeight(340);

        getChildren().addAll(place, names, trouble);
        setPrefWidth(560);
    }

    /** Browses the first node that one of the patterns matches. */
    static void open(ViewContext desk, List<NodePattern> nodes, String start, Consumer<String> picked) {
        HostSettings hosts = desk.workspace().hosts();
        String cluster = desk.cluster();
        desk.inBackground(
                () -> hosts.machines(cluster).entrySet().stream()
                        .filter(each -> nodes.stream()
                                .anyMatch(pattern ->
                                        pattern.matches(each.getValue().id())))
                        .map(Map.Entry::getKey)
                        .findFirst()
                        .orElseThrow(() -> new BadInputException(Texts.get("host.nomatch"), "")),
                node -> new NodeFileBrowser(folder -> hosts.browse(cluster, node, folder))
                        .show(desk, node, start, picked));
    }

    private void show(ViewContext desk, String node, String start, Consumer<String> picked) {
        ObservableValue<String> selected = names.getSelectionModel().selectedItemProperty();
        ObservableValue<Boolean> noFile =
                selected.map(name -> name.endsWith("/")).orElse(true);
        String title = Texts.get("browser.title", Texts.heading(node));
        desk.dialogs().ask(title, this, Texts.get("picker.action"), Styles.ACCENT, noFile, dialog -> {
            dialog.close();
            picked.accept(folder + selected.getValue());
        });
        Keyboard.onKey(names, KeyCode.ENTER, selected, this::follow);
        names.requestFocus();
        enter(start.startsWith("/") ? start.substring(0, start.lastIndexOf('/') + 1) : "/etc/");
    }

    private void follow(String name) {
        if (name.endsWith("/")) {
            enter(name.equals(UP) ? folder.replaceFirst("[^/]+/$", "") : folder + name);
        }
    }

    private void enter(String next) {
        loading.start(() -> listing.apply(next), found -> fill(next, found), failure -> {
            fill(next, List.of());
            trouble.show(failure);
        });
    }

    private void fill(String next, List<String> found) {
        trouble.clear();
        folder = next;
        place.setText(PlainText.line(next));
        names.getItems()
                .setAll(Stream.concat(next.equals("/") ? Stream.empty() : Stream.of(UP), found.stream())
                        .toList());
        names.setPlaceholder(Views.label(Texts.get("pane.none"), "muted"));
        names.getSelectionModel().selectFirst();
        names.scrollTo(0);
    }

    private Region row(String name) {
        Label label = new Label(name.equals(UP) ? Texts.get("browser.up") : PlainText.line(name));
        label.setOnMouseClicked(click -> follow(name));
        Ikon icon = name.equals(UP) ? Feather.CORNER_LEFT_UP : name.endsWith("/") ? Feather.FOLDER : Feather.FILE_TEXT;
        return Views.spoken(label.getText(), Views.entry(icon, 8, label));
    }
}
