package dev.keyturn.cluster;

import dev.keyturn.base.Secret;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.Identity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Consul federation as the administrator described it.
 *
 * @param caPem empty to trust the system's CAs
 * @param agentPort every agent's API port; null for the one that the agent at the cluster's address reports
 */
public record SavedCluster(
        String name,
        List<Endpoint> addresses,
        String caPem,
        @Nullable String serverName,
        @Nullable Identity clientCertificate,
        Secret token,
        @Nullable Integer agentPort,
        List<AgentAddress> agentAddresses) {

    public SavedCluster withToken(Secret next) {
        return new SavedCluster(name, addresses, caPem, serverName, clientCertificate, next, agentPort, agentAddresses);
    }
}
