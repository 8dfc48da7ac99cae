package dev.keyturn.token.delivery;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.CommandHolder;
import dev.keyturn.token.holder.ConfigHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.KvHolder;
import dev.keyturn.token.holder.ProcessHolder;
import dev.keyturn.token.holder.StoreHolder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.RotationContext;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Leads from a rotation's deliveries to their places, among the members that the cluster has now. */
public record Places(RotationContext around, Map<NodeId, Node> nodes) {
    public Places(RotationContext around) {
        this(around, around.nodes());
    }

    public Place of(Delivery delivery) {
        Holder holder = delivery.holder();
        NodeTarget target = delivery.node() == null
                ? null
                : new NodeTarget(around.cluster(), delivery.node(), nodes.get(delivery.node()));
        return switch (holder.kind()) {
            case AGENT -> new AgentPlace(requireNonNull(target), delivery, ((AgentHolder) holder).slot());
            case SERVICES -> new ServicesPlace(requireNonNull(target));
            case FILE -> new FilePlace(around, target, holder.argument());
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

    /** Asks a place a question, and gives the usual answer if it cannot be read. */
    public <T> T ask(Delivery delivery, Function<Place, T> question, T usual) {
        try {
            return question.apply(of(delivery));
        } catch (KeyturnException e) {
            return usual;
        }
    }

    /** Returns whether the place can be read, and has the secret. */
    public boolean isSeenToHold(Delivery delivery, Secret secret) {
        return ask(delivery, place -> place.holds(secret).orElse(false), false);
    }

    /** Returns those that can be read and do not have the secret. */
    public List<Holder> without(Secret secret, List<Delivery> deliveries) {
        return FanOut.filter(
                        deliveries,
                        each -> !ask(each, place -> place.holds(secret).orElse(true), true))
                .stream()
                .map(Delivery::holder)
                .toList();
    }
}
