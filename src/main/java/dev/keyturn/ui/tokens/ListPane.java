package dev.keyturn.ui.tokens;

import dev.keyturn.base.NotChecked;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** A part of the Tokens view that is one list, with a line above it and the search of the view. */
abstract class ListPane<T> extends VBox {
    final ViewContext desk;
    final Session session;
    final Placeholder state = new Placeholder();
    private final Label summary = Views.growing(Views.paragraph("", "muted"));
    private final HBox header = Views.row(12, summary);
    private final Notice unchecked = new Notice();
    private final ListView<Row<T>> list = new ListView<>();
    private final BackgroundTask loading = new BackgroundTask();
    private List<Row<T>> all = List.of();
    private String query = "";

    /** Holds what one reading has brought. */
    record Content<T>(String summary, List<T> items, List<NotChecked> unchecked) {}

    private record Row<T>(T item, String searchText) {}

    private record Loaded<T>(Content<T> content, List<Row<T>> rows) {}

    ListPane(ViewContext desk, String titleKey) {
        super(12);
        this.desk = desk;
        this.session = desk.session();
        list.getStyleClass().add("rows");
        list.setAccessibleText(Texts.get(titleKey));
        list.setPlaceholder(Views.label(Texts.get("pane.none"), "muted"));
        Views.rows(list, row -> draw(row.item));
        list.setOnKeyPressed(key -> {
            Row<T> row = list.getFocusModel().getFocusedItem();
            if (key.getCode() == KeyCode.ENTER && row != null) {
                open(row.item);
            }
        });
        StackPane body = new StackPane(list, state);
        setVgrow(body, Priority.ALWAYS);
        getChildren().addAll(header, unchecked, body);
    }

    /** Shows what can be had without searching anything. It is called whenever the pane comes to the front, or the cluster changes. */
    abstract void enter();

    /** Reads it all anew. */
    abstract void refresh();

    abstract Region draw(T item);

    abstract String searchText(T item);

    /** Does what the row's button does. */
    abstract void open(T item);

    final void addToHeader(Button button) {
        header.getChildren().add(button);
    }

    final void search(String words) {
        query = words;
        Predicate<String> wanted = ListedToken.search(words);
        list.getItems()
                .setAll(all.stream().filter(row -> wanted.test(row.searchText)).toList());
    }

    /** Shows the content that the work brings or, if it brings none, calls {@code otherwise}. */
    final void load(String meanwhile, Supplier<Optional<Content<T>>> work, Runnable otherwise) {
        cover();
        state.loading(meanwhile);
        loading.start(
                () -> work.get()
                        .map(content -> new Loaded<>(
                                content,
                                content.items.stream()
                                        .map(item ->
                                                new Row<>(item, searchText(item).toLowerCase(Locale.ROOT)))
                                        .toList())),
                loaded -> loaded.ifPresentOrElse(this::show, otherwise),
                failure -> state.failed(failure, this::refresh));
    }

    final boolean isLoading() {
        return loading.running().get();
    }

    /** Leaves nothing but the placeholder. */
    final void cover() {
        loading.cancel();
        unchecked.clear();
        Views.show(header, false);
        list.setVisible(false);
    }

    /** Returns a row with a title, a text under it, and these parts at its right end. */
    static HBox row(Label title, String text, Node... parts) {
        HBox row = Views.row(12, Views.growing(new VBox(2, title, Views.paragraph(text, "muted"))));
        row.getChildren().addAll(parts);
        row.setAccessibleText(title.getText() + ". " + text);
        return row;
    }

    private void show(Loaded<T> loaded) {
        state.hide();
        summary.setText(loaded.content.summary);
        unchecked.showUnchecked(loaded.content.unchecked);
        Views.show(header, true);
        list.setVisible(true);
        all = loaded.rows;
        search(query);
    }
}
