package dev.keyturn.ui.common;

import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** A dialog's card that has a header, and a footer with buttons of its own. */
public abstract class Sheet extends VBox {
    protected final Label title = Views.growing(Views.paragraph("", "sheet-title"));
    protected final HBox header = Views.styled(new HBox(title), "sheet-header");
    protected final HBox footer = Views.styled(new HBox(), "sheet-footer");
    private Dialogs.Handle dialog = () -> {};

    /** The name is for a screen reader, and is the title until another is set. */
    protected Sheet(String name, double widest) {
        title.setText(name);
        setAccessibleText(name);
        setMaxSize(widest, USE_PREF_SIZE);
    }

    /** Opens the card with these parts between header and footer. The Escape key presses {@code cancel}. */
    protected final void open(Dialogs dialogs, Node firstFocus, Button cancel, Node... parts) {
        getChildren().add(header);
        getChildren().addAll(parts);
        getChildren().add(footer);
        dialog = dialogs.open(this, firstFocus, cancel::fire);
    }

    protected final void close() {
        dialog.close();
    }

    protected static VBox body(Node... parts) {
        return Views.styled(new VBox(parts), "sheet-body");
    }

    /** Returns the gap between the footer's left and right buttons, with a spinner in it while the value is true. */
    protected static Node busyWhile(ObservableValue<Boolean> working) {
        Node spinner = Views.spinner();
        spinner.visibleProperty().bind(working);
        return Views.growing(Views.row(0, spinner));
    }
}
