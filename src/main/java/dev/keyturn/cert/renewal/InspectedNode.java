package dev.keyturn.cert.renewal;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Blocker;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.NodeCertificates;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;

/**
 * A node with all its certificates, before a plan picks those that it will change.
 *
 * @param chains by certificate file: what it serves or, for one that no port does, what is on its disk
 * @param bundles by CA file; none without host access
 * @param obstacles by certificate or CA file, why it could not be replaced
 * @param hiddenFiles it has certificates that could not be seen
 */
public record InspectedNode(
        CertNode site,
        NodeCertificates view,
        Map<String, List<Cert>> chains,
        Map<String, List<Cert>> bundles,
        Map<String, Blocker> obstacles,
        boolean hiddenFiles) {
    public List<Cert> chain(CertNode.Leaf leaf) {
        return requireNonNull(chains.get(leaf.certificate()));
    }

    /** Returns the CAs in all its CA files. */
    public Stream<Cert> trusted() {
        return bundles.values().stream().flatMap(List::stream);
    }

    /** Returns the node with only these files, and reports what stands in the way of replacing them. */
    public CertNode choose(Predicate<CertNode.Leaf> leaves, Predicate<String> caFiles, PlanDraft draft) {
        CertNode chosen = site.with(
                site.leaves().stream().filter(leaves).toList(),
                site.caFiles().stream().filter(caFiles).toList());
        chosen.paths().stream()
                .flatMap(path -> Stream.ofNullable(obstacles.get(path)))
                .forEach(draft::add);
        return chosen;
    }

    /**
     * Notes those of these CAs whose name a port lists more often than they account for. CockroachDB gives its CA for
     * tenants the same name as the nodes' own, and lists both. It does the same for a CA of clients, and
     * then lists only that one.
     *
     * @param listed whether a CA file takes the place of the nodes' own in that list
     */
    public InspectedNode withNamesakesOf(List<Cert> known, Predicate<String> listed) {
        boolean others = bundles.keySet().stream().anyMatch(path -> listed.test(path) && lacksAllOf(known, path));
        List<X500Principal> own = known.stream().map(Cert::subject).toList();
        List<String> shared = known.stream()
                .filter(ca -> view.lists(known).stream()
                        .anyMatch(names ->
                                Collections.frequency(names, ca.subject()) > Collections.frequency(own, ca.subject())))
                .map(Cert::sha256)
                .toList();
        return new InspectedNode(site.listing(shared, others), view, chains, bundles, obstacles, hiddenFiles);
    }

    /** Returns whether a port serves a certificate that has expired, or whose CA has. */
    boolean hasExpired(Instant now) {
        return view.handshakes().values().stream()
                .anyMatch(port -> endOf(port.chain(), now).isBefore(now));
    }

    /** Returns when the chain stops working on this node: at its leaf's end, or at that of a CA above it. */
    Instant endOf(List<Cert> chain, Instant now) {
        return new PathBuilder(chain, trusted().toList(), now)
                .of(chain.get(0))
                .limit()
                .notAfter();
    }

    InspectedNode with(List<CertNode.Leaf> leaves) {
        return new InspectedNode(site.with(leaves, site.caFiles()), view, chains, bundles, obstacles, hiddenFiles);
    }

    /** Returns whether that CA file has been read, and has none of these CAs. */
    public boolean lacksAllOf(List<Cert> known, String path) {
        List<Cert> bundle = bundles.get(path);
        return bundle != null && known.stream().noneMatch(ca -> ca.hasTwinIn(bundle));
    }
}
