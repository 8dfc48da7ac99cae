package dev.keyturn.cert.inventory.check;

import dev.keyturn.pki.path.PathBuilder.Verdict;
import dev.keyturn.pki.x509.Cert;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds which of a survey's CAs may end, or be untrusted, without harm to anything that was seen. */
final class UnusedCas {
    private final boolean cluster;
    private final Set<Cert> needed = new HashSet<>();

    /** This holds the trusted certificates of each CA, by the ID of its key. */
    private final Map<String, List<Verdict>> trusted;

    UnusedCas(List<Verdict> verdicts, ScanCollector survey) {
        this.cluster = survey.isCluster();
        Stream<Verdict> roots = survey.anchors.stream()
                .map(root -> new Verdict(List.of(root), true, root.isValidAt(survey.horizon.now()), ""));
        this.trusted = Stream.concat(verdicts.stream(), roots)
                .filter(each -> each.trusted() && each.certificate().isAuthority())
                .collect(Collectors.groupingBy(each -> each.certificate().key().id()));
        for (Verdict verdict : verdicts) {
            Cert cert = verdict.certificate();
            if (!cert.isAuthority() || survey.known(cert).signing) {
                needed.addAll(verdict.path());
            }
            // A port's clients have only what it sends, although a better path may be at hand here.
            for (List<Cert> sent : survey.known(cert).servedWith.values()) {
                if (!cluster && !verdict.path().containsAll(sent)) {
                    needed.addAll(survey.asClientSees(cert, sent).path());
                }
            }
        }
    }

    /** All of a cluster's certificates are seen. Elsewhere, only another copy of the CA shows that nothing unseen needs this one. */
    boolean mayEnd(Verdict verdict) {
        Cert cert = verdict.certificate();
        return cluster ? cert.isAuthority() && !needed.isEmpty() && !needed.contains(cert) : isSuperseded(verdict);
    }

    /** Returns whether it is on no path, and the same CA has a trusted certificate that does better. */
    boolean isSuperseded(Verdict verdict) {
        Cert cert = verdict.certificate();
        return cert.isAuthority()
                && !needed.contains(cert)
                && trusted.getOrDefault(cert.key().id(), List.of()).stream()
                        .filter(other -> other.certificate().isTwinOf(cert))
                        .anyMatch(other -> !verdict.trusted()
                                || other.limit()
                                        .notAfter()
                                        .isAfter(verdict.limit().notAfter()));
    }
}
