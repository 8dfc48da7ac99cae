package dev.keyturn.ui.rotations;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.rotation.Plan;
import dev.keyturn.rotation.ResumePlan;
import dev.keyturn.rotation.Resumption;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.ui.common.Session;
import dev.keyturn.ui.common.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.scene.Node;
import org.kordamp.ikonli.feather.Feather;

/** The plan for the holders that join a rotation after its start. */
record ResumeProposal(Rotation rotation, Resumption change, ResumePlan plan) implements Proposal {
    @Override
    public List<Blocker> blockers() {
        return plan.openBlockers();
    }

    @Override
    public List<Phase> phases() {
        return Stream.of(
                        new Phase(
                                Texts.of("phase", Rotation.Phase.DELIVER),
                                Feather.SEND,
                                plan.steps().stream().map(Plan.Step::text).toList()),
                        new Phase(
                                Texts.get("add.dismiss"),
                                Feather.SLASH,
                                change.dismissed().stream()
                                        .map(each -> Texts.get("add.dismissed", PlainText.line(each.toString())))
                                        .toList()))
                .filter(phase -> !phase.changes().isEmpty())
                .toList();
    }

    @Override
    public List<String> warnings() {
        return plan.warnings();
    }

    @Override
    public List<Node> details(Runnable replan) {
        return List.of();
    }

    @Override
    public Proposal accepting(Set<Blocker.Code> codes) {
        return new ResumeProposal(rotation, change.accepting(codes), plan);
    }

    @Override
    public boolean canStart() {
        return Blocker.open(blockers(), change.accepted()).isEmpty();
    }

    @Override
    public String asCommand() {
        List<String> words = new ArrayList<>(List.of("keyturn", "rotation", "resume", rotation.id()));
        change.added().forEach(holder -> words.addAll(List.of("--to", holder.toString())));
        change.dismissed().forEach(holder -> words.addAll(List.of("--dismiss", holder.toString())));
        change.accepted().stream().sorted().forEach(code -> words.addAll(List.of("--accept", code.word())));
        return words.stream().map(PlainText::shellWord).collect(joining(" "));
    }

    @Override
    public void start(Session session, Consumer<String> identified, Consumer<KeyturnException> refused) {
        session.drives.drive(
                rotation,
                (listener, cancellation) ->
                        session.workspace.rotations().resume(rotation.id(), change, listener, cancellation),
                identified,
                refused);
    }
}
