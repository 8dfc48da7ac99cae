package dev.keyturn.cert.nodes;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.net.probe.TlsProbe;
import dev.keyturn.pki.x509.Cert;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;

/** What a node's ports showed in fresh handshakes, by their words. */
public record NodeCertificates(Map<String, Handshake> handshakes, Map<String, KeyturnException> failures) {
    public static NodeCertificates of(List<CertNode.Port> ports, HostAccess hosts, TlsProbe prober) {
        NodeCertificates view = new NodeCertificates(new LinkedHashMap<>(), new LinkedHashMap<>());
        for (CertNode.Port port : ports) {
            try {
                view.handshakes.put(port.word(), prober.certificatesAndTrust(port.listener(hosts)));
            } catch (KeyturnException e) {
                view.failures.put(port.word(), e);
            }
        }
        return view;
    }

    /** Throws unless every port answered. */
    public NodeCertificates requireAll(CertNode site) {
        failures.values().stream().findFirst().ifPresent(failure -> {
            throw new KeyturnException(
                    ErrorCode.NODE_DOWN, site.name() + " is down: " + failure.getMessage(), CertNode.DOWN_HINT);
        });
        return this;
    }

    /** The chain on each of these ports that answered. */
    public List<List<Cert>> chains(List<String> ports) {
        return ports.stream()
                .flatMap(word -> Stream.ofNullable(handshakes.get(word)))
                .map(Handshake::chain)
                .toList();
    }

    /** For each port that names any of these CAs when it asks for a certificate, all that it names. */
    public List<List<X500Principal>> lists(Collection<Cert> known) {
        return handshakes.values().stream()
                .map(Handshake::acceptedIssuers)
                .filter(names -> known.stream().anyMatch(ca -> names.contains(ca.subject())))
                .toList();
    }
}
