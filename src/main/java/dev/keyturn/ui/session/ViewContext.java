package dev.keyturn.ui.session;

import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Texts;
import java.util.function.Supplier;
import javafx.scene.Node;

/** Holds what a view is given to work with. */
public record ViewContext(Session session, Dialogs dialogs, Navigation navigation) {

    /** Asks, then removes something from the preferences off the FX thread, and shows the result or the failure. */
    public void confirmRemoval(String title, Node body, Supplier<Runnable> removal) {
        dialogs.confirm(
                title,
                body,
                Texts.get("remove.action"),
                () -> new BackgroundTask().run(removal.get(), () -> session.reload(() -> {}), dialogs::report));
    }
}
