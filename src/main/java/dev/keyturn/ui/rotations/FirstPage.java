package dev.keyturn.ui.rotations;

import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.procedure.PlanPage;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.layout.Region;

/** The wizard's page on which the administrator says what is to be rotated, and for whom. */
public interface FirstPage extends PlanPage.Request {
    /** Returns its name among the wizard's steps. */
    default String name() {
        return Texts.get("wizard.step.holders");
    }

    /** Returns the name of the wizard's last step. */
    default String lastStep() {
        return Texts.get("wizard.step.progress");
    }

    /** Returns the words on the button that starts the procedure. */
    default String action() {
        return Texts.get("wizard.start");
    }

    Region root();

    Node firstFocus();

    /** While it is true, the page is not ready to be left. */
    default ObservableValue<Boolean> searching() {
        return new SimpleBooleanProperty();
    }

    /** Reads the fields now, and gives the blocking work that makes the plan. Returns nothing if the page has shown a mistake. */
    Optional<Supplier<Plan>> request();

    @Override
    default Optional<Consumer<List<Holder>>> holderSink() {
        return Optional.empty();
    }

    /** Is told that the page is in front again, perhaps with holders that the plan has added. */
    default void entered() {}
}
