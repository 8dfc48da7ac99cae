package dev.keyturn.ui.inventory;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.inventory.source.ScanTarget;
import dev.keyturn.cert.inventory.source.WatchList;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.io.File;
import java.util.List;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.OverrunStyle;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextArea;
import javafx.scene.input.DragEvent;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.TransferMode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.stage.DirectoryChooser;
import javafx.stage.FileChooser;

/** Adds files, folders, addresses and pasted certificates to every scan, and takes them out again. */
public final class WatchController {
    private final Session session;
    private final BackgroundTask job = new BackgroundTask();
    private Dialogs.Handle dialog = () -> {};

    @FXML
    private TextArea targets;

    @FXML
    private PasswordField filePassword;

    @FXML
    private Button chooseFiles;

    @FXML
    private VBox present;

    @FXML
    private ListView<WatchList.Watched> watched;

    @FXML
    private Notice result;

    @FXML
    private Button addTargets;

    private WatchController(Session session) {
        this.session = session;
    }

    public static void open(ViewContext desk, List<String> lines) {
        WatchController controller = new WatchController(desk.session());
        Region card = Views.load(controller, "watch.fxml");
        controller.append(lines);
        controller.dialog = desk.dialogs().open(card, controller.targets, controller::cancel);
        card.addEventFilter(DragEvent.DRAG_OVER, WatchController::acceptFiles);
        card.addEventFilter(
                DragEvent.DRAG_DROPPED,
                drop -> controller.appendFiles(drop.getDragboard().getFiles()));
    }

    static void acceptFiles(DragEvent drag) {
        if (drag.getDragboard().hasFiles()) {
            drag.acceptTransferModes(TransferMode.COPY);
        }
    }

    @FXML
    private void initialize() {
        // A text area would keep the Tab key, and with it the keyboard.
        targets.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.TAB) {
                key.consume();
                (key.isShiftDown() ? addTargets : chooseFiles).requestFocus();
            }
        });
        Views.rows(watched, this::row);
        showWatched();
    }

    @FXML
    private void chooseFiles() {
        appendFiles(requireNonNullElse(
                new FileChooser().showOpenMultipleDialog(targets.getScene().getWindow()), List.of()));
    }

    @FXML
    private void chooseFolder() {
        appendFiles(Stream.ofNullable(
                        new DirectoryChooser().showDialog(targets.getScene().getWindow()))
                .toList());
    }

    @FXML
    private void add() {
        String text = targets.getText();
        List<Secret> passwords =
                filePassword.getText().isEmpty() ? List.of() : List.of(Secret.of(filePassword.getText()));
        if (!job.running().get()) {
            job.run(
                    () -> session.workspace.expiries().watch(ScanTarget.pasted(text), passwords),
                    () -> session.reload(dialog::close),
                    result::show);
        }
    }

    @FXML
    private void cancel() {
        dialog.close();
    }

    private void appendFiles(List<File> files) {
        append(files.stream().map(File::getPath).toList());
    }

    private void append(List<String> lines) {
        targets.setText(Stream.concat(targets.getText().lines(), lines.stream()).collect(joining("\n")));
    }

    private void showWatched() {
        watched.getItems().setAll(session.watched.get().all());
        Views.show(present, !watched.getItems().isEmpty());
    }

    private Region row(WatchList.Watched each) {
        Label name = Views.growing(Views.label(PlainText.line(each.target()), "mono"));
        name.setTextOverrun(OverrunStyle.CENTER_ELLIPSIS);
        Button remove = Views.button(Texts.get("watch.remove"), () -> unwatch(each), "row-action", "unwatch");
        remove.setAccessibleText(remove.getText() + " " + name.getText());
        HBox row = Views.row(8, name, remove);
        row.setAccessibleText(name.getText());
        return row;
    }

    private void unwatch(WatchList.Watched each) {
        Runnable work = () -> session.workspace.expiries().unwatch(List.of(each.target()));
        new BackgroundTask().run(work, () -> session.reload(this::showWatched), result::show);
    }
}
