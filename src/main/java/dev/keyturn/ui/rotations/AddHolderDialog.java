package dev.keyturn.ui.rotations;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.Pause;
import dev.keyturn.procedure.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.plan.ResumePlan;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javafx.geometry.Pos;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Adds holders to a rotation that has begun, or dismisses those that were found. What is added is planned and shown first. */
final class AddHolderDialog {
    private static final double WIDTH = 760;

    private final ViewContext desk;
    private final Rotation rotation;
    private final HolderEditor editor = new HolderEditor();
    private final Notice mistake = new Notice();
    private final Map<Holder, CheckBox> served = new LinkedHashMap<>();
    private final Map<Holder, ToggleButton> dismissed = new LinkedHashMap<>();

    AddHolderDialog(ViewContext desk, Rotation rotation) {
        this.desk = desk;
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
        // After a leak, nothing gets the new secret unless a person ticks it.
        missed.forEach(holder -> rows.getChildren().add(row(holder, !revoked, deciding)));
        ScrollPane list = new ScrollPane(rows);
        list.setFitToWidth(true);
        list.setMaxHeight(240);
        Views.show(list, !missed.isEmpty());
        String text = missed.isEmpty() ? "add.text" : revoked ? "add.text.revoked" : "add.text.named";
        VBox body = new VBox(12, Views.paragraph(Texts.get(text)), list, editor.root(), mistake);
        body.setPrefWidth(WIDTH);
        desk.dialogs()
                .ask(
                        Texts.get(deciding ? "add.title.found" : "add.title"),
                        body,
                        Texts.get("wizard.next"),
                        Styles.ACCENT,
                        dialog -> {
                            try {
                                preview(chosen(), dialog);
                            } catch (BadInputException e) {
                                mistake.show(e);
                            }
                        });
    }

    /** A command is only proposed, so it goes into the fields, for all the nodes that need it. */
    private void editCommands(List<Holder> missed) {
        missed.stream()
                .filter(each -> each.kind() == Holder.Kind.RUN)
                .findFirst()
                .ifPresent(first -> {
                    List<Holder> alike = missed.stream()
                            .filter(each -> each.kind() == Holder.Kind.RUN
                                    && each.argument().equals(first.argument()))
                            .toList();
                    editor.fill(new Holder(
                            Holder.Kind.RUN,
                            alike.stream()
                                    .flatMap(each -> each.nodes().stream())
                                    .toList(),
                            first.argument(),
                            first.folder()));
                    missed.removeAll(alike);
                });
    }

    private Region row(Holder holder, boolean ticked, boolean dismissable) {
        String name = PlainText.line(holder.toString());
        CheckBox serve = new CheckBox(name);
        serve.setMnemonicParsing(false);
        serve.setWrapText(true);
        serve.setMaxWidth(Double.MAX_VALUE);
        serve.getStyleClass().addAll("mono", "serve-holder");
        serve.setSelected(ticked);
        served.put(holder, serve);
        HBox.setHgrow(serve, Priority.ALWAYS);
        HBox row = new HBox(12, serve);
        row.setAlignment(Pos.CENTER_LEFT);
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
            dismissed.put(holder, dismiss);
            row.getChildren().add(dismiss);
        }
        return row;
    }

    private Resumption chosen() {
        List<Holder> added = new ArrayList<>(served.keySet().stream()
                .filter(each -> requireNonNull(served.get(each)).isSelected())
                .toList());
        List<Holder> left = dismissed.keySet().stream()
                .filter(each -> requireNonNull(dismissed.get(each)).isSelected())
                .toList();
        if (!editor.isBlank() || served.isEmpty()) {
            added.add(editor.holder());
        }
        if (added.isEmpty() && left.isEmpty()) {
            throw new BadInputException(Texts.get("add.nothing"), "");
        }
        return Resumption.choosing(added, left);
    }

    /** It opens over the choice, so that Cancel leads back to that. */
    private void preview(Resumption change, Dialogs.Handle choice) {
        PlanPage page = new PlanPage((made, again) -> List.of());
        page.root().setPrefSize(WIDTH, 260);
        page.root().getStyleClass().add("flush");
        Session session = desk.session();
        Runnable plan = new Runnable() {
            @Override
            public void run() {
                page.make(
                        () -> session.workspace
                                .procedures()
                                .preview(rotation.id(), change)
                                .get(0),
                        this);
            }
        };
        plan.run();
        Button copy = new Button(Texts.get("plan.copy"), new FontIcon(Feather.TERMINAL));
        copy.disableProperty().bind(page.plan.isNull());
        copy.setOnAction(event ->
                SecretClipboard.copyText(requireNonNull(page.plan.get()).asCommand(), copy));
        VBox body = new VBox(12, page.root(), copy);
        body.setPrefWidth(WIDTH);
        desk.dialogs()
                .ask(
                        Texts.get("add.plan"),
                        body,
                        Texts.get("add.action"),
                        Styles.ACCENT,
                        page.plan.map(made -> !made.canStart()).orElse(true),
                        dialog -> {
                            ResumePlan made = (ResumePlan) requireNonNull(page.plan.get());
                            dialog.close();
                            choice.close();
                            session.drives.resume(rotation, made.resumption(), desk.dialogs()::report);
                        });
    }
}
