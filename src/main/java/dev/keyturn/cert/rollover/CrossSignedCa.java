package dev.keyturn.cert.rollover;

import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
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
        Cert root = next.certificate();
        Cert trial = next.signer().trialLeaf(now);
        for (Authority each : authorities.all()) {
            if (each.keyPem() != null
                    && each.certificate().hasTwinIn(old)
                    && old.stream().allMatch(ca -> PathBuilder.leadsTo(each.chain(), List.of(ca)))) {
                Instant end = each.end().isBefore(next.end()) ? each.end() : next.end();
                Cert bridge = each.signer().crossSign(root, root.notBefore(), end);
                if (new PathBuilder(List.of(bridge), old, now).of(trial).trusted()) {
                    return Optional.of(bridge);
                }
            }
        }
        return Optional.empty();
    }
}
