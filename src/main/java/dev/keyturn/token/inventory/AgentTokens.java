package dev.keyturn.token.inventory;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.net.FanOut;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds which token each agent has in its agent slot. Consul does not tell, and where the signs differ this does not guess. */
public final class AgentTokens {
    private final ConsulCluster cluster;
    private final TokenList tokens;
    private final List<Node> nodes;
    private @Nullable Map<Node, List<ListedToken>> byGrants;

    /**
     * One agent's answer.
     *
     * @param candidates exactly one where it is known
     */
    public record Found(Node node, List<ListedToken> candidates, String evidence) {
        public Optional<ListedToken> token() {
            return candidates.size() == 1 ? Optional.of(candidates.get(0)) : Optional.empty();
        }
    }

    public AgentTokens(ConsulCluster cluster, TokenList tokens) {
        this.cluster = cluster;
        this.tokens = tokens;
        this.nodes = cluster.nodes();
    }

    /** Finds it on the disk, or else in what is remembered. Neither is a guess. */
    public Optional<Found> known(Node node) {
        Optional<Found> onDisk = cluster.hosts().covers(node) ? onDisk(node) : Optional.empty();
        return onDisk.or(() -> Optional.of(tokens.all().stream()
                        .filter(token -> token.note().holders().stream()
                                .anyMatch(holder -> holder.isSlot(AgentSlot.AGENT)
                                        && holder.nodes().stream()
                                                .anyMatch(pattern -> pattern.matches(node.id())
                                                        && ConsulCluster.select(pattern, nodes)
                                                                .contains(node))))
                        .toList())
                .filter(remembered -> !remembered.isEmpty())
                .map(remembered -> new Found(node, remembered, "it is remembered as a holder")));
    }

    public Found byGrants(Node node) {
        return new Found(node, grants().getOrDefault(node, List.of()), "the token may write this node and no other");
    }

    private Optional<Found> onDisk(Node node) {
        Secret secret;
        try {
            secret = TokenUses.inSlot(new AgentDisk(cluster, node), AgentSlot.AGENT);
        } catch (KeyturnException e) {
            return Optional.empty();
        }
        if (secret.isEmpty()) {
            return Optional.empty();
        }
        Optional<ListedToken> listed = cluster.only(node.id().datacenter())
                .acl()
                .resolve(secret)
                .flatMap(token -> tokens.find(token.accessor()));
        return Optional.of(new Found(node, listed.stream().toList(), "its disk has the token"));
    }

    /** Tokens with the same grants are asked about once. */
    private synchronized Map<Node, List<ListedToken>> grants() {
        if (byGrants == null) {
            Collection<List<ListedToken>> alike = tokens.all().stream()
                    .filter(token -> !token.isBeyondRotation()
                            && !token.is(TokenMark.MANAGEMENT)
                            && token.token().grants().stream()
                                    .anyMatch(grant -> grant.kind() != Grant.Kind.SERVICE_IDENTITY))
                    .collect(Collectors.groupingBy(token -> List.of(
                            token.token().grants(), token.token().isLocal(), Optional.ofNullable(token.datacenter()))))
                    .values();
            Map<Node, List<ListedToken>> found = new HashMap<>();
            FanOut.present(alike, group -> onlyNodeOf(group.get(0)).map(node -> Map.entry(node, group))).stream()
                    .forEach(each -> found.computeIfAbsent(each.getKey(), node -> new ArrayList<>())
                            .addAll(each.getValue()));
            byGrants = found;
        }
        return byGrants;
    }

    private Optional<Node> onlyNodeOf(ListedToken listed) {
        ConsulCluster scope = listed.scope(cluster);
        List<Node> within = scope.nodes();
        // The empty name stands for all nodes, which in a cluster of one would look like just that one.
        Set<Permission> allowed = scope.acl()
                .token(listed.accessor())
                .filter(whole -> !whole.secret().isEmpty())
                .flatMap(whole -> scope.acl()
                        .allowed(
                                whole.secret(),
                                Stream.concat(Stream.of(""), within.stream().map(Node::name))
                                        .map(name -> Permission.write("node", name))
                                        .toList()))
                .orElse(Set.of());
        return allowed.size() == 1
                ? within.stream()
                        .filter(node -> allowed.contains(Permission.write("node", node.name())))
                        .findFirst()
                : Optional.empty();
    }
}
