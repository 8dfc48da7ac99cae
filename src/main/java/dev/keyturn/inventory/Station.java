package dev.keyturn.inventory;

import dev.keyturn.net.Handshake;
import dev.keyturn.pki.Cert;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** One node as its peers meet it: what it shows in each direction, and what it trusts. A scan fills it in. */
final class Station {
    final String node;
    /** This is its datacenter. Clients dial only their own. */
    final String group;

    final boolean server;
    final List<NodeTrust.Use> serves = new ArrayList<>();
    /** Its peers get this chain in dialling it. */
    List<Cert> inbound = List.of();
    /** It dials with this chain. For an automatic certificate that cannot be seen, this has only the CAs above that. */
    List<Cert> outbound = List.of();

    NodeTrust.@Nullable Use dials;
    /** These are its CAs, as far as they are known by more than a name. */
    final Set<Cert> roots = new LinkedHashSet<>();
    /** This tells where the whole of its own CA bundle was read, and is null if it was not. */
    NodeTrust.@Nullable Basis rootsFrom;
    /** It names these CAs in asking for a client's certificate. */
    List<X500Principal> namedIssuers = List.of();
    /** This is false where it lets peers in without a certificate. */
    boolean verifiesDiallers;
    /** It verifies diallers by these CAs, where those are not the roots. */
    @Nullable
    List<Cert> clientRoots;

    Station(String node, String group, boolean server) {
        this.node = node;
        this.group = group;
        this.server = server;
    }

    void asks(Handshake handshake) {
        verifiesDiallers |= handshake.asksForCertificate();
        if (!handshake.acceptedIssuers().isEmpty()) {
            namedIssuers = handshake.acceptedIssuers();
        }
    }
}
