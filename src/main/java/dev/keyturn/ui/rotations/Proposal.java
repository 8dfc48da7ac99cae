package dev.keyturn.ui.rotations;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.ui.common.Session;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import javafx.scene.Node;
import org.kordamp.ikonli.Ikon;

/** A plan as the wizard shows and starts it. */
interface Proposal {
    /** The changes that go under one heading. */
    record Phase(String name, Ikon icon, List<String> changes) {}

    List<Blocker> blockers();

    List<Phase> phases();

    List<String> warnings();

    /** What stands between the blockers and the steps. {@code replan} makes the plan again. */
    List<Node> details(Runnable replan);

    Proposal accepting(Set<Blocker.Code> codes);

    boolean canStart();

    String asCommand();

    /** In the background. Its ID is told once it is in the journal. */
    void start(Session session, Consumer<String> identified, Consumer<KeyturnException> refused);
}
