package dev.keyturn.ui.procedure;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.BadInputException;
import dev.keyturn.procedure.Pause;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ProcessHolder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.plan.ResumePlan;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderEditor;
import dev.keyturn.ui.holders.HolderWords;
import dev.keyturn.ui.session.ViewContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.beans.property.BooleanProperty;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Adds holders to a rotation that has begun, or dismisses those that were found. What is added is planned and shown first. */
final class AddHolderDialog {
    private static final double WIDTH = 860;

    private final ViewContext desk;
    private final Rotation rotation;
    private final HolderEditor editor;
    private final Notice mistake = new Notice();
    private final Map<Holder, BooleanProperty> served = new LinkedHashMap<>();
    private final Map<Holder, BooleanProperty> dismissed = new LinkedHashMap<>();

    private Dialogs.Handle planDialog = () -> {};

    AddHolderDialog(ViewContext desk, Rotation rotation) {
        this.desk = desk;
        this.editor = new HolderEditor(desk);
        this.rotation = rotation;
    }

    void open() {
        Pause pause = rotation.pause();
        boolean revoked = rotation.terms().revoked();
        boolean deciding = pause != null && pause.takesDismissal();
        List<Holder> missed = new ArrayList<>(pause == null ? List.of() : pause.missed());
        if (!deciding) {
            editCommands(missed);
        }
        VBox rows = new VBox(8);
        // After a leak, nothing gets the new secret unless a person ticks it. Neither is anything restarted that the
        // last search has found.
        for (Holder holder : missed) {
            boolean ticked = !revoked && !(holder instanceof RestartHolder || holder instanceof ProcessHolder);
            rows.getChildren().add(row(holder, ticked, deciding));
        }
        ScrollPane list = Views.scrolling(rows);
        list.setMaxHeight(240);
        Views.show(list, !missed.isEmpty());
        String text = missed.isEmpty() ? "add.text" : revoked ? "add.text.revoked" : "add.text.named";
        VBox body = new VBox(12, Views.paragraph(Texts.get(text)), list, editor, mistake);
        body.setPrefWidth(WIDTH);
        String title = Texts.get(deciding ? "add.title.found" : "add.title");
        desk.dialogs().ask(title, body, Texts.get("wizard.next"), Styles.ACCENT, dialog -> {
            try {
                preview(chosen(), dialog);
            } catch (BadInputException e) {
                mistake.show(e);
            }
        });
    }

    /** A unit's name is only a guess, so it goes into the fields, for all the nodes that need it. */
    private void editCommands(List<Holder> missed) {
        List<Holder> restarts =
                missed.stream().filter(RestartHolder.class::isInstance).toList();
        if (!restarts.isEmpty()) {
            String unit = restarts.get(0).argument();
            List<Holder> alike = restarts.stream()
                    .filter(each -> each.argument().equals(unit))
                    .toList();
            editor.fill(alike);
            missed.removeAll(alike);
        }
    }

    private Region row(Holder holder, boolean ticked, boolean dismissable) {
        String name = HolderWords.of(holder);
        CheckBox serve = new CheckBox(name);
        serve.setMnemonicParsing(false);
        serve.setWrapText(true);
        serve.getStyleClass().add("serve-holder");
        serve.setUserData(holder);
        serve.setSelected(ticked);
        serve.setDisable(holder instanceof ProcessHolder);
        served.put(holder, serve.selectedProperty());
        HBox row = Views.row(12, Views.growing(serve));
        if (dismissable) {
            ToggleButton dismiss = new ToggleButton(Texts.get("add.dismiss"));
            dismiss.getStyleClass().addAll(Styles.SMALL, "dismiss-holder");
            dismiss.setMinWidth(96);
            dismiss.setAccessibleText(dismiss.getText() + " " + name);
            dismiss.textProperty()
                    .bind(dismiss.selectedProperty()
                            .map(chosen -> Texts.get(chosen ? "add.dismiss.chosen" : "add.dismiss")));
            dismiss.setOnAction(event -> {
                serve.setSelected(false);
                mistake.clear();
            });
            serve.setOnAction(event -> {
                dismiss.setSelected(false);
                mistake.clear();
            });
            dismissed.put(holder, dismiss.selectedProperty());
            row.getChildren().add(dismiss);
        }
        return row;
    }

    private Resumption chosen() {
        List<Holder> added = new ArrayList<>(selected(served));
        List<Holder> left = selected(dismissed);
        if (!editor.isBlank() || served.isEmpty()) {
            added.add(editor.holder());
        }
        if (added.isEmpty() && left.isEmpty()) {
            throw new BadInputException(Texts.get("add.nothing"), "");
        }
        return Resumption.choosing(added, left);
    }

    private static List<Holder> selected(Map<Holder, BooleanProperty> choices) {
        return choices.keySet().stream()
                .filter(each -> requireNonNull(choices.get(each)).get())
                .toList();
    }

    /** It opens over the choice, so that Cancel leads back to that. */
    private void preview(Resumption change, Dialogs.Handle choice) {
        List<Holder> added = new ArrayList<>(change.added());
        PlanPage page = new PlanPage(desk, () -> Optional.of(added::addAll), () -> planDialog.close());
        page.setPrefSize(WIDTH, 340);
        page.getStyleClass().add("flush");
        plan(page, () -> Resumption.choosing(List.copyOf(added), change.dismissed()));
        VBox body = new VBox(12, page, page.copyButton());
        body.setPrefWidth(WIDTH);
        Consumer<Dialogs.Handle> resume = dialog -> {
            ResumePlan made = (ResumePlan) requireNonNull(page.plan.get());
            dialog.close();
            choice.close();
            desk.session().drives.resume(rotation, made.resumption(), desk.dialogs()::report);
        };
        planDialog = desk.dialogs()
                .ask(Texts.get("add.plan"), body, Texts.get("add.action"), Styles.ACCENT, page.notReady(), resume);
    }

    private void plan(PlanPage page, Supplier<Resumption> wanted) {
        Procedures procedures = desk.workspace().procedures();
        Resumption change = wanted.get();
        page.make(() -> procedures.preview(rotation.id(), change).get(0), () -> plan(page, wanted));
    }
}
