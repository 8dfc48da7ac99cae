package dev.keyturn.cluster.live;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.store.file.FileLease;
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
    private final TemporaryTokenLedger.Lent lent;
    private @Nullable TokenWithSecret token;
    private @Nullable FileLease inUse;

    /** Nothing is made until the secret is asked for. */
    public TemporaryToken(ConsulCluster cluster, Node node, Collection<Registration> registrations, Duration patience) {
        this.cluster = cluster.whole();
        this.node = node;
        this.rights = registrations.stream()
                .flatMap(each -> each.rights(node.member().name()).stream())
                .distinct()
                .toList();
        this.patience = patience;
        this.lent = new TemporaryTokenLedger.Lent(
                cluster.name(),
                UUID.randomUUID().toString(),
                "keyturn-loan-" + UUID.randomUUID().toString().substring(0, 8));
    }

    public Secret secret() {
        if (!cluster.shields(node)) {
            return cluster.credential();
        }
        if (token == null) {
            inUse = cluster.shared.loans.enter(cluster, lent);
            AclToken fields =
                    AclToken.withPolicy(lent.accessor(), AclToken.LOAN_TO + node.name(), lent.policy(), LIFETIME);
            token = new TokenWithSecret(fields, Secret.randomUuid());
            String description = "Removed when Keyturn's work on " + node.name() + " is done";
            cluster.acl().createPolicy(lent.policy(), description, rights, List.of());
            new ReplicationWait(cluster.only(node.id().datacenter()), patience, Cancellation.never())
                    .await(cluster.acl().createAndRead(token));
        }
        return token.secret();
    }

    @Override
    public void close() {
        if (inUse != null) {
            cluster.shared.loans.takeBack(cluster, lent, inUse);
        }
    }
}
