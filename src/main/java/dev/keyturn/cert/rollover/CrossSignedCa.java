package dev.keyturn.cert.rollover;

import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The new root as the old one has signed it. Nodes send it with their new certificates until the last step, so that a client which
 * knows only the old CA keeps working until it has been given the new one.
 */
final class CrossSignedCa {
    private CrossSignedCa() {}

    /** Returns empty unless Keyturn has both keys, and a leaf verifies through it: the old CA may allow no CA below it. */
    static Optional<Cert> build(Authorities authorities, List<Cert> old, Authority next, Instant now) {
        if (next.keyPem() == null || !next.certificate().isSelfIssued()) {
            return Optional.empty();
        }
        Cert trial = next.mint()
                .leaf(
                        new CertificateProfile("trial", "", List.of(), true, true),
                        Keys.generate().getPublic(),
                        now,
                        now.plusSeconds(60));
        return authorities.all().stream()
                .filter(each -> each.keyPem() != null && old.contains(each.certificate()))
                .filter(each -> old.stream().allMatch(ca -> PathBuilder.leadsTo(each.chain(), List.of(ca))))
                .map(each -> each.mint()
                        .crossSign(
                                next.certificate(),
                                next.certificate().notBefore(),
                                each.end().isBefore(next.end()) ? each.end() : next.end()))
                .filter(bridge ->
                        new PathBuilder(List.of(bridge), old, now).of(trial).trusted())
                .findFirst();
    }
}
