package dev.keyturn.inventory;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which certificates one node shows, and which roots it trusts.
 *
 * @param serves as seen in handshakes
 * @param dials always inferred, from its configuration; null if it has none to dial with
 * @param roots the IDs of the CAs that it is known to trust
 * @param basis how that is known, in words
 * @param refusedBy the nodes that could not verify it
 */
public record NodeTrust(
        String cluster,
        String node,
        List<Use> serves,
        @Nullable Use dials,
        List<String> roots,
        String basis,
        List<String> refusedBy) {
    /**
     * A certificate in one role.
     *
     * @param id empty for an automatic one that the node never serves, and so cannot be seen
     */
    public record Use(String port, String id, boolean automatic) {}
}
