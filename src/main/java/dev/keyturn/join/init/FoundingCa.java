package dev.keyturn.join.init;

import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.LeafIssuer;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.x509.Cert;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;

/**
 * The first node with its CA saved.
 *
 * @param bundle what every node is to trust
 * @param sharedNames for every certificate, after the node's own
 */
record FoundingCa(CaFolder folder, Authority authority, List<Cert> bundle, List<String> sharedNames, Clock clock) {
    List<Cert> sign(CertificateRequest request, String host) {
        List<String> names =
                Stream.concat(Stream.of(host), sharedNames.stream()).distinct().toList();
        return new LeafIssuer(authority, clock).sign(request, CockroachProfiles.node(names), null);
    }
}
