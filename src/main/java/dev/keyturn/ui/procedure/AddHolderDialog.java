package dev.keyturn.ui.procedure;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.BadInputException;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Resumption;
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
import dev.keyturn.ui.holders.Mark;
import dev.keyturn.ui.holders.TokenPicture;
import dev.keyturn.ui.session.ViewContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.beans.binding.Bindings;
import javafx.collections.FXCollections;
import javafx.collections.ObservableSet;
import javafx.collections.SetChangeListener;
import javafx.scene.control.Button;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Adds holders to a rotation that has begun, or dismisses those that were found. What is added is planned and shown first. */
final class AddHolderDialog {
    private static final double WIDTH = 860;

    private final ViewContext desk;
    private final Rotation rotation;
    private final HolderEditor editor;
    private final Notice mistake = new Notice();
    private final Map<Holder, Mark> offered = new LinkedHashMap<>();
    private final ObservableSet<Holder> served = FXCollections.observableSet(new LinkedHashSet<>());
    private final ObservableSet<Holder> dismissed = FXCollections.observableSet(new LinkedHashSet<>());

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

        // After a leak, nothing gets the new secret unless a person ticks it. Neither is anything restarted that the
        // last search has found.
        for (Holder holder : missed) {
            offered.put(holder, Mark.danger(revoked ? "picture.revoked" : "picture.missed"));
            if (!revoked && !(holder instanceof RestartHolder || holder instanceof ProcessHolder)) {
                served.add(holder);
            }
        }
        ScrollPane list = Views.scrolling(picture(deciding));
        list.setMaxHeight(260);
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

    private TokenPicture picture(boolean dismissable) {
        TokenPicture picture = new TokenPicture(desk);
        served.addListener((SetChangeListener<Holder>) change -> {
            dismissed.remove(change.getElementAdded());
            mistake.clear();
        });
        picture.tick(served, ProcessHolder.class::isInstance);
        picture.offer(holders -> dismissable ? List.of(dismissButton(holders, picture)) : List.of());
        picture.show(rotation.subject().token(), offered, new Region());
        return picture;
    }

    private Button dismissButton(List<Holder> holders, TokenPicture picture) {
        Runnable toggle = () -> {
            if (!dismissed.removeAll(holders)) {
                served.removeAll(holders);
                dismissed.addAll(holders);
            }
            mistake.clear();
            picture.redraw();
        };
        Button dismiss = Views.button("", toggle, "row-action", "dismiss-holder");
        dismiss.textProperty()
                .bind(Bindings.createStringBinding(
                        () -> Texts.get(dismissed.containsAll(holders) ? "add.dismiss.chosen" : "add.dismiss"),
                        dismissed));
        dismiss.setAccessibleText(Texts.get("add.dismiss") + " " + Texts.few(holders, HolderWords::of));
        return dismiss;
    }

    private Resumption chosen() {
        List<Holder> added = new ArrayList<>(
                offered.keySet().stream().filter(served::contains).toList());
        List<Holder> left = List.copyOf(dismissed);
        if (!editor.isBlank() || offered.isEmpty()) {
            added.add(editor.holder());
        }
        if (added.isEmpty() && left.isEmpty()) {
            throw new BadInputException(Texts.get("add.nothing"), "");
        }
        return Resumption.choosing(added, left);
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
