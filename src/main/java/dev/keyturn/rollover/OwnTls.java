package dev.keyturn.rollover;

import dev.keyturn.cluster.ClusterDirectory;
import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.cluster.SavedClusters;
import dev.keyturn.pki.Cert;
import dev.keyturn.pki.Certificates;
import dev.keyturn.pki.Chains;
import dev.keyturn.pki.Identity;
import dev.keyturn.preferences.Draft;
import dev.keyturn.preferences.Sections;
import dev.keyturn.renewal.Succession;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Keyturn's own trust in a cluster, and its client certificate, which follow a rollover. */
record OwnTls(String cluster) {
    /** Those of Keyturn's CAs that are the old ones, or lie below them. */
    static List<Cert> anchorsIn(List<Cert> saved, List<Cert> old) {
        return saved.stream()
                .filter(ca -> Chains.leadsTo(
                                Stream.concat(Stream.of(ca), saved.stream()).toList(), old)
                        || old.stream().anyMatch(each -> Chains.leadsTo(List.of(each), List.of(ca))))
                .toList();
    }

    String trustPem(Sections sections) {
        return ClusterDirectory.of(sections).choose(cluster).caPem();
    }

    Optional<Identity> certificate(Sections sections) {
        return sections.get(SavedClusters.SECTION).find(cluster).map(SavedCluster::clientCertificate);
    }

    /** Nothing changes where Keyturn never went by the old CA. */
    void retrust(Draft draft, Succession cas, boolean old, boolean fresh) {
        List<Cert> former = anchorsIn(Certificates.split(cas.ownTrustPem()), cas.old());
        if (former.isEmpty()) {
            return;
        }
        String pem = Certificates.join(Stream.of(cas.fresh(), Certificates.split(trustPem(draft)), former)
                .flatMap(List::stream)
                .distinct()
                .filter(ca ->
                        (old || !former.contains(ca)) && (fresh || !cas.fresh().contains(ca)))
                .toList());
        ClusterDirectory.of(draft).choose(cluster).trusting(pem).saveIn(draft);
    }

    void identify(Draft draft, Identity identity) {
        draft.change(SavedClusters.SECTION, all -> all.with(all.choose(cluster).withTls(trustPem(draft), identity)));
    }
}
