package dev.keyturn.cert.renewal;

import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.journal.NodeProgress;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.NodeCertificates;
import dev.keyturn.pki.x509.Cert;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;

/**
 * What a step wants of every node. A node that has it already is left alone, so a step can be repeated at any point.
 *
 * @param name that of the folder for exported files
 * @param trusted the CAs that are to be in its CA files; likewise those that are not
 * @param known every CA that the work is about. A port that names none of them tells nothing of the files
 * @param accepts whether a chain may stay in a file
 * @param signer the CA for a chain that is to follow this one
 * @param bridge is sent with a new certificate of that CA, as long as it is valid; or taken out of each chain, if the goal accepts none
 * @param recalls the pair that was kept on the node is better than a new one
 */
public record CertGoal(
        String name,
        List<Cert> trusted,
        List<Cert> distrusted,
        List<Cert> known,
        BiPredicate<CertNode.Leaf, List<Cert>> accepts,
        Function<List<Cert>, Optional<Authority>> signer,
        List<Cert> bridge,
        boolean recalls) {
    /** Returns the same goal for the certificates, with these CAs in place of those in every CA file. */
    public CertGoal exchanging(List<Cert> from, List<Cert> to) {
        return new CertGoal(
                name, to, from, Stream.concat(to.stream(), from.stream()).toList(), accepts, signer, bridge, recalls);
    }

    boolean isMetBy(List<Cert> bundle) {
        return bundle.containsAll(trusted) && bundle.stream().noneMatch(this::drops);
    }

    boolean drops(Cert ca) {
        return ca.hasTwinIn(distrusted) && !trusted.contains(ca);
    }

    /** Returns whether the node is known to have loaded a CA file that meets it. */
    boolean isLoadedBy(NodeProgress node) {
        return known.isEmpty()
                || (trusted.stream().map(Cert::sha256).allMatch(node.loaded()::contains)
                        && distrusted.stream().map(Cert::sha256).noneMatch(node.loaded()::contains));
    }

    /**
     * Returns empty if no port tells. Consul gives an auto_encrypt client the servers' CAs too, and it keeps those until it next
     * renews. A name that another CA shares is listed whether or not this one is loaded.
     */
    Optional<Boolean> isListedBy(CertNode site, NodeCertificates view) {
        List<Cert> changing = distrusted.isEmpty() ? trusted : distrusted;
        if (site.listsOthers()
                || distrusted.stream().anyMatch(ca -> ca.hasTwinIn(trusted))
                || (site.automatic() && !distrusted.isEmpty())
                || changing.stream().map(Cert::sha256).anyMatch(site.namesakes()::contains)) {
            return Optional.empty();
        }
        List<List<X500Principal>> lists = view.lists(known);
        return lists.isEmpty()
                ? Optional.empty()
                : Optional.of(lists.stream()
                        .allMatch(names -> trusted.stream().map(Cert::subject).allMatch(names::contains)
                                && distrusted.stream().map(Cert::subject).noneMatch(names::contains)));
    }

    /** Returns the certificate files whose ports serve a chain that may not stay. */
    List<CertNode.Leaf> unmetBy(CertNode site, NodeCertificates view) {
        return site.leaves().stream()
                .filter(leaf -> !view.serves(leaf, chain -> accepts.test(leaf, chain)))
                .toList();
    }

    /** Returns the chain without the bridge, if that is all that it takes. */
    Optional<List<Cert>> trimmed(CertNode.Leaf leaf, List<Cert> chain) {
        return Optional.of(chain.stream().filter(each -> !bridge.contains(each)).toList())
                .filter(rest -> !accepts.test(leaf, chain) && accepts.test(leaf, rest));
    }
}
