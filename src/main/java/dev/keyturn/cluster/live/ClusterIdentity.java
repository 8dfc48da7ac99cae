package dev.keyturn.cluster.live;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.catalog.CatalogApi;
import dev.keyturn.consul.client.ConsulTransport;
import java.time.Instant;

/**
 * Tells one datacenter of one cluster from any other, whatever address leads to it. Consul has no ID for that, but
 * the anonymous token is created once, with the cluster, and anybody may read it.
 */
public record ClusterIdentity(String datacenter, Instant founded) {

    static ClusterIdentity read(ConsulTransport consul) {
        // Consul lists the answering datacenter first.
        return new ClusterIdentity(
                new CatalogApi(consul).datacenters().stream().findFirst().orElse(""),
                new AclApi(consul)
                        .resolve(Secret.of("anonymous"))
                        .flatMap(AclToken::created)
                        .orElse(Instant.EPOCH));
    }

    @Override
    public String toString() {
        return datacenter + " of the cluster founded " + PlainText.time(founded);
    }
}
