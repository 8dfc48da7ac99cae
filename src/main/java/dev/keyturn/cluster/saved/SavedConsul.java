package dev.keyturn.cluster.saved;

import dev.keyturn.base.Secret;
import dev.keyturn.consul.tls.ConsulProfiles;
import dev.keyturn.host.LocalCommand;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.file.CertifiedKey;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Describes a Consul federation as the administrator entered it.
 *
 * @param token empty where a command fetches it, or the cluster was imported without one
 * @param agentPort every agent's API port; null for the one that the agent at the cluster's address reports
 * @param agentToken what client agents are shown in place of the token
 */
public record SavedConsul(
        String name,
        List<Endpoint> addresses,
        String caPem,
        @Nullable String serverName,
        @Nullable CertifiedKey clientCertificate,
        Secret token,
        @Nullable Integer agentPort,
        List<AgentAddress> agentAddresses,
        @Nullable String via,
        @Nullable Secret agentToken,
        @Nullable LocalCommand tokenCommand)
        implements Cluster {
    public SavedConsul withTokens(Secret next, @Nullable Secret nextForAgents) {
        return copy(name, caPem, clientCertificate, next, nextForAgents);
    }

    public SavedConsul withTls(String pem, @Nullable CertifiedKey identity) {
        return copy(name, pem, identity, token, agentToken);
    }

    public boolean signsInWith(Secret secret) {
        return !secret.isEmpty() && (secret.equals(token) || secret.equals(agentToken));
    }

    SavedConsul replacingToken(Secret from, Secret to) {
        return signsInWith(from)
                ? withTokens(from.equals(token) ? to : token, from.equals(agentToken) ? to : agentToken)
                : this;
    }

    @Override
    public SavedConsul named(String other) {
        return copy(ConnectionForm.checkedName(other), caPem, clientCertificate, token, agentToken);
    }

    @Override
    public SavedConsul trusting(String pem) {
        return withTls(pem, clientCertificate);
    }

    @Override
    public SavedConsul withoutCredentials() {
        return copy(name, caPem, null, Secret.of(""), null);
    }

    @Override
    public boolean lacksCredential() {
        return token.isEmpty() && tokenCommand == null;
    }

    @Override
    public List<String> commands() {
        return tokenCommand == null ? List.of() : List.of(tokenCommand.text());
    }

    @Override
    public String kind() {
        return "consul";
    }

    @Override
    public String caFileName() {
        return ConsulProfiles.CA;
    }

    @Override
    public <R> R match(Function<SavedConsul, R> consul, Function<SavedCockroach, R> cockroach) {
        return consul.apply(this);
    }

    /** A saved token takes the place of the command that fetched one. */
    private SavedConsul copy(
            String title, String pem, @Nullable CertifiedKey identity, Secret main, @Nullable Secret weaker) {
        LocalCommand command = main.isEmpty() ? tokenCommand : null;
        return new SavedConsul(
                title, addresses, pem, serverName, identity, main, agentPort, agentAddresses, via, weaker, command);
    }
}
