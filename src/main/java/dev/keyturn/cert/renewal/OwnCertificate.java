package dev.keyturn.cert.renewal;

import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.store.Sections;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Keyturn's own client certificate for a cluster. It is renewed together with the nodes' if it would end by a given time. */
public record OwnCertificate(Sections preferences, String cluster, Instant by, Clock clock) {
    public Optional<Plan.Step> step() {
        return signer().map(authority -> new Plan.Step(
                "Keyturn",
                "Replace Keyturn's own client certificate, which ends on "
                        + RenewedCertificate.day(chain().get(0).notAfter()) + "."));
    }

    public void renew(CertRun run) {
        signer().filter(authority -> !run.now().reverse()).ifPresent(authority -> {
            CertifiedKey next = run.successorOf(chain().get(0), authority).forClient();
            run.commit(
                    edit -> {},
                    run.activity("certificate-issued", "Renewed Keyturn's own client certificate")
                            .andThen(draft -> draft.change(
                                    ConsulSection.SECTION,
                                    all -> all.with(all.choose(cluster)
                                            .withTls(all.choose(cluster).caPem(), next)))));
        });
    }

    private List<Cert> chain() {
        return Certificates.split(preferences
                .get(ConsulSection.SECTION)
                .find(cluster)
                .map(SavedConsul::clientCertificate)
                .map(CertifiedKey::chainPem)
                .orElse(""));
    }

    /** Returns empty unless there is one, it is due, and Keyturn can sign its successor. */
    private Optional<Authority> signer() {
        List<Cert> chain = chain();
        return chain.isEmpty() || chain.get(0).notAfter().isAfter(by)
                ? Optional.empty()
                : preferences.get(Authorities.SECTION).signerOf(chain, List.of(), clock.instant());
    }
}
