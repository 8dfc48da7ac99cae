package dev.keyturn.ui.rotations;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.RotationStatus;
import dev.keyturn.ui.common.Session;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Undertaking;
import dev.keyturn.ui.common.Views;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.util.Subscription;
import org.jspecify.annotations.Nullable;

/** What the panes of a rotation, a batch and a renewal share: following one, its badge, what it is doing, and Pause. */
abstract class UndertakingPane<S extends Undertaking> implements ProgressPane {
    final Session session;

    @Nullable
    S shown;

    @FXML
    Notice verdict;

    @FXML
    Button resume;

    @FXML
    Button rollBack;

    @FXML
    Button forget;

    @FXML
    private StackPane standing;

    @FXML
    private HBox running;

    @FXML
    private Label doing;

    @FXML
    private Button pause;

    private final Subscription following;
    private String id = "";

    UndertakingPane(Session session, ObservableValue<?> source) {
        this.session = session;
        this.following = source.subscribe((before, now) -> follow(id));
    }

    abstract Optional<S> find(String wanted);

    /** Afresh means that it is another one, or has another driver. */
    abstract void draw(S status, boolean afresh);

    abstract ListView<?> rows();

    @Override
    public final void follow(String wanted) {
        S before = shown;
        S status = find(wanted).orElse(null);
        boolean other = !wanted.equals(id);
        id = wanted;
        shown = status;
        root().setVisible(status != null);
        if (status != null && !status.equals(before)) {
            standing.getChildren().setAll(status.badge());
            Views.show(running, status.driver() != RotationStatus.Driver.NOBODY && !status.isFinished());
            doing.setText(
                    status.driver() == RotationStatus.Driver.ANOTHER_KEYTURN
                            ? Texts.get("rotation.elsewhere")
                            : PlainText.line(status.doing()));
            Views.show(pause, status.driver() == RotationStatus.Driver.THIS_WINDOW && !status.isFinished());
            onShown(pause, each -> session.drives.pause(each.id()));
            Views.show(forget, status.driver() == RotationStatus.Driver.NOBODY);
            draw(status, other || before == null || before.driver() != status.driver());
        }
    }

    @Override
    public final void dispose() {
        following.unsubscribe();
    }

    /** Makes that button the primary one, in place of Resume, Roll back or the other. */
    final void lead(Button primary, Button other) {
        Stream.of(resume, rollBack, other)
                .forEach(button -> button.getStyleClass().remove(Styles.ACCENT));
        primary.getStyleClass().add(Styles.ACCENT);
    }

    final void onShown(Button button, Consumer<S> action) {
        button.setOnAction(event -> {
            // The button may be about to vanish, and the focus would then fall to the cluster switcher.
            rows().requestFocus();
            Optional.ofNullable(shown).ifPresent(action);
        });
    }
}
