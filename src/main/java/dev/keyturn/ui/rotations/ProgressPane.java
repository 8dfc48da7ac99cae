package dev.keyturn.ui.rotations;

import javafx.scene.layout.Region;

/** What shows a rotation, or a batch, as it goes on. */
interface ProgressPane {
    /** It is invisible while there is nothing under the ID that it follows. */
    Region root();

    void follow(String id);

    void dispose();
}
