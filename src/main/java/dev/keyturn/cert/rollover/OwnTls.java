package dev.keyturn.cert.rollover;

import dev.keyturn.cert.journal.CaTransition;
import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Keyturn's own trust in a cluster, and its client certificate, which follow a rollover. */
record OwnTls(String cluster) {
    /** Returns those of Keyturn's CAs that are the old ones, or lie below them. */
    static List<Cert> anchorsIn(List<Cert> saved, List<Cert> old) {
        return saved.stream()
                .filter(ca -> PathBuilder.leadsTo(
                                Stream.concat(Stream.of(ca), saved.stream()).toList(), old)
                        || old.stream().anyMatch(each -> PathBuilder.leadsTo(List.of(each), List.of(ca))))
                .toList();
    }

    String trustPem(Sections sections) {
        return ClusterDirectory.of(sections).choose(cluster).caPem();
    }

    Optional<CertifiedKey> certificate(Sections sections) {
        return sections.get(ConsulSection.SECTION).find(cluster).map(SavedConsul::clientCertificate);
    }

    /** Nothing changes where Keyturn never went by the old CA. */
    void retrust(Transaction draft, CaTransition cas, boolean old, boolean fresh) {
        List<Cert> former = anchorsIn(cas.ownTrust(), cas.old());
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

    /** Trusts this certificate of a CA in place of any other of the same CA. */
    void exchange(Transaction draft, Cert root) {
        List<Cert> trusted = Certificates.split(trustPem(draft)).stream()
                .map(ca -> ca.isTwinOf(root) ? root : ca)
                .distinct()
                .toList();
        ClusterDirectory.of(draft)
                .choose(cluster)
                .trusting(Certificates.join(trusted))
                .saveIn(draft);
    }

    void identify(Transaction draft, CertifiedKey identity) {
        draft.change(ConsulSection.SECTION, all -> all.with(all.choose(cluster).withTls(trustPem(draft), identity)));
    }
}
