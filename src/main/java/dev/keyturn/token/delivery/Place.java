package dev.keyturn.token.delivery;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Secret;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.CommandHolder;
import dev.keyturn.token.holder.ConfigHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.KvHolder;
import dev.keyturn.token.holder.ProcessHolder;
import dev.keyturn.token.holder.StoreHolder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.journal.RotationRun;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** One place that has a token's secret. Both operations may be repeated safely. */
public sealed interface Place
        permits AgentPlace,
                ContentPlace,
                QueryPlace,
                ServicesPlace,
                CommandPlace,
                HostCommandPlace,
                CredentialPlace,
                ManualPlace,
                RestartPlace {
    /** Looks at the place, and changes nothing. The incoming secret is empty while there is no successor yet. */
    void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings);

    /** Gives it the incoming secret. If this throws, that counts as a failure after a write. */
    DeliveryOutcome deliver(RotationRun run, boolean touchedBefore);

    /** Returns whether it has that secret now; empty where that cannot be read. Throws if reading fails. */
    default Optional<Boolean> holds(Secret secret) {
        return Optional.empty();
    }

    /** Returns the secrets that it has as Consul's token, whether they work or not. Throws if reading fails. */
    default Set<Secret> tokens() {
        return Set.of();
    }

    static Place of(Delivery delivery, Map<NodeId, Node> nodes, RotationContext around) {
        Holder holder = delivery.holder();
        NodeTarget target = delivery.node() == null
                ? null
                : new NodeTarget(around.cluster(), delivery.node(), nodes.get(delivery.node()));
        return switch (holder.kind()) {
            case AGENT -> new AgentPlace(requireNonNull(target), delivery, ((AgentHolder) holder).slot());
            case SERVICES -> new ServicesPlace(requireNonNull(target));
            case FILE ->
                target == null
                        ? new FilePlace(around, Path.of(holder.argument()))
                        : new HostFilePlace(around, target, holder.argument());
            case KV -> new KvPlace(around.cluster(), (KvHolder) holder);
            case QUERY -> new QueryPlace(around.cluster(), holder.argument());
            case STORE -> new StorePlace(around, (StoreHolder) holder);
            case RUN ->
                target == null
                        ? new CommandPlace(delivery, Path.of(((CommandHolder) holder).folder()))
                        : new HostCommandPlace(target, delivery);
            case CONFIG -> new ConfigPlace(around.cluster(), (ConfigHolder) holder);
            case RESTART -> new RestartPlace(requireNonNull(target), delivery);
            case PROCESS -> throw ((ProcessHolder) holder).refusal();
            case KEYTURN -> new CredentialPlace();
            case MANUAL -> new ManualPlace();
        };
    }

    static Map<NodeId, Node> byId(List<Node> nodes) {
        return nodes.stream().collect(Collectors.toMap(Node::id, node -> node, (first, second) -> first));
    }
}
