package dev.keyturn.ui.session;

import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Texts;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.scene.Node;

/** Holds what a view is given to work with. */
public record ViewContext(Session session, Dialogs dialogs, Navigation navigation) {

    /** Does slow work off the FX thread, and reports its failure in a dialog. */
    public <T> void inBackground(Supplier<T> work, Consumer<T> done) {
        new BackgroundTask().start(work, done, dialogs::report);
    }

    /** Asks, then removes something from the preferences off the FX thread, and shows the result or the failure. */
    public void confirmRemoval(String title, Node body, Supplier<Runnable> removal) {
        Runnable remove = () -> new BackgroundTask().run(removal.get(), session::reload, dialogs::report);
        dialogs.confirm(title, body, Texts.get("remove.action"), remove);
    }
}
