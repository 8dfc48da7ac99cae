package dev.keyturn.bootstrap;

import dev.keyturn.authority.Authority;
import dev.keyturn.authority.Signing;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.pki.Cert;
import dev.keyturn.pki.CertificateRequest;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;

/**
 * The first node with its CA saved.
 *
 * @param bundle what every node is to trust
 * @param sharedNames for every certificate, after the node's own
 */
record Founding(CaFolder folder, Authority authority, List<Cert> bundle, List<String> sharedNames, Clock clock) {
    List<Cert> sign(CertificateRequest request, List<String> hosts) {
        return new Signing(authority, clock)
                .sign(
                        request,
                        CockroachProfiles.node(Stream.concat(hosts.stream(), sharedNames.stream())
                                .distinct()
                                .toList()),
                        null);
    }
}
