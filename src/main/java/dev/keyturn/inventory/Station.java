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
    /** Its datacenter. Clients dial only their own. */
    final String group;

    final boolean server;
    final List<NodeTrust.Use> serves = new ArrayList<>();
    /** What its peers get in dialling it. */
    List<Cert> inbound = List.of();
    /** What it dials with or, for an automatic certificate that cannot be seen, the CAs above that. */
    List<Cert> outbound = List.of();

    NodeTrust.@Nullable Use dials;
    /** Its CAs, as far as they are known by more than a name. */
    final Set<Cert> roots = new LinkedHashSet<>();
    /** Where the whole of its own CA bundle was read, or null. */
    NodeTrust.@Nullable Basis rootsFrom;
    /** The CAs that it names in asking for a client's certificate. */
    List<X500Principal> namedIssuers = List.of();
    /** False where it lets peers in without a certificate. */
    boolean verifiesDiallers;
    /** Its CAs for diallers, where those are not the roots. */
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
