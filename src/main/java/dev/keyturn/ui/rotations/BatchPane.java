package dev.keyturn.ui.rotations;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.rotation.Batch;
import dev.keyturn.rotation.BatchStatus;
import dev.keyturn.rotation.Pause;
import dev.keyturn.rotation.Resumption;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.RotationStatus;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.ProgressBar;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** A batch as it stands, token by token. */
final class BatchPane extends UndertakingPane<RotationStatus> {
    private final Desk desk;
    private final BatchActions actions;
    private final Region root;

    @FXML
    private Label progress;

    @FXML
    private ProgressBar bar;

    @FXML
    private VBox leftOut;

    @FXML
    private ListView<Rotation> members;

    @FXML
    private Button overrule;

    @FXML
    private Button skip;

    @FXML
    private Button review;

    BatchPane(Desk desk) {
        super(desk.session(), desk.session().leads);
        this.desk = desk;
        this.actions = new BatchActions(desk);
        this.root = Views.load(this, "batch.fxml");
    }

    static String waveName(int wave) {
        return wave == 1 ? Texts.get("batch.canary") : Texts.get("batch.wave.name", wave);
    }

    static Node skipped(List<Batch.Skipped> skipped) {
        return Notice.of(
                Tone.WARNING,
                Texts.get("batch.skipped", PlainText.count(skipped.size(), "token")),
                "",
                Views.lines(skipped.stream()
                        .map(each -> Texts.heading(each.title()) + ": " + PlainText.line(each.reason()) + ".")
                        .toList()));
    }

    @FXML
    private void initialize() {
        Views.rows(members, this::row);
        on(resume, batch -> actions.resume(batch, Resumption.AS_IT_IS, null));
        on(overrule, actions::overrule);
        on(skip, actions::skipMore);
        on(review, batch -> batch.paused().ifPresent(this::showDetails));
        on(rollBack, actions::rollBack);
        on(forget, actions::forget);
    }

    @Override
    public Region root() {
        return root;
    }

    @Override
    Optional<RotationStatus> find(String id) {
        return session.lead(id).filter(status -> status.batch() != null);
    }

    @Override
    ListView<?> rows() {
        return members;
    }

    @Override
    void draw(RotationStatus status, boolean afresh) {
        BatchStatus batch = requireNonNull(status.batch());
        boolean idle = status.driver() == RotationStatus.Driver.NOBODY;
        boolean reverse = batch.batch().reverse();
        progress.setText(Texts.get(
                reverse ? "batch.progress.back" : "batch.progress",
                batch.arrived(),
                batch.members().size()));
        bar.setProgress((double) batch.arrived() / batch.members().size());
        drawVerdict(status, batch);
        leftOut.getChildren()
                .setAll(
                        batch.batch().skipped().isEmpty()
                                ? List.of()
                                : List.of(skipped(batch.batch().skipped())));
        Views.show(leftOut, !leftOut.getChildren().isEmpty());
        if (afresh || !members.getItems().equals(batch.members())) {
            members.getItems().setAll(batch.members());
            batch.paused().filter(member -> idle).ifPresent(members::scrollTo);
        }
        Optional<Pause> paused = batch.paused().map(Rotation::pause).filter(any -> idle);
        Views.show(resume, status.needsAttention());
        boolean needsHolder = paused.filter(Pause::needsHolder).isPresent();
        Views.show(review, needsHolder);
        lead(
                needsHolder ? review : paused.filter(Pause::needsRollback).isPresent() && !reverse ? rollBack : resume,
                review);
        Views.show(overrule, paused.filter(Pause::canBeOverruled).isPresent());
        Views.show(skip, paused.isPresent() && !reverse);
        Views.show(
                rollBack,
                idle
                        && !reverse
                        && batch.members().stream()
                                .anyMatch(each -> !each.isFinished()
                                        || each.rollbackUntil()
                                                .filter(session.now()::isBefore)
                                                .isPresent()));
    }

    private void drawVerdict(RotationStatus status, BatchStatus batch) {
        Pause paused = status.rotation().pause();
        if (batch.isFinished()) {
            List<String> unseen = batch.members().stream()
                    .flatMap(each -> Stream.concat(
                            each.warnings().stream(),
                            each.unchecked().stream().map(gap -> gap.source() + ": " + gap.message() + ".")))
                    .distinct()
                    .map(PlainText::line)
                    .toList();
            boolean watched = batch.members().stream()
                    .allMatch(each -> each.coverage() == Rotation.Coverage.FULL || !each.issued());
            String said = Texts.get(
                    batch.batch().reverse() ? "batch.rolledback" : "batch.done",
                    PlainText.count(batch.arrived(), "token"));
            verdict.show(
                    unseen.isEmpty() && batch.isFullyChecked() ? Tone.SUCCESS : Tone.WARNING,
                    said,
                    watched ? "" : Texts.get("batch.unwatched"),
                    unseen.isEmpty() ? new Node[0] : new Node[] {Views.lines(unseen)});
        } else if (status.isInterrupted()) {
            verdict.show(
                    Tone.DANGER,
                    Texts.get("batch.interrupted"),
                    Texts.get(status.rotation().isExposed() ? "verdict.exposed" : "batch.safe"));
        } else if (paused != null && status.needsAttention()) {
            verdict.show(
                    status.rotation().isExposed() ? Tone.DANGER : Tone.WARNING,
                    Texts.heading(status.rotation().title()) + ": " + Texts.sentence(paused.message()),
                    Texts.sentence(paused.hint()));
        } else {
            verdict.clear();
        }
    }

    private Region row(Rotation member) {
        RotationStatus lead = requireNonNull(shown);
        String title = Texts.heading(member.title());
        Label wave = Views.label(waveName(requireNonNull(lead.batch()).waveOf(member)), "muted");
        wave.setMinWidth(64);
        VBox text = new VBox(
                2,
                Views.paragraph(title, "strong"),
                Views.paragraph(
                        PlainText.line(PlainText.few(member.deliveries().stream()
                                .map(each -> each.holder().toString())
                                .toList())),
                        "mono",
                        "muted"));
        HBox.setHgrow(text, Priority.ALWAYS);
        Label badge = member.isWaiting()
                ? Tone.NEUTRAL.badge(Texts.get("state.waiting"), Feather.CLOCK)
                : new RotationStatus(member, lead.driver(), "").badge();
        Button details =
                Views.button(Texts.get("overview.details"), () -> showDetails(member), "row-action", Styles.FLAT);
        details.setAccessibleText(details.getText() + ": " + title);
        HBox row = new HBox(10, wave, text, badge, details);
        row.setAlignment(Pos.CENTER_LEFT);
        row.setAccessibleText(wave.getText() + ", " + title + ": " + badge.getText());
        return row;
    }

    private void showDetails(Rotation member) {
        RotationPane pane = new RotationPane(desk);
        pane.follow(member.id());
        pane.root().setPrefSize(760, 420);
        desk.dialogs().tell(Texts.heading(member.title()), pane.root(), pane::dispose);
    }

    private void on(Button button, Consumer<BatchStatus> action) {
        onShown(button, status -> action.accept(requireNonNull(status.batch())));
    }
}
