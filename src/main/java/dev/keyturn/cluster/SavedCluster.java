package dev.keyturn.cluster;

import dev.keyturn.base.Secret;
import dev.keyturn.hosts.LocalCommand;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.Identity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Consul federation as the administrator described it.
 *
 * @param caPem empty to trust the system's CAs
 * @param token empty where a command fetches it, or the cluster was imported without one
 * @param agentPort every agent's API port; null for the one that the agent at the cluster's address reports
 * @param via the ssh destination through which everything is reached
 * @param agentToken what client agents are shown in place of the token
 */
public record SavedCluster(
        String name,
        List<Endpoint> addresses,
        String caPem,
        @Nullable String serverName,
        @Nullable Identity clientCertificate,
        Secret token,
        @Nullable Integer agentPort,
        List<AgentAddress> agentAddresses,
        @Nullable String via,
        @Nullable Secret agentToken,
        @Nullable LocalCommand tokenCommand) {
    public SavedCluster withTokens(Secret next, @Nullable Secret nextForAgents) {
        return new SavedCluster(
                name,
                addresses,
                caPem,
                serverName,
                clientCertificate,
                next,
                agentPort,
                agentAddresses,
                via,
                nextForAgents,
                next.isEmpty() ? tokenCommand : null);
    }

    public SavedCluster withTls(String pem, @Nullable Identity identity) {
        return new SavedCluster(
                name,
                addresses,
                pem,
                serverName,
                identity,
                token,
                agentPort,
                agentAddresses,
                via,
                agentToken,
                tokenCommand);
    }

    public boolean signsInWith(Secret secret) {
        return !secret.isEmpty() && (secret.equals(token) || secret.equals(agentToken));
    }

    public SavedCluster named(String other) {
        return new SavedCluster(
                ClusterForm.name(other),
                addresses,
                caPem,
                serverName,
                clientCertificate,
                token,
                agentPort,
                agentAddresses,
                via,
                agentToken,
                tokenCommand);
    }

    public SavedCluster withoutCredentials() {
        return new SavedCluster(
                name,
                addresses,
                caPem,
                serverName,
                null,
                Secret.of(""),
                agentPort,
                agentAddresses,
                via,
                null,
                tokenCommand);
    }
}
