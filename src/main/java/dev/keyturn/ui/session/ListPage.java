package dev.keyturn.ui.session;

import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Views;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** A view that lists things on its left, and shows the selected one on its right. */
public abstract class ListPage<T> extends PageView {
    protected final Placeholder state = new Placeholder();
    private final ListView<T> list;
    private final Label heading = Views.paragraph("", "panel-title");
    private final Label identifier = Views.unshrinkable(Views.label("", "mono", "muted"));
    private final HBox content = new HBox(12);
    private boolean refilling;

    protected ListPage(ViewContext desk, Page page) {
        super(desk);
        list = Views.list("view." + page.word(), this::row, "selectable");
        session.minute.subscribe(list::refresh);
        list.setMinWidth(240);
        list.setPrefWidth(240);
        list.getSelectionModel().selectedItemProperty().subscribe((before, item) -> {
            if (!refilling && item != null) {
                choose(item);
            }
        });
    }

    protected abstract String idOf(T item);

    protected abstract Region row(T item);

    /** Fills the details, and returns their heading. */
    protected abstract String showDetails(T item);

    /** An item is named by its ID. */
    @Override
    public final void reveal(String id) {
        identifier.setText(id);
        fill(List.copyOf(list.getItems()));
        list.scrollTo(list.getSelectionModel().getSelectedIndex());
    }

    /** Returns the list with the details beside it. A row's menu offers the details' buttons. */
    protected final Node beside(Region details) {
        VBox panel = Views.growing(Views.styled(new VBox(Views.panelHeader(heading, identifier), details), "panel"));
        panel.setPrefWidth(0);
        StackPane body = new StackPane(Views.append(content, list, panel), state);
        Stream.of(details, panel, content, body).forEach(part -> part.setMinHeight(0));
        Stream.of(details, body).forEach(part -> setVgrow(part, Priority.ALWAYS));
        RowMenu.attach(
                list, () -> List.of(RowMenu.buttonsIn(details), List.of(RowMenu.copy("id", identifier.getText()))));
        return body;
    }

    /** The selection stays on its item if that is still there, and otherwise goes to the first. */
    protected final void fill(List<T> items) {
        content.setVisible(!items.isEmpty());
        state.setVisible(items.isEmpty());
        refilling = true;
        if (!items.equals(list.getItems())) {
            list.getItems().setAll(items);
        }
        items.stream()
                .filter(item -> idOf(item).equals(identifier.getText()))
                .findFirst()
                .or(() -> items.stream().findFirst())
                .ifPresent(chosen -> {
                    list.getSelectionModel().select(chosen);
                    choose(chosen);
                });
        refilling = false;
    }

    protected static Region row(String title, Label time, Label badge) {
        return Views.spoken(title + ": " + badge.getText(), new VBox(4, Views.label(title, "strong"), time, badge));
    }

    private void choose(T item) {
        identifier.setText(idOf(item));
        heading.setText(showDetails(item));
    }
}
