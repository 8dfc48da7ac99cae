package dev.keyturn.cluster.live;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.service.Registration;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Provides the token with which an agent is told to change its registrations: Keyturn's own or, where the agent must not see that, one made for the purpose. */
public final class TemporaryToken implements AutoCloseable {
    private static final Duration LIFETIME = Duration.ofMinutes(30);

    private final ConsulCluster cluster;
    private final Node node;
    private final List<Permission> rights;
    private final Duration patience;
    private final String policy = "keyturn-loan-" + UUID.randomUUID().toString().substring(0, 8);
    private @Nullable TokenWithSecret token;
    private Ledger.@Nullable Entry entry;

    /** A ledger records a loan before anything is made for it. */
    public interface Ledger {
        Entry enter(ConsulCluster cluster, String accessor, String policy);

        /** An entry that is closed without having been struck out is left for a later clean-up. */
        interface Entry extends AutoCloseable {
            void strikeOut();

            @Override
            void close();
        }
    }

    /** Nothing is made until the secret is asked for. */
    public TemporaryToken(ConsulCluster cluster, Node node, Collection<Registration> registrations, Duration patience) {
        this.cluster = cluster.whole();
        this.node = node;
        this.rights = registrations.stream()
                .flatMap(each -> each.rights(node.member().name()).stream())
                .distinct()
                .toList();
        this.patience = patience;
    }

    public Secret secret() {
        if (!cluster.shields(node)) {
            return cluster.credential();
        }
        if (token == null) {
            TokenWithSecret next = new TokenWithSecret(
                    AclToken.withPolicy(
                            UUID.randomUUID().toString(), "Keyturn's loan to " + node.name(), policy, LIFETIME),
                    Secret.randomUuid());
            entry = cluster.loans().enter(cluster, next.accessor(), policy);
            token = next;
            cluster.acl()
                    .createPolicy(
                            policy, "Removed when Keyturn's work on " + node.name() + " is done", rights, List.of());
            new ReplicationWait(cluster.only(node.id().datacenter()), patience, Cancellation.never())
                    .await(cluster.acl().createAndRead(token));
        }
        return token.secret();
    }

    @Override
    public void close() {
        if (token != null && entry != null) {
            try (Ledger.Entry open = entry) {
                cluster.acl().delete(token.accessor());
                cluster.acl().deletePolicy(policy);
                open.strikeOut();
            }
        }
    }
}
