package dev.keyturn.ui.banner;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.ViewContext;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Predicate;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The strip above the views that tells of the most urgent unfinished rotation. */
public final class UnfinishedBanner extends HBox {
    private final ViewContext desk;
    private final FontIcon icon = new FontIcon();
    private final Label text = new Label();

    public UnfinishedBanner(ViewContext desk) {
        this.desk = desk;
        Button review = Views.button(Texts.get("unfinished.action"), () -> first().ifPresent(this::open), Styles.SMALL);
        review.setId("review");
        text.setMaxWidth(Double.MAX_VALUE);
        setHgrow(text, Priority.ALWAYS);
        getChildren().addAll(icon, text, review);
    }

    /** It hides where the view shows that rotation itself. */
    public void update(Predicate<FollowedProcedure> inSight) {
        Optional<FollowedProcedure> first = first();
        Views.show(this, first.filter(inSight.negate()).isPresent());
        first.ifPresent(status -> {
            String key = !status.needsAttention()
                    ? "unfinished.running"
                    : status.isExposed() ? "unfinished.exposed" : "unfinished";
            long others = desk.session().procedures.get().stream()
                            .filter(each -> !each.isFinished())
                            .count()
                    - 1;
            text.setText(Texts.get(key, status.cluster(), PlainText.line(status.title()))
                    + (others == 0 ? "" : " " + Texts.get("unfinished.more", others)));
            getStyleClass().setAll("banner", (status.needsAttention() ? Tone.WARNING : Tone.INFO).style());
            icon.setIconCode(status.needsAttention() ? Feather.ALERT_TRIANGLE : Feather.ROTATE_CW);
        });
    }

    /** A token that is deleted with nobody watching comes before any other view. */
    public void openIfExposed() {
        first().filter(status -> status.needsAttention() && status.isExposed()).ifPresent(this::open);
    }

    private void open(FollowedProcedure status) {
        desk.navigation().showRotation(status.cluster(), status.id());
    }

    /** One that stopped with a token deleted comes first, and one that is running last. */
    private Optional<FollowedProcedure> first() {
        return desk.session().procedures.get().stream()
                .filter(status -> !status.isFinished())
                .max(Comparator.comparing(FollowedProcedure::needsAttention)
                        .thenComparing(FollowedProcedure::isExposed));
    }
}
