package dev.keyturn.gossip;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What an administrator asks of a rotation of the gossip key.
 *
 * @param holders the places that get the new key besides the agents' own configuration
 * @param without nodes that are down, and are given up
 */
public record GossipRequest(List<Holder> holders, List<NodePattern> without, Set<ErrorCode> accepted) {
    /** These kinds of holder can take a gossip key. */
    public static final List<Holder.Kind> KINDS = List.of(Holder.Kind.FILE, Holder.Kind.STORE, Holder.Kind.RUN);

    public GossipRequest {
        for (Holder holder : holders) {
            if (!KINDS.contains(holder.kind())) {
                throw new BadInputException(
                        holder + " cannot be given the gossip key",
                        "name a file, an entry of a secret store, or a command");
            }
        }
    }

    boolean leavesOut(Node node) {
        return without.stream().anyMatch(pattern -> pattern.matches(node.id()));
    }

    GossipRequest amended(Resumption change) {
        return new GossipRequest(
                Stream.concat(holders.stream(), change.added().stream())
                        .distinct()
                        .filter(holder -> !change.dismissed().contains(holder))
                        .toList(),
                Stream.concat(without.stream(), change.nodes().without().stream())
                        .distinct()
                        .toList(),
                Stream.concat(accepted.stream(), change.acceptedBlockers().stream())
                        .collect(toSet()));
    }
}
