package dev.keyturn.ui.session;

import dev.keyturn.base.Cancellation;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Views;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.layout.Region;

/** A subclass is a dialog whose settings can be tested before they are saved. Its FXML file has the five nodes that are named here. */
public abstract class TestableDialog {
    protected final ViewContext desk;
    protected final Session session;
    protected final BackgroundTask job = new BackgroundTask();
    protected final Cancellation cancellation = new Cancellation();
    private Dialogs.Handle dialog = () -> {};

    @FXML
    protected Label title;

    @FXML
    protected Notice result;

    @FXML
    protected Button save;

    @FXML
    private Button test;

    @FXML
    private ProgressIndicator working;

    protected TestableDialog(ViewContext desk) {
        this.desk = desk;
        this.session = desk.session();
    }

    /** Fills the fields once they exist, and returns the one that gets the focus. */
    protected abstract Node prepare();

    protected final void open(String file) {
        Region card = Views.load(this, file);
        working.visibleProperty().bind(job.running());
        test.disableProperty().bind(job.running());
        save.disableProperty().bind(job.running());
        dialog = desk.dialogs().open(card, prepare(), this::cancel);
    }

    /** Clears the last result before a test or a save. */
    protected final void beginWork() {
        result.clear();
        // A button that is disabled while it works would pass the focus, and the next Enter, to Cancel.
        if (test.isFocused() || save.isFocused()) {
            title.requestFocus();
        }
    }

    protected final void close() {
        dialog.close();
    }

    @FXML
    protected final void cancel() {
        cancellation.cancel();
        job.cancel();
        close();
    }
}
