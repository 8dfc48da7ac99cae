package dev.keyturn.ui.procedure;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Remedy;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.token.edit.TokenEdit;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.ui.common.HolderPhrases;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.holders.HolderWords;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.layout.FlowPane;

/** Says in the notice how a procedure has ended, or why it has stopped and what would help. */
record ProcedureVerdict(ViewContext desk, Notice verdict) {
    void show(FollowedProcedure followed) {
        Session session = desk.session();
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
                                    .orElse(status.outcome().text()),
                    buttons(status.followUps().stream(), List.of()));
        } else if (status.badge(true) == Status.Badge.WAITING) {
            verdict.show(followed.isWaiting() ? Tone.INFO : Tone.NEUTRAL, interruption.headline(), interruption.text());
        } else if (!followed.needsAttention()) {
            verdict.clear();
        } else if (paused == null) {
            verdict.show(Tone.DANGER, interruption.headline(), interruption.text());
        } else {
            List<Holder> holders = HolderWords.knownTo(status);
            String member = status.pausedMember()
                    .map(each -> Texts.heading(each.title()) + ": ")
                    .orElse("");
            verdict.show(
                    status.isExposed() ? Tone.DANGER : Tone.WARNING,
                    member + HolderPhrases.sentence(paused.message(), holders),
                    HolderPhrases.sentence(paused.hint(), holders),
                    remediesFor(status, paused));
            verdict.explain(paused.code());
        }
    }

    /** Returns the buttons for the causes of a pause that lie outside the procedure. */
    private Node[] remediesFor(Status status, Pause paused) {
        List<Delivery> failed = status.pausedMember().orElse(status).journal() instanceof Rotation rotation
                ? rotation.deliveries().stream()
                        .filter(each -> each.failure() != null)
                        .toList()
                : List.of();
        Stream<ErrorCode> causes = Stream.concat(
                Stream.of(paused.code()), failed.stream().flatMap(each -> Stream.ofNullable(each.failure())));
        return buttons(
                causes.flatMap(code -> Remedy.of(code).stream()),
                failed.stream()
                        .flatMap(each -> each.holder().nodes().stream())
                        .map(NodePattern::text)
                        .toList());
    }

    private Node[] buttons(Stream<Remedy> offered, List<String> nodes) {
        Node[] remedies = offered.distinct()
                .flatMap(remedy -> RemedyButtons.of(desk, remedy, nodes).stream())
                .toArray(Node[]::new);
        return remedies.length == 0 ? remedies : new Node[] {new FlowPane(8, 8, remedies)};
    }

    /** Says how many places ended in each way. */
    private static String proofs(Status status) {
        if (status.journal() instanceof TokenEdit) {
            return "";
        }
        return Stream.concat(
                        status.rows().stream(), status.members().stream().flatMap(member -> member.rows().stream()))
                .collect(Collectors.groupingBy(Status.Row::result, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(each -> Texts.get("verdict.count." + each.getKey().word(), each.getValue()) + " ")
                .collect(joining());
    }
}
