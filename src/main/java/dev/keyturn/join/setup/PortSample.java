package dev.keyturn.join.setup;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Cancellation;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.join.token.TrustedCas;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.net.probe.TlsProbe;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.HostNames;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;

/** Holds what a few of a cluster's ports showed in a handshake. Those that did not answer are left out. */
record PortSample(List<Handshake> handshakes) {
    private static final int MOST = 8;

    static PortSample of(Stream<TlsEndpoint> ports, Duration timeout) {
        TlsProbe prober = new TlsProbe(timeout, Cancellation.never());
        return new PortSample(FanOut.successes(ports.limit(MOST).toList(), prober::certificatesAndTrust));
    }

    /** Returns the CAs whose clients they accept; none if they do not say. */
    Set<X500Principal> acceptedIssuers() {
        return handshakes.stream()
                .flatMap(each -> each.acceptedIssuers().stream())
                .collect(toSet());
    }

    /**
     * Returns what these ports show of the saved CAs and the imported ones. One that was only imported needs a leaf here or,
     * under a name that no other has, a port that asks for it: a node that trusted it in error would let its owner in.
     *
     * @param namesCount false where the ports ask for other CAs than the nodes' own
     */
    TrustedCas trust(List<Cert> saved, List<Authority> imported, boolean namesCount, Instant now) {
        Set<X500Principal> named = namesCount ? acceptedIssuers() : Set.of();
        Set<Cert> all = new LinkedHashSet<>(saved);
        imported.stream()
                .filter(each -> !each.isTrustedBy(saved, now) && signedAny(each.top(), each.chain(), now))
                .forEach(each -> all.add(each.top()));
        for (Authority each : imported) {
            if (each.isTrustedBy(all, now) || each.others().stream().anyMatch(all::contains)) {
                each.bundle().stream()
                        .filter(ca -> named.contains(ca.subject())
                                && all.stream()
                                        .noneMatch(known -> known.subject().equals(ca.subject())))
                        .forEach(all::add);
            }
        }
        List<Cert> bundle = all.stream()
                .filter(each -> named.isEmpty() || named.contains(each.subject()))
                .toList();
        List<Cert> confirmed = bundle.stream()
                .filter(each -> signedAny(each, List.of(), now)
                        || (!named.isEmpty()
                                && bundle.stream()
                                                .filter(other -> other.subject().equals(each.subject()))
                                                .count()
                                        == 1
                                && handshakes.stream()
                                        .allMatch(port -> port.acceptedIssuers().isEmpty()
                                                || port.acceptedIssuers().contains(each.subject()))))
                .toList();
        return TrustedCas.of(bundle, confirmed.isEmpty() ? bundle : confirmed);
    }

    private boolean signedAny(Cert root, List<Cert> intermediates, Instant now) {
        return handshakes.stream()
                .anyMatch(port -> new PathBuilder(
                                Stream.concat(port.chain().stream(), intermediates.stream())
                                        .toList(),
                                List.of(root),
                                now)
                        .of(port.leaf())
                        .anchored());
    }

    Set<String> allNames() {
        return handshakes.stream()
                .map(Handshake::leaf)
                .flatMap(leaf -> leaf.hostNames().stream())
                .map(HostNames::canonical)
                .collect(toSet());
    }

    /** One certificate alone does not show which of its names are its own. */
    List<String> sharedNames() {
        List<Cert> leaves = handshakes.stream().map(Handshake::leaf).toList();
        return leaves.stream()
                .limit(1)
                .flatMap(leaf -> leaf.hostNames().stream())
                .filter(name -> leaves.size() == 1
                        ? Endpoint.isLoopback(name)
                        : leaves.stream().allMatch(leaf -> leaf.hostNames().contains(name)))
                .toList();
    }
}
