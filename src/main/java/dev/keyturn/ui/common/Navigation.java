package dev.keyturn.ui.common;

import dev.keyturn.inventory.ItemFilter;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.tokens.ListedToken;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one view may ask of the others, through the shell. */
public interface Navigation {
    void addCluster();

    /** The chosen one, of whichever kind. */
    void editCluster();

    void rotate(ListedToken token);

    /** As a batch. With none, the wizard asks which. */
    void rotate(List<ListedToken> tokens);

    /** For a cluster that has just been added. */
    void offerOwnTokens(String cluster);

    void showTokens();

    void showToken(String cluster, String accessor);

    void showExpiry(ItemFilter.Sort sort);

    void scanForGhosts(String cluster);

    void showRotation(String cluster, String id);

    default void showRotation(Rotation rotation) {
        showRotation(rotation.cluster(), rotation.leadId());
    }

    /** That certificate alone or, with none, all that these nodes serve. */
    void renew(String cluster, List<String> nodes, @Nullable String certificate);

    void rollOver(ClusterCa ca);

    /** For the chosen cluster. */
    void importAuthority();

    void lock();
}
