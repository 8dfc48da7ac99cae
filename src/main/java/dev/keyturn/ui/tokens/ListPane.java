package dev.keyturn.ui.tokens;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.NotChecked;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Keyboard;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.ResultPane;
import dev.keyturn.ui.common.Searchable;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.Ikon;

/** A part of the Tokens view that is one list, with a line above it and the search of the view. */
abstract class ListPane<T> extends VBox {
    final ViewContext desk;
    final Session session;
    final Placeholder state;
    private final Label summary = Views.growing(Views.paragraph("", "muted"));
    private final HBox header = Views.row(12, summary);
    private final ListView<T> list;
    private final ResultPane results;
    private final BackgroundTask loading = new BackgroundTask();
    private final String readingKey;
    private Searchable<T> all = Searchable.none();
    private String query = "";

    /** Holds what one reading has brought. */
    record Content<T>(String summary, Searchable<T> items, List<NotChecked> unchecked) {}

    ListPane(ViewContext desk, String titleKey, String readingKey) {
        super(12);
        this.desk = desk;
        this.session = desk.session();
        this.readingKey = readingKey;
        list = Views.list(titleKey, this::draw);
        list.setPlaceholder(Views.label(Texts.get("pane.none"), "muted"));
        Keyboard.onKey(list, KeyCode.ENTER, list.getFocusModel().focusedItemProperty(), this::open);
        results = new ResultPane(list);
        state = results.state;
        getChildren().addAll(header, results);
    }

    /** Shows what can be had without searching anything. It is called whenever the pane comes to the front, or the cluster changes. */
    abstract void enter();

    /** Reads it all anew, off the FX thread. */
    abstract Content<T> read(String cluster);

    abstract Region draw(T item);

    /** Does what the row's button does. */
    abstract void open(T item);

    void refresh() {
        String cluster = desk.cluster();
        load(Texts.get(readingKey, cluster), () -> Optional.of(read(cluster)), () -> {});
    }

    /** Puts a button that reads it all anew above the list. */
    final void offerRefresh(String key) {
        header.getChildren().add(Views.button(Texts.get(key), this::refresh));
    }

    /** Says that nothing has been read yet, with the text under the key, and offers to read. */
    final void invite(Ikon icon, String key, String actionKey) {
        state.empty(icon, key, Views.button(Texts.get(actionKey), this::refresh, Styles.ACCENT));
    }

    final void search(String words) {
        query = words;
        list.getItems().setAll(all.matching(words));
    }

    /** Shows the content that the work brings or, if it brings none, calls {@code otherwise}. */
    final void load(String meanwhile, Supplier<Optional<Content<T>>> work, Runnable otherwise) {
        cover();
        state.loading(meanwhile);
        loading.start(
                work,
                found -> found.ifPresentOrElse(this::show, otherwise),
                failure -> state.failed(failure, this::refresh));
    }

    final boolean isLoading() {
        return loading.running().get();
    }

    /** Leaves nothing but the placeholder. */
    final void cover() {
        loading.cancel();
        results.cover();
        Views.show(header, false);
    }

    /** Returns a row with a title, a text under it, and these parts at its right end. */
    static HBox row(Label title, String text, Node... parts) {
        HBox row = Views.row(12, Views.growing(new VBox(2, title, Views.paragraph(text, "muted"))));
        return Views.spoken(title.getText() + ". " + text, Views.append(row, parts));
    }

    private void show(Content<T> content) {
        results.uncover(content.unchecked);
        summary.setText(content.summary);
        Views.show(header, true);
        all = content.items;
        search(query);
    }
}
