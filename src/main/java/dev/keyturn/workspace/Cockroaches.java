package dev.keyturn.workspace;

import dev.keyturn.base.Cancellation;
import dev.keyturn.cluster.CockroachCluster;
import dev.keyturn.cluster.HostRule;
import dev.keyturn.cluster.SavedCockroach;
import dev.keyturn.cluster.SavedCockroaches;
import dev.keyturn.preferences.Preferences;
import dev.keyturn.procedure.Activity;
import java.util.List;

/** Adds, tests and changes saved CockroachDB clusters. None of it changes anything there but a login's own session. */
public final class Cockroaches {
    private final Wiring wiring;
    private final Preferences preferences;

    Cockroaches(Wiring wiring, Preferences preferences) {
        this.wiring = wiring;
        this.preferences = preferences;
    }

    public SavedCockroaches saved() {
        return preferences.get(SavedCockroaches.SECTION);
    }

    /** The cluster need not be saved. Throws the named failure unless an address answers and any login works. */
    public CockroachCluster.Discovery test(SavedCockroach cluster) {
        try (CockroachCluster live = connect(cluster, List.of())) {
            CockroachCluster.Discovery found = live.discover();
            return found.awaitsInit() ? found : found.requireConnected();
        }
    }

    /** Saves it once a connection has worked. */
    public CockroachCluster.Discovery save(SavedCockroach cluster, boolean isNew, Cancellation cancellation) {
        if (isNew) {
            Clusters.requireFreeName(preferences, cluster.name());
        }
        CockroachCluster.Discovery found = test(cluster);
        new Fleets(wiring, preferences).requireSameCluster(cluster);
        preferences.update(draft -> {
            cancellation.check();
            if (isNew) {
                Clusters.requireFreeName(draft, cluster.name());
            } else {
                Clusters.choose(draft, cluster.name());
            }
            draft.change(SavedCockroaches.SECTION, all -> all.with(cluster));
            Activity.add(
                    draft,
                    new Activity.Entry(
                            wiring.clock().instant(),
                            cluster.name(),
                            isNew ? "cluster-added" : "cluster-changed",
                            isNew
                                    ? "Added the cluster at "
                                            + cluster.addresses().get(0)
                                    : "Changed the connection",
                            null));
        });
        return found;
    }

    CockroachCluster connect(SavedCockroach cluster, List<HostRule> hosts) {
        return new CockroachCluster(cluster, wiring.timeout(), wiring.hostAccess(hosts, cluster.via(), preferences));
    }
}
