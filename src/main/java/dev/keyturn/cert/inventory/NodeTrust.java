package dev.keyturn.cert.inventory;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds which certificates one node shows, and which roots it trusts.
 *
 * @param serves as seen in handshakes
 * @param dials always inferred, from its configuration; null if it has none to dial with
 * @param roots the IDs of the CAs that it is known to trust
 * @param basis how that is known
 * @param refusedBy the nodes that could not verify it
 */
public record NodeTrust(
        String cluster,
        String node,
        List<Use> serves,
        @Nullable Use dials,
        List<String> roots,
        Basis basis,
        List<String> refusedBy) {
    public String fullName() {
        return cluster + "/" + node;
    }

    /**
     * Names a certificate in one role.
     *
     * @param id empty for an automatic one that the node never serves, and so cannot be seen
     */
    public record Use(String port, String id, boolean automatic) {}

    /** Tells how a node's roots are known. Stored scans and the JSON export both have the full words. */
    public enum Basis {
        DISK("read from its disk", ""),
        LOADED("as it has loaded them", ""),
        HANDSHAKE("named in its handshake", ""),
        UNKNOWN("unknown without host access", ""),
        INFERRED("inferred", "; its CA file takes host access");

        private final String brief;
        private final String caveat;

        Basis(String brief, String caveat) {
            this.brief = brief;
            this.caveat = caveat;
        }

        public String brief() {
            return brief;
        }

        @JsonValue
        public String words() {
            return brief + caveat;
        }
    }
}
