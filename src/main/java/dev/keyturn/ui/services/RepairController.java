package dev.keyturn.ui.services;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.service.Service;
import dev.keyturn.ghost.Finding;
import dev.keyturn.ghost.Repair;
import dev.keyturn.procedure.model.Remedy;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.HolderPhrases;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Sheet;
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
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** Previews one repair, and carries it out. */
final class RepairController extends Sheet {
    private final ViewContext desk;
    private final Session session;
    private final String cluster;
    private final Finding row;
    private final Repair.Action action;
    private final BiConsumer<Repair, String> repaired;
    private final ObjectProperty<@Nullable Repair> preview = new SimpleObjectProperty<>();
    private final BackgroundTask previewing = new BackgroundTask();
    private final BackgroundTask repairing = new BackgroundTask();
    private final VBox content = body();

    RepairController(ViewContext desk, Finding row, Repair.Action action, BiConsumer<Repair, String> repaired) {
        super(Texts.get("repair.name"), 720);
        this.desk = desk;
        this.session = desk.session();
        this.cluster = session.cluster.get();
        this.row = row;
        this.action = action;
        this.repaired = repaired;
    }

    void open() {
        Dialogs dialogs = desk.dialogs();
        String verb = Texts.of("repair", action);
        title.setText(
                Texts.get("repair.title", verb, Texts.heading(FindingTexts.name(row)), Texts.heading(row.node())));
        Button copy = SecretClipboard.button(
                "plan.copy",
                Feather.TERMINAL,
                () -> requireNonNull(preview.get()).asCommand());
        Button cancel = Views.button(Texts.get("cancel"), this::cancel);
        Button carryOut =
                Views.button(verb, this::carryOut, action == Repair.Action.REMOVE ? Styles.DANGER : Styles.ACCENT);
        copy.disableProperty().bind(preview.isNull());
        cancel.disableProperty().bind(repairing.running());
        carryOut.disableProperty().bind(preview.isNull().or(repairing.running()));
        Node working = busyWhile(previewing.running().or(repairing.running()));
        Views.append(footer, Views.withId("copyCommand", copy), working, cancel, Views.withId("carryOut", carryOut));
        ScrollPane steps = Views.spoken(Texts.get("repair.name"), Views.reading(content));
        steps.setHbarPolicy(ScrollPane.ScrollBarPolicy.NEVER);
        steps.setMinViewportHeight(110);
        steps.prefViewportHeightProperty().bind(content.heightProperty());
        if (action == Repair.Action.REREGISTER) {
            Service service = row.registration().service();
            TokenPicker picker = new TokenPicker(
                    session,
                    service == null ? row.node() : service.name(),
                    row.registration().rights(row.node()),
                    token -> preview(token.accessor()));
            picker.setPadding(new Insets(16, 24, 0, 24));
            picker.disableProperty().bind(repairing.running());
            content.getChildren().setAll(Views.paragraph(Texts.get("repair.choose"), "muted"));
            open(dialogs, picker.lookup(".text-field"), cancel, picker, steps);
        } else {
            preview(null);
            open(dialogs, cancel, cancel, steps);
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
                    content.getChildren()
                            .setAll(Views.bullets(made.steps().stream()
                                    .map(HolderPhrases::within)
                                    .toList()));
                    made.warnings()
                            .forEach(warning ->
                                    content.getChildren().add(Notice.of(Tone.WARNING, PlainText.line(warning), "")));
                },
                failure -> fail(failure, token));
    }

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
                    close();
                    repaired.accept(repair, result);
                },
                failure -> fail(failure, repair.request().token()));
    }

    private void fail(KeyturnException failure, @Nullable String token) {
        preview.set(null);
        Button again = Views.button(Texts.get("repair.again"), () -> preview(token), Styles.SMALL);
        FlowPane buttons = new FlowPane(8, 8, again);
        if (failure.code() == ErrorCode.NO_HOST_ACCESS) {
            buttons.getChildren()
                    .add(
                            0,
                            Views.button(
                                    Texts.of("remedy", Remedy.ADD_HOST_ACCESS),
                                    desk.navigation()::addHostAccess,
                                    Styles.SMALL));
        }
        content.getChildren().setAll(Notice.of(failure, buttons));
    }

    private void cancel() {
        previewing.cancel();
        close();
    }
}
