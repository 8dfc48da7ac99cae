package dev.keyturn.ui.rotations;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.rotation.Plan;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.rotation.RotationListener;
import dev.keyturn.rotation.Rotations;
import dev.keyturn.ui.common.Session;
import dev.keyturn.ui.common.Texts;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javafx.scene.Node;
import org.kordamp.ikonli.feather.Feather;

/** A plan for one token, or for a batch. */
interface TokenProposal extends Proposal {
    List<Plan.Step> steps();

    /** Blocks until it ends or pauses, and returns one of its rotations. */
    Rotation start(Rotations rotations, RotationListener listener, Cancellation cancellation);

    @Override
    default List<Phase> phases() {
        return steps().stream()
                .collect(Collectors.groupingBy(
                        Plan.Step::phase, TreeMap::new, Collectors.mapping(Plan.Step::text, Collectors.toList())))
                .entrySet()
                .stream()
                .map(each -> new Phase(
                        Texts.of("phase", each.getKey()),
                        each.getKey() == Rotation.Phase.ISSUE
                                ? Feather.PLUS_CIRCLE
                                : each.getKey() == Rotation.Phase.DELIVER ? Feather.SEND : Feather.EYE,
                        each.getValue()))
                .toList();
    }

    @Override
    default void start(Session session, Consumer<String> identified, Consumer<KeyturnException> refused) {
        session.drives.drive(
                null,
                (listener, cancellation) -> start(session.workspace.rotations(), listener, cancellation),
                identified,
                refused);
    }

    /** For one token. */
    record Single(Plan plan) implements TokenProposal {
        @Override
        public List<Blocker> blockers() {
            return plan.blockers();
        }

        @Override
        public List<Plan.Step> steps() {
            return plan.steps();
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
            return new Single(plan.accepting(codes));
        }

        @Override
        public boolean canStart() {
            return !plan.isBlocked();
        }

        @Override
        public String asCommand() {
            return plan.asCommand();
        }

        @Override
        public Rotation start(Rotations rotations, RotationListener listener, Cancellation cancellation) {
            return rotations.start(plan, listener, cancellation);
        }
    }
}
