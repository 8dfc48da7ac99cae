package dev.keyturn.ui.common;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.KeyturnException;
import java.util.List;
import java.util.function.Consumer;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.AccessibleRole;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.PasswordField;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** Shows modal cards inside the window, so that locking it hides them too. */
public final class Dialogs {
    private static final double NARROW = 500;

    private final StackPane layers;

    /** A handle closes an open dialog. */
    public interface Handle {
        void close();
    }

    public Dialogs(Node content) {
        layers = new StackPane(content);
        // A button often takes the place of the one just pressed, and must not get the second half of a double click.
        layers.addEventFilter(MouseEvent.MOUSE_PRESSED, press -> {
            if (press.getClickCount() > 1
                    && press.getTarget() instanceof Node target
                    && Views.lineage(target).anyMatch(Button.class::isInstance)) {
                press.consume();
            }
        });
    }

    public Parent root() {
        return layers;
    }

    public boolean isOpen() {
        return layers.getChildren().size() > 1;
    }

    /** Empties every field in which a token or passphrase was being typed. */
    public void clearSecrets() {
        layers.lookupAll(".password-field").forEach(field -> ((PasswordField) field).clear());
    }

    /** What lies beneath is disabled, which keeps the keyboard inside the card. */
    public Handle open(Region card, Node firstFocus, Runnable escape) {
        Node focused = layers.getScene() == null ? null : layers.getScene().getFocusOwner();
        StackPane scrim = new StackPane(card);
        scrim.getStyleClass().add("scrim");
        card.getStyleClass().add("sheet");
        card.setAccessibleRole(AccessibleRole.DIALOG);
        // This is a filter, because a list would take the key for itself. An open pop-up gets it first all the same.
        scrim.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.ESCAPE && !(key.getTarget() instanceof ComboBox<?> box && box.isShowing())) {
                key.consume();
                escape.run();
            }
        });
        layers.getChildren().add(scrim);
        enableTopOnly();
        // A node inside a scroll pane joins the scene only with that pane's skin, so the styles are applied first.
        scrim.applyCss();
        firstFocus.requestFocus();
        return () -> {
            if (layers.getChildren().remove(scrim)) {
                enableTopOnly();
                if (focused != null) {
                    focused.requestFocus();
                }
            }
        };
    }

    /** Asks before something drastic. The focus starts on Cancel. */
    public void confirm(String title, String text, String action, Runnable confirmed) {
        confirm(title, Views.paragraph(text), action, confirmed);
    }

    public void confirm(String title, Node body, String action, Runnable confirmed) {
        ask(title, body, action, Styles.DANGER, handle -> {
            handle.close();
            confirmed.run();
        });
    }

    /** Opens a small form, which stays open until {@code submit} closes it. */
    public Handle ask(String title, Node body, String action, String actionStyle, Consumer<Handle> submit) {
        return ask(title, body, action, actionStyle, new SimpleBooleanProperty(), submit);
    }

    /** Opens a small form whose action can be disabled. */
    public Handle ask(
            String title,
            Node body,
            String action,
            String actionStyle,
            ObservableValue<Boolean> disabled,
            Consumer<Handle> submit) {
        Button cancel = new Button(Texts.get("cancel"));
        Button proceed = Views.withId("dialog-confirm", Views.styled(new Button(action), actionStyle));
        proceed.disableProperty().bind(disabled);
        Node field = body.lookup(".text-field");
        proceed.setDefaultButton(field != null);
        Handle handle = open(card(title, body, cancel, proceed), field == null ? cancel : field, cancel::fire);
        cancel.setOnAction(event -> handle.close());
        proceed.setOnAction(event -> submit.accept(handle));
        return handle;
    }

    public void report(KeyturnException failure) {
        tell(Texts.get("failed"), Notice.of(failure), () -> {});
    }

    /** Opens a card that can only be closed. */
    public Handle tell(String title, Node body, Runnable closed) {
        Button close = new Button(Texts.get("close"));
        close.setId("dialog-close");
        Handle opened = open(card(title, body, close), close, close::fire);
        Handle handle = () -> {
            opened.close();
            closed.run();
        };
        close.setOnAction(event -> handle.close());
        return handle;
    }

    private static Region card(String title, Node body, Button... buttons) {
        VBox content = Views.styled(new VBox(Views.paragraph(title, "sheet-title"), body), "sheet-body");
        VBox card = new VBox(content, Views.styled(new HBox(buttons), "sheet-footer"));
        card.setPrefWidth(body instanceof Region region ? Math.max(NARROW, region.getPrefWidth()) : NARROW);
        card.setMaxSize(Region.USE_PREF_SIZE, Region.USE_PREF_SIZE);
        card.setAccessibleText(title);
        return card;
    }

    private void enableTopOnly() {
        List<Node> stack = layers.getChildren();
        for (int i = 0; i < stack.size(); i++) {
            stack.get(i).setDisable(i < stack.size() - 1);
        }
    }
}
