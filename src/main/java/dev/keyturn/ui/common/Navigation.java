package dev.keyturn.ui.common;

import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.tokens.ListedToken;

/** What one view may ask of the others, through the shell. */
public interface Navigation {
    void addCluster();

    void editCluster(SavedCluster cluster);

    void rotate(ListedToken token);

    void showTokens();

    void showRotation(Rotation rotation);

    void lock();
}
