package dev.keyturn.ui.shell;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.ui.banner.Banner;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.TaskView;
import java.util.Optional;
import javafx.scene.control.Button;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** Holds the page on which a procedure is being prepared. While another view is in front, a strip leads back to it. */
final class TaskSlot {
    final Banner banner = new Banner();
    private final Runnable resume;
    private @Nullable Open open;
    private boolean inFront;

    /** Holds a page with its cluster, and the view that it was opened from. */
    record Open(TaskView view, String cluster, Page origin) {}

    TaskSlot(Runnable resume) {
        this.resume = resume;
    }

    Optional<Open> open() {
        return Optional.ofNullable(open);
    }

    Optional<TaskView> inFront() {
        return open().filter(any -> inFront).map(Open::view);
    }

    void put(Open next) {
        discard();
        open = next;
        inFront = true;
    }

    void bringBack() {
        inFront = open != null;
        banner.hide();
    }

    /** One that has started is not kept, since the Rotations view shows it. */
    void leave() {
        inFront = false;
        if (open == null || open.view.hasStarted()) {
            discard();
        } else {
            Button back = Views.button(Texts.get("task.back"), resume, Styles.SMALL, Styles.ACCENT);
            back.setId("back-to-task");
            banner.show(
                    Tone.INFO,
                    Feather.EDIT_2,
                    Texts.get("task.waiting", PlainText.shorten(open.view.title(), 50)),
                    back,
                    Banner.dismissal("task.discard", this::discard));
        }
    }

    void discard() {
        open().ifPresent(each -> each.view.dispose());
        open = null;
        inFront = false;
        banner.hide();
    }
}
