package dev.keyturn.ui.session;

import javafx.scene.Node;
import javafx.scene.layout.Region;

/** A page on which the administrator prepares a procedure and follows it. It keeps its state while another view is in front. */
public interface TaskView {
    Region root();

    String title();

    Node firstFocus();

    /** Once it has, the Rotations view shows it too, so this page need not be kept. */
    boolean hasStarted();

    void dispose();
}
