package dev.keyturn.ui.shell;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.ui.banner.Banner;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.TaskView;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import javafx.scene.control.Button;
import org.kordamp.ikonli.feather.Feather;

/** Holds the pages on which procedures are being prepared. While another view is in front, a strip leads back to the latest. */
final class TaskSlot {
    final Banner banner = new Banner();
    private final Runnable resume;
    private final Deque<Open> pages = new ArrayDeque<>();
    private boolean inFront;

    /** Holds a page with its cluster, and the view that it was opened from. A remedy's page leads back to the one that offered it. */
    record Open(TaskView view, String cluster, Page origin, boolean isRemedy) {}

    TaskSlot(Runnable resume) {
        this.resume = resume;
    }

    Optional<Open> open() {
        return Optional.ofNullable(pages.peek());
    }

    Optional<TaskView> inFront() {
        return open().filter(any -> inFront).map(Open::view);
    }

    void put(Open next) {
        dropStarted();
        pages.push(next);
        bringBack();
    }

    void bringBack() {
        inFront = !pages.isEmpty();
        banner.hide();
    }

    /** One that has started is not kept, since the Rotations view shows it. */
    void leave() {
        inFront = false;
        dropStarted();
        Open open = pages.peek();
        if (open == null) {
            banner.hide();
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

    /** Discards the latest page. */
    void discard() {
        Optional.ofNullable(pages.poll()).ifPresent(each -> each.view.dispose());
        leave();
    }

    private void dropStarted() {
        while (open().filter(each -> each.view.hasStarted()).isPresent()) {
            pages.pop().view.dispose();
        }
    }
}
