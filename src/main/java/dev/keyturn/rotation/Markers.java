package dev.keyturn.rotation;

import dev.keyturn.consul.CatalogApi;
import dev.keyturn.net.FanOut;

/** The NodeMeta markers with which a rotation sees that an agent has synced. */
final class Markers {
    private Markers() {}

    /** Removes those that agents have not erased themselves. */
    static void clear(Run run) {
        if (run.now().markers().isEmpty()) {
            return;
        }
        CatalogApi catalog = run.cluster().catalog();
        String key = run.now().markerKey();
        FanOut.forEach(catalog.nodesMarked(key), node -> catalog.unmark(node, key));
        run.record(edit -> edit.markers.clear());
    }
}
