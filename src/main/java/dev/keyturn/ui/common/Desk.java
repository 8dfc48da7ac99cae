package dev.keyturn.ui.common;

import java.util.function.Supplier;
import javafx.scene.Node;

/** Holds what a view is given to work with. */
public record Desk(Session session, Dialogs dialogs, Navigation navigation) {

    /** Asks, then removes something from the preferences off the FX thread, and shows the result or the failure. */
    public void confirmRemoval(String title, Node body, Supplier<Runnable> removal) {
        dialogs.confirm(
                title,
                body,
                Texts.get("remove.action"),
                () -> new Job().run(removal.get(), () -> session.reload(() -> {}), dialogs::report));
    }
}
