package dev.keyturn.ui.rotations;

import dev.keyturn.base.Cancellation;
import dev.keyturn.rotation.Blocker;
import dev.keyturn.rotation.Plan;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.rotation.RotationListener;
import dev.keyturn.rotation.Rotations;
import java.util.List;
import java.util.Set;
import javafx.scene.Node;

/** A plan as the wizard shows and starts it, whether for one token or for a batch. */
interface Proposal {
    List<Blocker> blockers();

    List<Plan.Step> steps();

    List<String> warnings();

    /** What stands between the blockers and the steps. {@code replan} makes the plan again. */
    List<Node> details(Runnable replan);

    Proposal accepting(Set<Blocker.Code> codes);

    boolean canStart();

    String asCommand();

    /** Blocks until it ends or pauses, and returns one of its rotations. */
    Rotation start(Rotations rotations, RotationListener listener, Cancellation cancellation);

    /** For one token. */
    record Single(Plan plan) implements Proposal {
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
