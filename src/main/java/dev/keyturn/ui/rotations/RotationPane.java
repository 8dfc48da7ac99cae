package dev.keyturn.ui.rotations;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.Result;
import dev.keyturn.rotation.Delivery;
import dev.keyturn.rotation.Pause;
import dev.keyturn.rotation.Resumption;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.tokens.Holder;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.RotationStatus;
import dev.keyturn.ui.common.Stepper;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.fxml.FXML;
import javafx.geometry.Pos;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** One rotation as it stands, holder by holder. The wizard and the Rotations view both show it. */
final class RotationPane extends UndertakingPane<RotationStatus> {
    private static final List<Rotation.Phase> PHASES = List.of(Rotation.Phase.values());

    private final Desk desk;
    private final RotationActions actions;
    private final Region root;

    @FXML
    private Stepper phases;

    @FXML
    private Label oldAccessor;

    @FXML
    private Label newAccessor;

    @FXML
    private Notice warnings;

    @FXML
    private ListView<Delivery> deliveries;

    @FXML
    private Label noHolders;

    @FXML
    private ScrollPane remarks;

    @FXML
    private Label notes;

    @FXML
    private Button addHolder;

    @FXML
    private Button overrule;

    @FXML
    private Button copySecret;

    RotationPane(Desk desk) {
        super(desk.session(), desk.session().rotations);
        this.desk = desk;
        this.actions = new RotationActions(desk);
        this.root = Views.load(this, "rotation.fxml");
    }

    @FXML
    private void initialize() {
        Views.rows(deliveries, this::row);
        on(resume, rotation -> actions.resume(rotation, Resumption.AS_IT_IS));
        on(addHolder, rotation -> new AddHolderDialog(desk, rotation).open());
        on(overrule, rotation -> actions.overrule(rotation, requireNonNull(rotation.pause())));
        on(copySecret, rotation -> actions.copySecret(rotation, copySecret));
        on(rollBack, rotation -> actions.rollBack(rotation));
        on(forget, rotation -> actions.forget(rotation));
    }

    @Override
    public Region root() {
        return root;
    }

    @Override
    Optional<RotationStatus> find(String id) {
        return session.rotation(id);
    }

    @Override
    ListView<?> rows() {
        return deliveries;
    }

    @Override
    void draw(RotationStatus status, boolean afresh) {
        Rotation rotation = status.rotation();
        boolean revoked = rotation.terms().revoked();
        phases.setVisible(!rotation.lacksSuccessor());
        phases.show(
                PHASES.subList(0, revoked ? 2 : 3).stream()
                        .map(each -> Texts.of(rotation.reverse() ? "phase.reverse" : "phase", each))
                        .toList(),
                PHASES.indexOf(rotation.phase()));
        oldAccessor.setText(rotation.old().accessor());
        newAccessor.setText(
                rotation.lacksSuccessor() ? "\u2013" : rotation.successor().accessor());
        boolean idle = status.driver() == RotationStatus.Driver.NOBODY;
        drawVerdict(status);
        if (afresh || !deliveries.getItems().equals(rotation.deliveries())) {
            deliveries.getItems().setAll(rotation.deliveries());
            if (status.needsAttention()) {
                rotation.deliveries().stream()
                        .filter(each -> !each.isSettled())
                        .findFirst()
                        .ifPresent(deliveries::scrollTo);
            }
        }
        noHolders.setText(Texts.get(
                rotation.lacksSuccessor()
                        ? "rotation.nosuccessor"
                        : rotation.reverse() ? "rotation.untouched" : "rotation.noholders"));
        boolean offered = idle && rotation.offersSuccessor();
        resume.setText(Texts.get(rotation.lacksSuccessor() ? "action.successor" : "action.resume"));
        warnings.showWarnings(rotation.warnings(), rotation.unchecked());
        notes.setText(rotation.notes().stream().map(PlainText::line).collect(joining("\n")));
        Views.show(remarks, !notes.getText().isEmpty());

        Pause paused = rotation.pause();
        boolean undoable = rotation.rollbackUntil()
                .filter(end -> end.isAfter(session.now()))
                .isPresent();
        Views.show(
                resume,
                offered
                        || (status.needsAttention()
                                && (paused == null || !paused.code().equals(Pause.MANUAL))));
        Views.show(addHolder, idle && rotation.takesHolders() && (revoked || rotation.issued()));
        addHolder.setText(Texts.get(paused != null && paused.takesDismissal() ? "action.decide" : "action.add"));
        if (paused != null && paused.needsRollback() && !rotation.reverse() && !revoked) {
            lead(rollBack, addHolder);
        } else {
            // The holders that a revocation serves unasked are down, and do not wait for a decision on the others.
            boolean waiting = paused != null
                    && paused.code().equals(Pause.REVOKED)
                    && !rotation.terms().holders().isEmpty();
            lead(paused != null && paused.needsHolder() && !waiting ? addHolder : resume, addHolder);
        }
        Views.show(overrule, idle && paused != null && paused.canBeOverruled() && !paused.takesDismissal());
        Views.show(
                copySecret,
                idle
                        && (paused == null || !paused.code().equals(Pause.MANUAL))
                        && rotation.issued()
                        && !rotation.successor().secret().isEmpty());
        Views.show(rollBack, idle && !revoked && !rotation.reverse() && (undoable || !rotation.isFinished()));
    }

    private void drawVerdict(RotationStatus status) {
        Rotation rotation = status.rotation();
        Pause paused = rotation.pause();
        Tone finished = rotation.isFullyChecked() ? Tone.SUCCESS : Tone.WARNING;
        if (rotation.terms().revoked() && rotation.isFinished()) {
            verdict.show(
                    finished,
                    Texts.get(rotation.issued() ? "verdict.replaced" : "verdict.revoked"),
                    Texts.get(rotation.offersSuccessor() ? "verdict.offer" : "verdict.never"));
        } else if (rotation.isWaiting()) {
            verdict.show(Tone.NEUTRAL, Texts.get("verdict.waiting"), "");
        } else if (rotation.state() == Rotation.State.DONE) {
            verdict.show(
                    finished,
                    Texts.get(rotation.terms().initialManagement() ? "verdict.emptied" : "verdict.done"),
                    rotation.rollbackUntil()
                            .map(end -> Texts.get("verdict.undo", Texts.time(end)))
                            .orElse(Texts.get("verdict.final")));
        } else if (rotation.state() == Rotation.State.ROLLED_BACK) {
            verdict.show(finished, Texts.get("verdict.rolledback"), "");
        } else if (status.isInterrupted()) {
            verdict.show(
                    Tone.DANGER,
                    Texts.get("verdict.interrupted"),
                    Texts.get(rotation.isExposed() ? "verdict.exposed" : "verdict.safe"));
        } else if (paused != null && status.needsAttention()) {
            verdict.show(
                    rotation.isExposed() ? Tone.DANGER : Tone.WARNING,
                    Texts.sentence(paused.message()),
                    Texts.sentence(paused.hint()));
        } else {
            verdict.clear();
        }
    }

    private Region row(Delivery delivery) {
        String name = PlainText.line(delivery.holder().toString());
        VBox text = new VBox(2, Views.paragraph(name, "mono", "strong"));
        if (!delivery.detail().isEmpty()) {
            text.getChildren().add(Views.paragraph(Texts.sentence(delivery.detail()), "muted"));
        }
        HBox.setHgrow(text, Priority.ALWAYS);
        HBox row = new HBox(12, text);
        RotationStatus status = shown;
        boolean waiting = delivery.holder().kind() == Holder.Kind.MANUAL && delivery.touched() && !delivery.isSettled();
        if (status != null
                && status.needsAttention()
                && (waiting
                        || (delivery.result() == Result.FAILED
                                && delivery.holder().kind() != Holder.Kind.KEYTURN))) {
            if (waiting) {
                Button copy = new Button(Texts.get("action.secret"), new FontIcon(Feather.COPY));
                copy.getStyleClass().addAll(Styles.ACCENT, "row-action");
                copy.setMinWidth(Region.USE_PREF_SIZE);
                on(copy, rotation -> actions.copySecret(rotation, copy));
                row.getChildren().add(copy);
            }
            Button confirm = Views.button(Texts.get("action.confirm"), () -> {}, "row-action", "confirm-holder");
            on(confirm, rotation -> actions.confirm(rotation, delivery));
            confirm.setAccessibleText(Texts.get("action.confirm") + ": " + name);
            row.getChildren().add(confirm);
        }
        String word = Texts.of("result", delivery.result());
        row.getChildren().add(Results.badge(delivery.result()));
        row.setAlignment(Pos.CENTER_LEFT);
        row.setAccessibleText(name + ": " + word + ". " + delivery.detail());
        return row;
    }

    private void on(Button button, Consumer<Rotation> action) {
        onShown(button, status -> action.accept(status.rotation()));
    }
}
