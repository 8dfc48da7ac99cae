package dev.keyturn.join.init;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.message.MessageServer;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The advertised addresses of all nodes, in the order that every node was given. The first is the CA. */
public record InitPeers(List<Endpoint> all, Endpoint self, Endpoint listen) {
    /**
     * Finds this node among the peers. With no advertised address, it is the listening one or, where that is a wildcard, the
     * one peer that is this machine.
     */
    public static InitPeers of(List<String> typed, String listening, @Nullable String advertised) {
        List<Endpoint> all = Endpoint.advertised(typed);
        if (all.isEmpty() || all.stream().distinct().count() != all.size()) {
            throw new BadInputException(
                    "the list of peers is empty, or has an address twice", "name each node once, as HOST:PORT");
        }
        Endpoint listen = Endpoint.hostAndPort(listening);
        List<Endpoint> own = advertised != null || !listen.isWildcard()
                ? Stream.of(Endpoint.advertised(requireNonNullElse(advertised, listening)))
                        .filter(all::contains)
                        .toList()
                : all.stream()
                        .filter(peer -> peer.port() == listen.port() && MessageServer.isLocal(peer.host()))
                        .toList();
        if (own.size() != 1) {
            throw new BadInputException(
                    advertised == null && listen.isWildcard()
                            ? "it is not clear which of the peers this node is"
                            : "this node, " + requireNonNullElse(advertised, listening) + ", is not among the peers",
                    "give --advertise as it stands in --peers");
        }
        return new InitPeers(all, own.get(0), listen);
    }

    Endpoint first() {
        return all.get(0);
    }

    public boolean isFirst() {
        return self.equals(first());
    }

    public List<String> addresses() {
        return all.stream().map(Endpoint::authority).toList();
    }

    String text() {
        return String.join(",", addresses());
    }
}
