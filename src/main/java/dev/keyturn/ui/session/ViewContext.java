package dev.keyturn.ui.session;

import dev.keyturn.app.Workspace;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.scene.control.Button;

/** Holds what a view is given to work with. */
public record ViewContext(Session session, Dialogs dialogs, Navigation navigation) {

    public Workspace workspace() {
        return session.workspace;
    }

    /** Returns the chosen cluster's name, which is empty while there is none. */
    public String cluster() {
        return session.cluster.get();
    }

    /** Returns the remedy for a cluster that cannot be read. */
    public Button connectionButton() {
        return Views.button(Texts.get("tokens.edit"), navigation::editCluster);
    }

    /** Does slow work off the FX thread, and reports its failure in a dialog. */
    public <T> void inBackground(Supplier<T> work, Consumer<T> done) {
        new BackgroundTask().start(work, done, dialogs::report);
    }

    /** Changes the preferences off the FX thread, and reads the session again or reports the failure. */
    public void change(Runnable work, Runnable then) {
        new BackgroundTask().run(work, () -> session.reload(then), dialogs::report);
    }

    /** Asks, then removes something from the preferences. */
    public void confirmRemoval(String title, String text, Runnable removal) {
        dialogs.confirm(title, text, Texts.get("remove.action"), () -> change(removal, () -> {}));
    }
}
