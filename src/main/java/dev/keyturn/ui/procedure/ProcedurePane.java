package dev.keyturn.ui.procedure;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.procedure.OpenAction;
import dev.keyturn.procedure.Pause;
import dev.keyturn.procedure.Remedy;
import dev.keyturn.procedure.Status;
import dev.keyturn.procedure.TrialProgress;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Stepper;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.Mark;
import dev.keyturn.ui.holders.TokenPicture;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.FollowedProcedure.Driver;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import javafx.util.Subscription;
import org.jspecify.annotations.Nullable;

/** Shows a procedure of any kind as it goes on, with a button for each action that is open. The wizard and the Rotations view both use it. */
public final class ProcedurePane extends VBox {
    /** More phases than this need a line of their own. */
    private static final int PHASES_BESIDE_BADGE = 3;

    private final ViewContext desk;
    private final Session session;
    private final TokenPicture picture;
    private final TrialBoard board = new TrialBoard(this::pause);
    private final ProcedureActions actions;
    private final ProcedureRows rowViews;
    private final Subscription following;
    private String followedId = "";
    private @Nullable FollowedProcedure shown;

    @FXML
    private Stepper manyPhases;

    @FXML
    private Stepper phases;

    @FXML
    private HBox tally;

    @FXML
    private Label progress;

    @FXML
    private ProgressBar bar;

    @FXML
    private StackPane standing;

    @FXML
    private Button forget;

    @FXML
    private FlowPane facts;

    @FXML
    private HBox header;

    @FXML
    private VBox belowHeader;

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
        this.desk = desk;
        this.session = desk.session();
        this.picture = new TokenPicture(desk);
        Views.loadInto(this, "procedure.fxml");
        // A button may be about to vanish, and the focus would then fall to the cluster switcher.
        this.actions = new ProcedureActions(desk, outcome, this::holdFocus);
        this.rowViews = new ProcedureRows(actions);
        this.following = session.procedures.subscribe((before, now) -> follow(followedId));
        Views.rows(rows, row -> rowViews.draw(requireNonNull(shown), row));
        pause.setOnAction(event -> pause());
        drawing.getChildren().addAll(board, picture);
        picture.offer(this::buttonsFor);
        forget.setOnAction(event -> actions.perform(
                requireNonNull(shown).status(), OpenAction.of(OpenAction.Type.FORGET, followedId, ""), forget));
    }

    /** The pane is invisible while there is no procedure with that ID. */
    public void follow(String wanted) {
        FollowedProcedure before = wanted.equals(followedId) ? shown : null;
        FollowedProcedure followed = session.procedure(wanted).orElse(null);
        followedId = wanted;
        shown = followed;
        setVisible(followed != null);
        if (followed != null && !followed.equals(before)) {
            drawHeader(followed);
            drawVerdict(followed);
            boolean afresh = before == null || before.driver() != followed.driver();
            drawRows(followed, afresh);
            drawPicture(followed, afresh);
            drawButtons(followed);
        }
    }

    public void dispose() {
        following.unsubscribe();
    }

    private void pause() {
        holdFocus();
        session.drives.pause(requireNonNull(shown).status().journal().leadId());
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
            Map<Holder, Mark> marks = new LinkedHashMap<>();
            rotation.deliveries().forEach(each -> marks.put(each.holder(), Mark.of(each.result(), each.detail())));
            if (rotation.terms().revoked() && !rotation.issued()) {
                rotation.terms().holders().forEach(holder -> marks.putIfAbsent(holder, Mark.danger("picture.revoked")));
            }
            Pause paused = rotation.pause();
            if (paused != null) {
                paused.missed()
                        .forEach(holder -> marks.put(
                                holder,
                                Mark.danger(rotation.terms().revoked() ? "picture.revoked" : "picture.missed")));
            }
            picture.show(
                    rotation.subject().token(),
                    marks,
                    Views.paragraph(PlainText.line(followed.status().withoutRows()), "muted", "empty-card"));
            if (afresh) {
                picture.redraw();
            }
        }
    }

    /** Returns the buttons for the causes of a pause that lie outside the procedure. */
    private Node[] remediesFor(Status status, Pause paused) {
        Stream<ErrorCode> failures = status.journal() instanceof Rotation rotation
                ? rotation.deliveries().stream().flatMap(each -> Stream.ofNullable(each.failure()))
                : Stream.empty();
        Node[] remedies = Stream.concat(Stream.of(paused.code()), failures)
                .flatMap(code -> Remedy.of(code).stream())
                .distinct()
                .flatMap(remedy -> RemedyButtons.of(desk, remedy).stream())
                .toArray(Node[]::new);
        return remedies.length == 0 ? remedies : new Node[] {new FlowPane(8, 8, remedies)};
    }

    /** Says how many places ended in each way. */
    private static String proofs(Status status) {
        return Stream.concat(
                        status.rows().stream(), status.members().stream().flatMap(member -> member.rows().stream()))
                .collect(Collectors.groupingBy(Status.Row::result, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(each -> Texts.get("verdict.count." + each.getKey().word(), each.getValue()) + " ")
                .collect(joining());
    }

    private void drawHeader(FollowedProcedure followed) {
        Status status = followed.status();
        boolean many = status.phases().size() > PHASES_BESIDE_BADGE;
        Views.show(manyPhases, many);
        Views.show(phases, !many && !status.phases().isEmpty());
        (many ? manyPhases : phases).show(status.phases(), status.phase());
        Views.show(tally, status.tally().isPresent());
        status.tally().ifPresent(count -> {
            progress.setText(count.words());
            bar.setProgress((double) count.through() / Math.max(1, count.all()));
        });
        facts.getChildren()
                .setAll(status.facts().stream().map(ProcedurePane::fact).toList());
        // The facts stand beside the badge where nothing else does.
        boolean beside = !phases.isVisible() && !tally.isVisible();
        Pane place = beside ? header : belowHeader;
        if (!place.getChildren().contains(facts)) {
            place.getChildren().add(0, facts);
        }
        Views.show(belowHeader, !beside && !status.facts().isEmpty());
        standing.getChildren().setAll(followed.badge());
        Views.show(forget, followed.driver() == Driver.NOBODY);
        Views.show(running, followed.driver() != Driver.NOBODY && !status.isFinished());
        doing.setText(
                followed.driver() == Driver.ANOTHER_KEYTURN
                        ? Texts.get("rotation.elsewhere")
                        : PlainText.line(followed.doing()));
    }

    private void drawVerdict(FollowedProcedure followed) {
        Status status = followed.status();
        Pause paused = status.pause();
        Status.Outcome interruption = status.interruption();
        if (status.isFinished()) {
            verdict.show(
                    status.isFullyChecked() ? Tone.SUCCESS : Tone.WARNING,
                    status.outcome().headline(),
                    proofs(status)
                            + status.rollbackUntil()
                                    .filter(session.now()::isBefore)
                                    .map(end -> Texts.get("verdict.undo", session.when(end)))
                                    .orElse(status.outcome().text()));
        } else if (status.badge(true) == Status.Badge.WAITING) {
            verdict.show(Tone.NEUTRAL, interruption.headline(), "");
        } else if (!followed.needsAttention()) {
            verdict.clear();
        } else if (paused == null) {
            verdict.show(Tone.DANGER, interruption.headline(), interruption.text());
        } else {
            String member = status.pausedMember()
                    .map(each -> Texts.heading(each.title()) + ": ")
                    .orElse("");
            verdict.show(
                    status.isExposed() ? Tone.DANGER : Tone.WARNING,
                    member + Texts.sentence(paused.message()),
                    Texts.sentence(paused.hint()),
                    remediesFor(status, paused));
        }
        warnings.showWarnings(status.warnings(), status.notChecked());
        notes.setText(status.notes().stream().map(PlainText::line).collect(joining("\n")));
        Views.show(remarks, !status.notes().isEmpty());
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

    private static Node fact(Status.Fact fact) {
        Label label = Views.label(fact.label(), "muted");
        label.setMinWidth(30);
        Label value = Views.label(
                PlainText.shorten(PlainText.line(fact.value()), 48),
                fact.detail().isEmpty() ? "mono" : "label");
        return Views.row(8, label, value);
    }
}
