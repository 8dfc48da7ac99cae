package dev.keyturn.cert.nodes;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.pki.x509.Cert;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;

/** What a node's ports showed in fresh handshakes, by their words. */
public record NodeCertificates(Map<String, Handshake> handshakes, Map<String, KeyturnException> failures) {
    /** Returns why the node is down, if it has ports and none of them answered. */
    public Optional<String> silence() {
        return handshakes.isEmpty() ? firstFailure() : Optional.empty();
    }

    /** Throws unless every port answered. */
    public NodeCertificates requireAll(CertNode site) {
        firstFailure().ifPresent(why -> {
            throw new KeyturnException(ErrorCode.NODE_DOWN, site.name() + " is down: " + why, CertNode.DOWN_HINT);
        });
        return this;
    }

    /** Returns the chain on each of these ports that answered. */
    public List<List<Cert>> chains(List<String> ports) {
        return ports.stream()
                .flatMap(word -> Stream.ofNullable(handshakes.get(word)))
                .map(Handshake::chain)
                .toList();
    }

    /** Returns whether each port of that certificate file that answered serves such a chain. */
    public boolean serves(CertNode.Leaf leaf, Predicate<List<Cert>> wanted) {
        return chains(leaf.ports()).stream().allMatch(wanted);
    }

    /** Returns, for each port that names any of these CAs when it asks for a certificate, all that it names. */
    public List<List<X500Principal>> lists(Collection<Cert> known) {
        return handshakes.values().stream()
                .map(Handshake::acceptedIssuers)
                .filter(names -> known.stream().anyMatch(ca -> names.contains(ca.subject())))
                .toList();
    }

    private Optional<String> firstFailure() {
        return failures.values().stream().findFirst().map(KeyturnException::getMessage);
    }
}
