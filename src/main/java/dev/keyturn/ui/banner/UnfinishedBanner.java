package dev.keyturn.ui.banner;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.ViewContext;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Predicate;
import javafx.scene.control.Button;
import org.kordamp.ikonli.feather.Feather;

/** Tells of the most urgent unfinished rotation. */
public final class UnfinishedBanner extends Banner {
    private final ViewContext desk;
    private final Button review;

    public UnfinishedBanner(ViewContext desk) {
        this.desk = desk;
        review = Views.button(Texts.get("unfinished.action"), () -> first().ifPresent(this::open), Styles.SMALL);
        review.setId("review");
        // A token's description may be of any length.
        text.setWrapText(false);
    }

    /** It hides where the view shows that rotation itself. */
    public void update(Predicate<FollowedProcedure> inSight) {
        first().filter(inSight.negate()).ifPresentOrElse(this::tellOf, this::hide);
    }

    /** A token that is deleted with nobody watching comes before any other view. */
    public void openIfExposed() {
        first().filter(status -> status.needsAttention() && status.isExposed()).ifPresent(this::open);
    }

    private void tellOf(FollowedProcedure status) {
        int others = desk.session().unfinished().size() - 1;
        String key = !status.needsAttention()
                ? "unfinished.running"
                : status.isExposed() ? "unfinished.exposed" : "unfinished";
        String message = Texts.get(key, status.cluster(), PlainText.line(status.title()))
                + (others == 0 ? "" : " " + Texts.get("unfinished.more", others));
        if (status.needsAttention()) {
            show(Tone.WARNING, Feather.ALERT_TRIANGLE, message, review);
        } else {
            show(Tone.INFO, Feather.ROTATE_CW, message, review);
        }
    }

    private void open(FollowedProcedure status) {
        desk.navigation().show(status.cluster(), Page.ROTATIONS, status.id());
    }

    /** One that stopped with a token deleted comes first, and one that is running last. */
    private Optional<FollowedProcedure> first() {
        return desk.session().unfinished().stream()
                .filter(each -> !each.isWaiting())
                .max(Comparator.comparing(FollowedProcedure::needsAttention)
                        .thenComparing(FollowedProcedure::isExposed));
    }
}
