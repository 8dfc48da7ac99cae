package dev.keyturn.enrollment;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.authority.Authority;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.Handshake;
import dev.keyturn.net.Listener;
import dev.keyturn.net.Prober;
import dev.keyturn.pki.Cert;
import dev.keyturn.pki.Chains;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;

/** What a few of a cluster's ports showed in a handshake. Those that did not answer are left out. */
record PortSample(List<Handshake> handshakes) {
    private static final int MOST = 8;

    static PortSample of(Stream<Listener> ports, Duration timeout) {
        Prober prober = new Prober(timeout, Cancellation.never());
        return new PortSample(FanOut.map(ports.limit(MOST).toList(), port -> {
                    try {
                        return Stream.of(prober.certificatesAndTrust(port));
                    } catch (KeyturnException e) {
                        return Stream.<Handshake>empty();
                    }
                })
                .stream()
                .flatMap(each -> each)
                .toList());
    }

    /** The CAs whose clients they accept; none if they do not say. */
    Set<X500Principal> acceptedIssuers() {
        return handshakes.stream()
                .flatMap(each -> each.acceptedIssuers().stream())
                .collect(toSet());
    }

    /**
     * The CAs that the administrator saved for the cluster, with those of a file that has one of them in it, or the CA of a leaf served here.
     * A CA that was only imported is not among them: a node that trusted it would let its owner in.
     */
    List<Cert> candidates(List<Cert> saved, List<Authority> imported, Instant now) {
        Set<Cert> all = new LinkedHashSet<>(saved);
        for (Authority each : imported) {
            Chains chains = new Chains(each.chain(), List.of(each.top()), now);
            if (each.isTrustedBy(saved, now) || each.others().stream().anyMatch(saved::contains)) {
                all.addAll(each.isTrustedBy(saved, now) ? each.others() : each.bundle());
            } else if (handshakes.stream()
                    .anyMatch(port -> chains.of(port.leaf()).anchored())) {
                all.addAll(each.bundle());
            }
        }
        return List.copyOf(all);
    }

    /** One certificate alone does not show which of its names are its own. */
    List<String> sharedNames() {
        List<Cert> leaves = handshakes.stream().map(Handshake::leaf).toList();
        return leaves.stream()
                .limit(1)
                .flatMap(PortSample::names)
                .filter(name -> leaves.size() == 1
                        ? Endpoint.isLoopback(name)
                        : leaves.stream().allMatch(leaf -> names(leaf).anyMatch(name::equals)))
                .toList();
    }

    private static Stream<String> names(Cert leaf) {
        return Stream.concat(leaf.extensions().dnsNames().stream(), leaf.extensions().addresses().stream());
    }
}
