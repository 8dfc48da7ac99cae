package dev.keyturn.ui.rotations;

import dev.keyturn.procedure.Plan;
import dev.keyturn.ui.common.Texts;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.layout.Region;

/** The wizard's page on which the administrator says what is to be rotated, and for whom. */
interface FirstPage {
    /** Among the wizard's steps. */
    default String name() {
        return Texts.get("wizard.step.holders");
    }

    /** On the button that starts it. */
    default String action() {
        return Texts.get("wizard.start");
    }

    Region root();

    Node firstFocus();

    /** While it is true, the page is not ready to be left. */
    ObservableValue<Boolean> searching();

    /** Reads the fields now, and gives the blocking work that makes the plan. Empty if the page has shown a mistake. */
    Optional<Supplier<Plan>> request();

    /** Returns what stands between a plan's blockers and its steps. {@code replan} makes the plan again. */
    default List<Node> details(Plan plan, Runnable replan) {
        return List.of();
    }
}
