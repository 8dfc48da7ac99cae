package dev.keyturn.ui.common;

import java.util.function.Consumer;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.TextArea;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;

/** Handles single keys, and tells where the keyboard is. */
public final class Keyboard {
    private Keyboard() {}

    /** Gives the action the item that is current when the key is pressed, unless there is none. */
    public static <T> void onKey(Node rows, KeyCode code, ObservableValue<T> current, Consumer<T> action) {
        rows.setOnKeyPressed(key -> {
            if (key.getCode() == code && current.getValue() != null) {
                action.accept(current.getValue());
            }
        });
    }

    /** A text area would keep the Tab key, and with it the keyboard. */
    public static void leaveByTab(TextArea area, Node previous, Node next) {
        area.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.TAB) {
                key.consume();
                (key.isShiftDown() ? previous : next).requestFocus();
            }
        });
    }

    /** Unlike {@link Node#isFocusWithin}, this holds while another window is in front too. */
    public static boolean isWithin(Node node) {
        Node owner = node.getScene() == null ? null : node.getScene().getFocusOwner();
        return owner != null && Views.lineage(owner).anyMatch(node::equals);
    }
}
