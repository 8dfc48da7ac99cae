package dev.keyturn.ui.procedure;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.procedure.model.TrialProgress;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.ui.common.HolderPhrases;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderWords;
import dev.keyturn.ui.holders.Mark;
import dev.keyturn.ui.holders.TokenPicture;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.FollowedProcedure.Driver;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.Comparator;
import java.util.List;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import javafx.util.Subscription;
import org.jspecify.annotations.Nullable;

/** Shows a procedure of any kind as it goes on, with a button for each action that is open. The wizard and the Rotations view both use it. */
public final class ProcedurePane extends VBox {

    private final Session session;
    private final TokenPicture picture;
    private final TrialBoard board = new TrialBoard(this::pause);
    private final Label notesUnderPicture = Views.paragraph("", "muted");
    private final ProcedureHeader header = new ProcedureHeader(this::forget);
    private final ProcedureVerdict verdicts;
    private final ProcedureActions actions;
    private final ProcedureRows rowViews;
    private final Subscription following;
    private String followedId = "";
    private @Nullable FollowedProcedure shown;

    @FXML
    private HBox running;

    @FXML
    private Label doing;

    @FXML
    private Notice verdict;

    @FXML
    private Notice warnings;

    @FXML
    private Notice outcome;

    @FXML
    private ListView<Object> rows;

    @FXML
    private Label noRows;

    @FXML
    private ScrollPane scrolling;

    @FXML
    private VBox drawing;

    @FXML
    private ScrollPane remarks;

    @FXML
    private Label notes;

    @FXML
    private FlowPane buttons;

    @FXML
    private Button pause;

    public ProcedurePane(ViewContext desk) {

        this.session = desk.session();
        this.picture = new TokenPicture(desk);
        Views.loadInto(this, "procedure.fxml");
        // A button may be about to vanish, and the focus would then fall to the cluster switcher.
        this.actions = new ProcedureActions(desk, outcome, this::holdFocus);
        this.verdicts = new ProcedureVerdict(desk, verdict);
        this.rowViews = new ProcedureRows(actions);
        this.following = session.procedures.subscribe((before, now) -> follow(followedId));
        Views.rows(rows, row -> rowViews.draw(requireNonNull(shown), row));
        pause.setOnAction(event -> pause());
        drawing.getChildren().addAll(board, picture, notesUnderPicture);
        picture.offer(this::buttonsFor);
        getChildren().add(0, header);
    }

    /** The pane is invisible while there is no procedure with that ID. */
    public void follow(String wanted) {
        FollowedProcedure before = wanted.equals(followedId) ? shown : null;
        FollowedProcedure followed = session.procedure(wanted).orElse(null);
        followedId = wanted;
        shown = followed;
        setVisible(followed != null);
        if (followed != null && !followed.equals(before)) {
            header.show(followed);
            drawRemarks(followed);
            boolean afresh = before == null || before.driver() != followed.driver();
            drawRows(followed, afresh);
            drawPicture(followed, afresh);
            drawButtons(followed);
        }
    }

    /** Asks whether to roll a procedure back, from a view that does not show it. */
    public static void offerRollback(ViewContext desk, Status status) {
        new ProcedureActions(desk, new Notice(), () -> {})
                .perform(status, OpenAction.rollBack(status.id()), new Button());
    }

    public void dispose() {
        following.unsubscribe();
    }

    private void pause() {
        holdFocus();
        session.drives.pause(requireNonNull(shown).status().journal().leadId());
    }

    private void forget(Button source) {
        actions.perform(requireNonNull(shown).status(), OpenAction.of(OpenAction.Type.FORGET, followedId, ""), source);
    }

    private void holdFocus() {
        (rows.isVisible() ? rows : scrolling).requestFocus();
    }

    /** A folded line's buttons are for its first holder. The others follow once that is settled. */
    private List<Node> buttonsFor(List<Holder> holders) {
        FollowedProcedure followed = requireNonNull(shown);
        String name = holders.get(0).toString();
        return followed.needsAttention()
                ? followed.status().rows().stream()
                        .filter(row -> row.name().equals(name))
                        .findFirst()
                        .map(row -> rowViews.buttonsFor(followed, row))
                        .orElse(List.of())
                : List.of();
    }

    /** A token's procedure is drawn as its picture, and any other as a list. */
    private void drawPicture(FollowedProcedure followed, boolean afresh) {
        TrialProgress trial = followed.status().isExposed() ? followed.trial() : null;
        Rotation rotation = followed.status().journal() instanceof Rotation own ? own : null;
        Views.show(board, trial != null);
        Views.show(picture, rotation != null);
        Views.show(rows, rotation == null);
        Views.show(scrolling, trial != null || rotation != null);
        if (trial != null) {
            board.show(trial);
            Views.show(running, false);
        }
        if (rotation != null) {
            Label none = Views.paragraph(
                    PlainText.line(HolderPhrases.within(followed.status().withoutRows())), "muted", "empty-card");
            picture.show(rotation.subject().token(), Mark.ofRotation(rotation), none);
            if (afresh) {
                picture.redraw();
            }
        }
    }

    private void drawRemarks(FollowedProcedure followed) {
        Status status = followed.status();
        Views.show(running, followed.driver() != Driver.NOBODY && !status.isFinished());
        List<Holder> holders = HolderWords.knownTo(status);
        boolean elsewhere = followed.driver() == Driver.ANOTHER_KEYTURN;
        doing.setText(
                elsewhere
                        ? Texts.get("rotation.elsewhere")
                        : PlainText.line(HolderPhrases.within(followed.doing(), holders)));
        verdicts.show(followed);
        warnings.showWarnings(
                status.warnings().stream()
                        .map(warning -> HolderPhrases.within(warning, holders))
                        .toList(),
                HolderPhrases.within(status.gaps(), holders));
        notes.setText(status.notes().stream()
                .map(note -> PlainText.line(HolderPhrases.within(note, holders)))
                .collect(joining("\n")));
        boolean pictured = status.journal() instanceof Rotation;
        notesUnderPicture.setText(notes.getText());
        Views.show(notesUnderPicture, pictured && !status.notes().isEmpty());
        Views.show(remarks, !pictured && !status.notes().isEmpty());
    }

    /** Afresh means that it is another procedure, or has another driver. */
    private void drawRows(FollowedProcedure followed, boolean afresh) {
        Status status = followed.status();
        List<?> items = status.journal() instanceof Rotation
                ? List.of()
                : status.members().isEmpty() ? status.rows() : status.members();
        rows.setAccessibleText(Texts.get("rows." + (status.members().isEmpty() ? status.rowKind() : "token")));
        noRows.setText(PlainText.line(status.withoutRows()));
        if (afresh) {
            outcome.clear();
        }
        if (afresh || !rows.getItems().equals(items)) {
            rows.getItems().setAll(items);
            if (followed.needsAttention() && !items.isEmpty()) {
                status.rows().stream()
                        .filter(row -> row.result() == Result.PENDING || row.result() == Result.FAILED)
                        .findFirst()
                        .ifPresent(rows::scrollTo);
                status.pausedMember().ifPresent(rows::scrollTo);
            }
        }
    }

    private void drawButtons(FollowedProcedure followed) {
        Status status = followed.status();
        Views.show(pause, followed.driver() == Driver.THIS_WINDOW && !status.isFinished() && !board.isVisible());
        buttons.getChildren().retainAll(pause);
        if (followed.driver() == Driver.NOBODY) {
            status.actions(session.now()).stream()
                    .filter(action -> !action.label().isEmpty())
                    .sorted(Comparator.comparing(OpenAction::type))
                    .forEach(action -> buttons.getChildren().add(actions.button(status, action)));
        }
    }
}
