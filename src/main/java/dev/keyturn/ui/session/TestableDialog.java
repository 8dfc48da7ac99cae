package dev.keyturn.ui.session;

import dev.keyturn.base.Cancellation;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Sheet;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import javafx.scene.control.Button;

/** A subclass is a dialog whose settings can be tested before they are saved. */
public abstract class TestableDialog extends Sheet {
    protected final ViewContext desk;
    protected final Session session;
    protected final BackgroundTask job = new BackgroundTask();
    protected final Cancellation cancellation = new Cancellation();
    protected final Notice result = new Notice();
    protected final Button save = Views.button(Texts.get("connect.save"), this::save);
    protected final Button cancel = Views.button(Texts.get("cancel"), this::abandon);
    private final Button test;

    protected TestableDialog(ViewContext desk, String nameKey, String testKey) {
        super(Texts.get(nameKey), 760);
        this.desk = desk;
        this.session = desk.session();
        test = Views.button(Texts.get(testKey), this::test);
        test.disableProperty().bind(job.running());
        save.disableProperty().bind(job.running());
        save.setDefaultButton(true);
        footer.getChildren().addAll(test, busyWhile(job.running()), cancel, save);
    }

    protected abstract void test();

    protected abstract void save();

    /** Returns an empty group of fields. The fields of all groups line up. */
    protected static Fields group() {
        return new Fields(134);
    }

    /** Clears the last result before a test or a save. */
    protected final void beginWork() {
        result.clear();
        // A button that is disabled while it works would pass the focus, and the next Enter, to Cancel.
        if (test.isFocused() || save.isFocused()) {
            title.requestFocus();
        }
    }

    private void abandon() {
        cancellation.cancel();
        job.cancel();
        close();
    }
}
