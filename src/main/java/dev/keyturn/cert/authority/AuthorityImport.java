package dev.keyturn.cert.authority;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.CertificateSigner;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes an {@link Authority} of somebody's files, once they have been checked.
 *
 * @param known the cluster's CAs, which may complete the chain
 */
public record AuthorityImport(@Nullable String cluster, CertificateFile file, List<Cert> known, Instant now) {
    /** Imports the CA that the key belongs to, which may be one of several in the file. */
    public Authority withKey(CertificateFile keys) {
        CertifiedKey identity = CertifiedKey.of(file, keys);
        String keyId = Cert.of(identity.chain().get(0)).key().id();
        // A CA that was renewed on its key may stand in the file twice.
        Cert own = file.certificates().stream()
                .filter(each -> each.key().id().equals(keyId))
                .max(Comparator.comparing((Cert each) -> each.isValidAt(now)).thenComparing(Cert::notAfter))
                .orElseThrow();
        Authority authority = checked(own, identity.keyPem(), null);
        Cert trial = CertificateSigner.of(own, identity.key()).trialLeaf(now);
        if (new PathBuilder(List.of(), List.of(own), now).issuersOf(trial).isEmpty()) {
            throw new BadInputException(
                    "what the key in " + keys.source() + " signs does not verify",
                    "the key is damaged; use another copy");
        }
        return authority;
    }

    /** Imports the file's first CA that signed no other in it. */
    public Authority withCommand(String command) {
        if (command.isBlank()) {
            throw new BadInputException("the sign command is empty", "give one that reads a CSR and prints the chain");
        }
        List<Cert> given = file.requireCertificates();
        PathBuilder chains = new PathBuilder(given, List.of(), now);
        Set<Cert> above = given.stream()
                .filter(Cert::isAuthority)
                .flatMap(each -> chains.issuersOf(each).stream())
                .collect(toSet());
        Cert own = given.stream()
                .filter(each -> each.isAuthority() && !above.contains(each))
                .findFirst()
                .orElse(given.get(0));
        return checked(own, null, command.strip());
    }

    private Authority checked(Cert own, @Nullable Secret key, @Nullable String command) {
        if (!own.maySign()) {
            throw new BadInputException(
                    "'" + own.name() + "' in " + file.source() + " is not a CA that may sign certificates",
                    "choose the CA's own file, such as ca.crt or consul-agent-ca.pem");
        }
        if (own.key().isWeak()) {
            throw new BadInputException(
                    "'" + own.name() + "' has a weak key: " + own.key(), "move the cluster to a new CA");
        }
        List<Cert> pool = Stream.concat(file.certificates().stream(), known.stream())
                .distinct()
                .toList();
        List<Cert> roots = pool.stream().filter(Cert::isSelfIssued).toList();
        List<Cert> chain = new PathBuilder(pool, roots, now).of(own).path();
        for (Cert each : chain) {
            // A root that comes with its key can be given new dates.
            boolean renewable =
                    key != null && own.isSelfIssued() && each.notAfter().isBefore(now);
            if (!each.isValidAt(now) && !renewable) {
                String why = each.notAfter().isBefore(now)
                        ? "expired at " + PlainText.time(each.notAfter())
                        : "is not valid before " + PlainText.time(each.notBefore());
                throw new BadInputException(
                        "'" + each.name() + "' " + why, "nothing that it signs now would be accepted");
            }
        }
        List<Cert> others = file.certificates().stream()
                .filter(each -> each.isAuthority() && each.isSelfIssued() && !chain.contains(each))
                .distinct()
                .toList();
        String folder = command == null ? "" : Path.of("").toAbsolutePath().toString();
        return new Authority(cluster, Certificates.join(chain), Certificates.join(others), key, command, folder, now);
    }
}
