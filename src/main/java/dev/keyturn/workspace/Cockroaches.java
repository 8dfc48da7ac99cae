package dev.keyturn.workspace;

import dev.keyturn.cluster.SavedCockroaches;
import dev.keyturn.preferences.Preferences;

/** Reads the saved CockroachDB clusters. */
public final class Cockroaches {
    private final Preferences preferences;

    Cockroaches(Wiring wiring, Preferences preferences) {
        this.preferences = preferences;
    }

    public SavedCockroaches saved() {
        return preferences.get(SavedCockroaches.SECTION);
    }
}
