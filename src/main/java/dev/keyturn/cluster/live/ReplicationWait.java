package dev.keyturn.cluster.live;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.catalog.CatalogApi;
import dev.keyturn.net.FanOut;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Waits until a token that was just created is known to every server: an agent that is refused early remembers that. */
public record ReplicationWait(ConsulCluster cluster, Duration patience, Cancellation cancellation) {
    /** Returns what could not be asked. Throws if a server that could be still lacks the token. */
    public List<String> await(TokenWithSecret live) {
        return FanOut.flatMap(
                cluster.datacenters(), datacenter -> new Wait(cluster.only(datacenter), live).in(datacenter));
    }

    private final class Wait {
        private final ConsulCluster view;
        private final TokenWithSecret live;
        private final Set<String> settled = ConcurrentHashMap.newKeySet();
        private final Set<String> unreachable = ConcurrentHashMap.newKeySet();
        private final List<String> unasked = new ArrayList<>();
        private List<String> waiting = List.of();

        Wait(ConsulCluster view, TokenWithSecret live) {
            this.view = view;
            this.live = live;
        }

        List<String> in(String datacenter) {
            if (!cancellation.waitUntil(patience, () -> copyAt(view.acl()).isPresent())) {
                throw new KeyturnException(
                        ErrorCode.NOT_REPLICATED,
                        "the token has not reached " + datacenter,
                        "check that datacenter's ACL replication, then resume");
            }
            if (!cancellation.waitUntil(patience, this::allKnowIt)) {
                throw new KeyturnException(
                        ErrorCode.NOT_REPLICATED,
                        "these servers still do not know the token: " + PlainText.few(waiting),
                        "check their Raft state");
            }
            return settled.isEmpty()
                    ? List.of("the servers of " + datacenter + ", whose nodes Keyturn's token may not read")
                    : unasked;
        }

        private boolean allKnowIt() {
            List<Node> open = view.nodes().stream()
                    .filter(node -> node.member().server() && node.member().alive() && !settled.contains(node.name()))
                    .toList();
            List<Node> reachable = open.stream()
                    .filter(node -> !unreachable.contains(node.name()))
                    .toList();
            FanOut.failures(reachable, this::ask).keySet().forEach(server -> unreachable.add(server.name()));
            if (!settled.containsAll(unreachable)) {
                askTheLeader(open.stream()
                        .filter(node -> unreachable.contains(node.name()))
                        .toList());
            }
            waiting = open.stream()
                    .map(Node::name)
                    .filter(name -> !settled.contains(name))
                    .toList();
            return waiting.isEmpty();
        }

        private void ask(Node server) {
            copyAt(view.api(server).acl()).ifPresent(copy -> settled.add(server.name()));
        }

        /** A server whose API is out of reach, as behind a load balancer, still reports its Raft index to the leader. */
        private void askTheLeader(List<Node> servers) {
            try {
                long index = copyAt(view.acl()).map(AclToken::modifyIndex).orElse(Long.MAX_VALUE);
                List<String> behind = view.catalogAtOnce().servers().stream()
                        .filter(each -> each.healthy() && each.lastIndex() < index)
                        .map(CatalogApi.ServerProgress::name)
                        .toList();
                for (Node server : servers) {
                    if (!behind.contains(server.member().name())) {
                        settled.add(server.name());
                    }
                }
            } catch (KeyturnException e) {
                servers.stream().map(Node::name).filter(settled::add).forEach(unasked::add);
            }
        }

        private Optional<AclToken> copyAt(AclApi acl) {
            return acl.resolve(live.secret())
                    .filter(token -> token.differences(live.token()).isEmpty());
        }
    }
}
