package dev.keyturn.ui.common;

import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.TextField;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** A list under a search field, whose items are fetched off the FX thread. */
public abstract class SearchedList<T> extends VBox {
    protected final ListView<T> list;
    protected Searchable<T> all = Searchable.none();
    private final TextField search;

    protected SearchedList(String id, String promptKey, String nameKey) {
        search = Views.withId(id, Views.prompted(promptKey, new TextField()));
        search.textProperty().subscribe((before, now) -> refill());
        list = Views.list(nameKey, this::row);
        getChildren().addAll(search, list);
    }

    protected abstract Region row(T item);

    /** An empty list says {@code meanwhile} until the items have come, and then the text under the key. */
    protected final void load(Supplier<Searchable<T>> items, String meanwhile, String noneKey) {
        Label state = Views.paragraph(meanwhile, "muted");
        list.setPlaceholder(state);
        Consumer<Searchable<T>> show = found -> {
            all = found;
            state.setText(Texts.get(noneKey));
            refill();
        };
        BackgroundTask.once(items, show, failure -> state.setText(Texts.sentence(failure.messageAndHint())));
    }

    protected void refill() {
        list.getItems().setAll(all.matching(search.getText()));
    }
}
