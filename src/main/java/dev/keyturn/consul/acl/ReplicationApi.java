package dev.keyturn.consul.acl;

import dev.keyturn.consul.client.ConsulTransport;
import java.util.List;

/** Asks whether a datacenter follows the primary's ACLs, and makes a change with which to see that it does. */
public record ReplicationApi(ConsulTransport consul) {
    /** Returns whether the datacenter is a secondary. */
    public boolean follows(String datacenter) {
        return consul.getIn(datacenter, "acl/replication")
                .json()
                .path("Enabled")
                .asBoolean();
    }

    /** Creates a policy with no rules. Policies replicate even where tokens do not. */
    public void placeProbe(String name) {
        new AclApi(consul)
                .createPolicy(
                        name,
                        "Shows Keyturn that replication works, and is removed within moments",
                        List.of(),
                        List.of());
    }

    public boolean hasProbe(String datacenter, String name) {
        return new AclApi(consul).policyNamed(name, datacenter).isPresent();
    }
}
