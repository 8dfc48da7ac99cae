package dev.keyturn.ui.session;

import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.journal.Rotation;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists what one view may ask of the others, through the shell. */
public interface Navigation {
    void addCluster();

    /** Opens the connection dialog of the chosen cluster, of whichever kind. */
    void editCluster();

    default void rotate(ListedToken token) {
        begin(TokenTask.of(TokenTask.Action.ROTATE, null), List.of(token));
    }

    /** Rotates the tokens as a batch. If there are none, the wizard asks which. */
    void rotate(List<ListedToken> tokens);

    /** Rotates as a batch whatever is that old and can be rotated, and names the rest. */
    void rotateOlderThan(Duration age);

    /** Opens the wizard for the task. The tokens are those that it is about, as far as they are known. */
    void begin(TokenTask task, List<ListedToken> tokens);

    /** Offers to mint Keyturn's own tokens on a cluster that has just been added. */
    void offerOwnTokens(String cluster);

    /** Puts the page in front, in place of any other of its kind. */
    void open(TaskView task);

    /** Goes back to the view that the page was opened from. */
    void close(TaskView task);

    /** Does the same, and keeps the page behind a strip unless it has started. */
    void setAside(TaskView task);

    /** Opens a new rule, for the nodes of the chosen cluster that have none. */
    void addHostAccess();

    /** Opens the rule of a node. */
    void editHostAccess(NodeAddress node);

    /** Opens the one rule that these nodes have, or the cluster's only one. Otherwise it shows the nodes. */
    void fixHostAccess(List<String> nodes);

    void createOwnTokens();

    void approveCommands();

    void scanTokens();

    /** Runs the audit, and shows the findings that have these words. */
    void auditTokens(String words);

    void show(Page page);

    /** Chooses the cluster, and has the view {@linkplain PageView#reveal reveal} the item. */
    void show(String cluster, Page page, String item);

    void showExpiry(ItemFilter.Sort sort);

    void scanForGhosts(String cluster);

    default void showRotation(Rotation rotation) {
        show(rotation.cluster(), Page.ROTATIONS, rotation.leadId());
    }

    /** Renews that certificate alone or, given none, all that these nodes serve. */
    void renew(String cluster, List<String> nodes, @Nullable String certificate);

    /** Renews whatever has expired on the chosen cluster's nodes. */
    void renewExpired();

    void renewCa(String cluster);

    void rollOver(ClusterCa ca);

    /** Begins the procedure for a stolen key. With an empty name, it asks whose. */
    void lockOut(String node);

    void rotateGossipKey();

    /** Imports a CA for the chosen cluster. */
    void importAuthority();

    void lock();

    /** Scans first, unless this window has the last scan's findings. */
    void showGhosts(String cluster);
}
