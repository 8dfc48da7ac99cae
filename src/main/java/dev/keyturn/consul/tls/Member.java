package dev.keyturn.consul.tls;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.net.TlsEndpoint;
import java.util.Optional;

/** Holds an entry of the gossip member list. It does not tell the agent's API port. */
public record Member(
        String name,
        String id,
        String datacenter,
        String address,
        boolean server,
        boolean alive,
        boolean left,
        int rpcPort) {
    private static final int ALIVE = 1;
    private static final int LEFT = 3;

    /** In the pool of all datacenters, a name has its datacenter after it. */
    public static Member of(JsonNode json, boolean wan) {
        JsonNode tags = json.path("Tags");
        int status = json.path("Status").asInt();
        return new Member(
                json.path("Name").asText("").replaceFirst(wan ? "\\.[^.]*$" : "$", ""),
                tags.path("id").asText(""),
                tags.path("dc").asText(""),
                json.path("Addr").asText(""),
                tags.path("role").asText("").equals("consul"),
                status == ALIVE,
                status == LEFT,
                tags.path("port").asInt());
    }

    /** Returns one that is known only by its name and address. It is taken for a server until its host says otherwise. */
    public static Member named(String name, String address) {
        return new Member(name, "", "", address, true, true, false, 0);
    }

    public Member asAlive() {
        return new Member(name, id, datacenter, address, server, true, false, rpcPort);
    }
    /** Returns the port on which a server's peers reach it. A client has none. */
    public Optional<TlsEndpoint> rpc() {
        return server && rpcPort > 0
                ? Optional.of(new TlsEndpoint(address, rpcPort, TlsEndpoint.Preamble.CONSUL_RPC, null))
                : Optional.empty();
    }
}
