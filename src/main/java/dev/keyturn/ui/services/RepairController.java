package dev.keyturn.ui.services;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.service.Service;
import dev.keyturn.ghost.Finding;
import dev.keyturn.ghost.Repair;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.TokenPicker;
import dev.keyturn.ui.session.ViewContext;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import javafx.application.Platform;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Previews one repair, and carries it out. */
final class RepairController {
    private final Session session;
    private final String cluster;
    private final Finding row;
    private final Repair.Action action;
    private final BiConsumer<Repair, String> repaired;
    private final ObjectProperty<@Nullable Repair> preview = new SimpleObjectProperty<>();
    private final BackgroundTask previewing = new BackgroundTask();
    private final BackgroundTask repairing = new BackgroundTask();
    private Dialogs.Handle dialog = () -> {};

    @FXML
    private Label title;

    @FXML
    private VBox choosing;

    @FXML
    private VBox content;

    @FXML
    private Button copyCommand;

    @FXML
    private ProgressIndicator working;

    @FXML
    private Button cancel;

    @FXML
    private Button carryOut;

    private RepairController(Session session, Finding row, Repair.Action action, BiConsumer<Repair, String> repaired) {
        this.session = session;
        this.cluster = session.cluster.get();
        this.row = row;
        this.action = action;
        this.repaired = repaired;
    }

    static void open(ViewContext desk, Finding row, Repair.Action action, BiConsumer<Repair, String> repaired) {
        RepairController controller = new RepairController(desk.session(), row, action, repaired);
        Region card = Views.load(controller, "repair.fxml");
        Node search = controller.choosing.lookup(".text-field");
        controller.dialog =
                desk.dialogs().open(card, search == null ? controller.cancel : search, controller.cancel::fire);
    }

    @FXML
    private void initialize() {
        title.setText(Texts.get(
                "repair.title",
                Texts.of("repair", action),
                Texts.heading(FindingTexts.name(row)),
                Texts.heading(row.node())));
        carryOut.setText(Texts.of("repair", action));
        carryOut.getStyleClass().add(action == Repair.Action.REMOVE ? Styles.DANGER : Styles.ACCENT);
        carryOut.disableProperty().bind(preview.isNull().or(repairing.running()));
        copyCommand.disableProperty().bind(preview.isNull());
        cancel.disableProperty().bind(repairing.running());
        choosing.disableProperty().bind(repairing.running());
        working.visibleProperty().bind(previewing.running().or(repairing.running()));
        Views.show(choosing, action == Repair.Action.REREGISTER);
        if (action == Repair.Action.REREGISTER) {
            Service service = row.registration().service();
            choosing.getChildren()
                    .add(new TokenPicker(session, service == null ? row.node() : service.name(), this::preview));
            content.getChildren().setAll(Views.paragraph(Texts.get("repair.choose"), "muted"));
        } else {
            preview(null);
        }
    }

    private void preview(@Nullable String token) {
        preview.set(null);
        content.getChildren().setAll(Views.paragraph(Texts.get("repair.loading"), "muted"));
        Repair.Request request =
                new Repair.Request(row.node(), row.registration().id(), action, token);
        previewing.start(
                () -> session.workspace.ghosts().preview(cluster, request),
                made -> {
                    preview.set(made);
                    content.getChildren().setAll(Views.bullets(made.steps()));
                    made.warnings()
                            .forEach(warning ->
                                    content.getChildren().add(Notice.of(Tone.WARNING, PlainText.line(warning), "")));
                },
                failure -> fail(failure, token));
    }

    @FXML
    private void carryOut() {
        Repair repair = requireNonNull(preview.get());
        title.requestFocus();
        Notice waiting = new Notice();
        content.getChildren().add(0, waiting);
        Consumer<Optional<String>> outage = status -> Platform.runLater(() -> status.ifPresentOrElse(
                text -> waiting.show(Tone.WARNING, Texts.sentence(PlainText.line(text)), ""), waiting::clear));
        repairing.start(
                () -> session.workspace.ghosts().repair(repair, outage),
                result -> {
                    dialog.close();
                    repaired.accept(repair, result);
                },
                failure -> fail(failure, repair.request().token()));
    }

    private void fail(KeyturnException failure, @Nullable String token) {
        preview.set(null);
        Notice notice = new Notice();
        notice.show(failure, Views.button(Texts.get("repair.again"), () -> preview(token), Styles.SMALL));
        content.getChildren().setAll(notice);
    }

    @FXML
    private void copyCommand() {
        SecretClipboard.copyText(requireNonNull(preview.get()).asCommand(), copyCommand);
    }

    @FXML
    private void cancel() {
        previewing.cancel();
        dialog.close();
    }
}
