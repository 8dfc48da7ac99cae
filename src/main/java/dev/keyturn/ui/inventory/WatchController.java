package dev.keyturn.ui.inventory;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.inventory.source.ScanTarget;
import dev.keyturn.cert.inventory.source.WatchList;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Keyboard;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Sheet;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.io.File;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.OverrunStyle;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextArea;
import javafx.scene.input.DragEvent;
import javafx.scene.input.TransferMode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.stage.DirectoryChooser;
import javafx.stage.FileChooser;

/** Adds files, folders, addresses and pasted certificates to every scan, and takes them out again. */
public final class WatchController extends Sheet {
    private final Session session;
    private final BackgroundTask job = new BackgroundTask();
    private final TextArea targets = Views.withId("targets", Views.prompted("watch.prompt", new TextArea()));
    private final PasswordField filePassword = Views.growing(Views.prompted("watch.password", new PasswordField()));
    private final ListView<WatchList.Watched> watched = Views.list("watch.present", this::row);
    private final VBox present = new VBox(6, Views.label(Texts.get("watch.present"), "strong"), watched);
    private final Notice result = new Notice();

    private WatchController(Session session) {
        super(Texts.get("watch.title"), 720);
        this.session = session;
        Views.spoken(Texts.get("watch.title"), Views.styled(targets, "mono")).setPrefRowCount(5);
        watched.setPrefHeight(150);
        watched.setMinHeight(60);
        addEventFilter(DragEvent.DRAG_OVER, WatchController::acceptFiles);
        addEventFilter(
                DragEvent.DRAG_DROPPED, drop -> appendFiles(drop.getDragboard().getFiles()));
    }

    public static void open(ViewContext desk, List<String> lines) {
        WatchController dialog = new WatchController(desk.session());
        dialog.append(lines);
        dialog.layOut(desk.dialogs());
    }

    static void acceptFiles(DragEvent drag) {
        if (drag.getDragboard().hasFiles()) {
            drag.acceptTransferModes(TransferMode.COPY);
        }
    }

    private void layOut(Dialogs dialogs) {
        Button files = Views.button(Texts.get("watch.files"), this::chooseFiles);
        HBox choosing = new HBox(8, files, Views.button(Texts.get("watch.folder"), this::chooseFolder), filePassword);
        Button cancel = Views.button(Texts.get("close"), this::close);
        Button add = Views.button(Texts.get("watch.action"), this::add);
        add.setDefaultButton(true);
        footer.getChildren().addAll(cancel, add);
        Keyboard.leaveByTab(targets, add, files);
        showWatched();
        open(
                dialogs,
                targets,
                cancel,
                body(Views.paragraph(Texts.get("watch.text"), "muted"), targets, choosing, result, present));
    }

    private void chooseFiles() {
        appendFiles(requireNonNullElse(
                new FileChooser().showOpenMultipleDialog(targets.getScene().getWindow()), List.of()));
    }

    private void chooseFolder() {
        appendFiles(Stream.ofNullable(
                        new DirectoryChooser().showDialog(targets.getScene().getWindow()))
                .toList());
    }

    private void add() {
        String text = targets.getText();
        List<Secret> passwords = Form.passwords(filePassword);
        if (!job.running().get()) {
            job.run(
                    () -> session.workspace.expiries().watch(ScanTarget.pasted(text), passwords),
                    () -> session.reload(this::close),
                    result::show);
        }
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
        return Views.spoken(name.getText(), Views.row(8, name, remove));
    }

    private void unwatch(WatchList.Watched each) {
        Runnable work = () -> session.workspace.expiries().unwatch(List.of(each.target()));
        new BackgroundTask().run(work, () -> session.reload(this::showWatched), result::show);
    }
}
