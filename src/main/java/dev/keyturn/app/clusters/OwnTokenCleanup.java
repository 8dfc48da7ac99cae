package dev.keyturn.app.clusters;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.inventory.OwnTokenRecords;
import java.util.ArrayList;
import java.util.List;

/** Deletes Keyturn's own tokens when the administrator saves others in their place. */
final class OwnTokenCleanup {
    private static final String SOURCE = "Keyturn's own tokens";

    private final Clusters clusters;
    private final SavedConsul after;
    private final boolean stillAdopted;
    private final List<String> replaced = new ArrayList<>();
    private final List<String> tracked = new ArrayList<>();
    private final List<NotChecked> problems = new ArrayList<>();

    /** Finds out which tokens are replaced, while their secrets are still saved. */
    OwnTokenCleanup(Clusters clusters, OwnTokenRecords adoptions, SavedConsul before, SavedConsul after) {
        this.clusters = clusters;
        this.after = after;
        this.stillAdopted = after.token().equals(before.token());
        List<Secret> dropped = OwnTokenRotation.secretsOf(before).stream()
                .filter(each -> !OwnTokenRotation.secretsOf(after).contains(each))
                .toList();
        if (dropped.isEmpty() || !adoptions.hasTokens(before.name())) {
            return;
        }
        // The old address may be dead, and another cluster is not to see the old secrets.
        try (ConsulCluster live = clusters.connect(after.caPem().equals(before.caPem()) ? after : before)) {
            OwnTokenRotation own = clusters.ownTokens(live);
            replaced.addAll(own.mintedAmong(dropped));
            tracked.addAll(stillAdopted ? replaced : own.mintedAmong(OwnTokenRotation.secretsOf(before)));
        } catch (KeyturnException e) {
            problems.add(new NotChecked(
                    SOURCE,
                    "the tokens that Keyturn made for itself may still exist; delete those described as '"
                            + adoptions.of(before.name()).orElseThrow().description() + "'. " + e.getMessage()));
        }
    }

    /** Records the tokens as retired. It must run in the write that drops their secrets. */
    void track(Transaction draft) {
        draft.change(
                OwnTokenRecords.SECTION,
                all -> all.of(after.name())
                        .map(adoption -> all.with(after.name(), adoption.retiring(tracked, stillAdopted)))
                        .orElse(all));
    }

    /** Deletes the replaced tokens, and returns what is left on the cluster. */
    List<NotChecked> delete() {
        if (!replaced.isEmpty()) {
            List<String> left = new ArrayList<>(replaced);
            String why = "it is the last management token, or belongs to the cluster that was saved before";
            try (ConsulCluster live = clusters.connect(after)) {
                left.removeAll(clusters.ownTokens(live).deleteRetired());
            } catch (KeyturnException e) {
                why = e.getMessage() + "; 'keyturn cluster check' tries again";
            }
            for (String accessor : left) {
                problems.add(new NotChecked(
                        SOURCE, "the token " + accessor + ", which Keyturn made for itself, was not deleted: " + why));
            }
        }
        return problems;
    }
}
