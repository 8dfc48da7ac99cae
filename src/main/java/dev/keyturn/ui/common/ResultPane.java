package dev.keyturn.ui.common;

import dev.keyturn.base.NotChecked;
import java.util.List;
import javafx.scene.Node;
import javafx.scene.layout.Priority;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** Shows what has been read, with what could not be checked above it, or else a placeholder. */
public final class ResultPane extends VBox {
    public final Placeholder state = new Placeholder();
    public final Notice unchecked = new Notice();
    private final Node content;

    public ResultPane(Node content) {
        super(12);
        this.content = content;
        StackPane body = new StackPane(content, state);
        body.setMinHeight(0);
        setVgrow(body, Priority.ALWAYS);
        setVgrow(this, Priority.ALWAYS);
        getChildren().addAll(unchecked, body);
    }

    /** Leaves nothing but the placeholder. */
    public void cover() {
        unchecked.clear();
        content.setVisible(false);
    }

    public void uncover(List<NotChecked> gaps) {
        state.hide();
        unchecked.showUnchecked(gaps);
        content.setVisible(true);
    }
}
