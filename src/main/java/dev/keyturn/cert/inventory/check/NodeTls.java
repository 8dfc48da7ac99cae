package dev.keyturn.cert.inventory.check;

import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.pki.x509.Cert;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** Holds what one node shows in each direction, and what it trusts. A scan fills it in. */
public final class NodeTls {
    public final String node;
    /** This is its datacenter. Clients dial only their own. */
    final String group;

    public final boolean server;
    public final List<NodeTrust.Use> serves = new ArrayList<>();
    /** Its peers get this chain in dialling it. */
    public List<Cert> inbound = List.of();
    /** It dials with this chain. For an automatic certificate that cannot be seen, this has only the CAs above that. */
    public List<Cert> outbound = List.of();

    public NodeTrust.@Nullable Use dials;
    /** These are its CAs, as far as they are known by more than a name. */
    public final Set<Cert> roots = new LinkedHashSet<>();
    /** This tells where the whole of its own CA bundle was read, and is null if it was not. */
    public NodeTrust.@Nullable Basis rootsFrom;
    /** It names these CAs in asking for a client's certificate. */
    public List<X500Principal> namedIssuers = List.of();
    /** This is false where it lets peers in without a certificate. */
    boolean verifiesDiallers;
    /** It verifies diallers by these CAs, where those are not the roots. */
    public @Nullable List<Cert> clientRoots;

    /** Somebody installed this certificate, and its root is compared with those of the other nodes. */
    public Optional<Cert> installed = Optional.empty();

    public NodeTls(String node, String group, boolean server) {
        this.node = node;
        this.group = group;
        this.server = server;
    }

    public void asks(Handshake handshake) {
        verifiesDiallers |= handshake.asksForCertificate();
        if (!handshake.acceptedIssuers().isEmpty()) {
            namedIssuers = handshake.acceptedIssuers();
        }
    }

    /** Every node dials the servers of its datacenter, and a server those of all. */
    boolean isDialledBy(NodeTls peer) {
        return server && peer != this && (peer.server || peer.group.equals(group));
    }
}
