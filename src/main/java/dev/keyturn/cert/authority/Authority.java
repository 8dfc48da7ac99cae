package dev.keyturn.cert.authority;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.file.Pkcs12;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateSigner;
import dev.keyturn.pki.path.GoPathRules;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A CA that Keyturn can sign with. It has either a key or a command.
 *
 * @param cluster the one that it was added for; any cluster that trusts it may use it
 * @param chainPem its own certificate, then those above it as far as they are known
 * @param othersPem the other CAs of the file that it came in
 * @param folder where the command runs
 */
public record Authority(
        @Nullable String cluster,
        String chainPem,
        String othersPem,
        @Nullable Secret keyPem,
        @Nullable String signCommand,
        String folder,
        Instant added) {
    public static final Duration LIFETIME = Duration.ofDays(3650);

    public static final String UNFIT_HINT =
            "sign with another CA, or have this one issued again so that it allows this";

    /** A certificate starts this much earlier, for clocks that are behind. */
    static final Duration BACKDATING = Duration.ofMinutes(5);

    private static final int LONGEST_NAME = 55;

    /** Makes a root whose name ends in part of its key's hash: OpenSSL cannot tell two CAs of one name apart in a bundle. */
    public static Authority create(
            @Nullable String cluster, String name, KeyPair keys, Duration lifetime, Instant now) {
        requireName(name);
        LeafIssuer.requireLifetime(lifetime);
        String distinct = name.strip() + " " + Keys.digest(keys.getPublic()).substring(0, 8);
        Cert root = CertificateSigner.of(distinct, keys)
                .authority(distinct, keys.getPublic(), now.minus(BACKDATING), now.plus(lifetime));
        return new Authority(cluster, root.pem(), "", Keys.pem(keys.getPrivate()), null, "", now);
    }

    public static void requireName(String name) {
        if (name.isBlank()
                || name.length() > LONGEST_NAME
                || !PlainText.line(name).equals(name)) {
            throw new BadInputException(
                    "a CA's name is one line of 1 to " + LONGEST_NAME + " characters", "choose another");
        }
    }

    /** Returns its signer. Only a CA with a key has one. */
    public CertificateSigner signer() {
        return CertificateSigner.of(certificate(), new CertifiedKey(chainPem, requireNonNull(keyPem)).key());
    }

    /** Returns the same CA for another cluster or none, and beside other CAs. */
    public Authority placed(@Nullable String owner, List<Cert> beside) {
        return new Authority(owner, chainPem, Certificates.join(beside), keyPem, signCommand, folder, added);
    }

    /** Returns the same CA with a later certificate of its root, or of itself, in place of the present one. */
    public Authority under(Cert renewed) {
        List<Cert> chain = chain().stream()
                .map(each -> each.isTwinOf(renewed) ? renewed : each)
                .toList();
        return new Authority(cluster, Certificates.join(chain), othersPem, keyPem, signCommand, folder, added);
    }

    /** Returns whether Keyturn can give it new dates. */
    public boolean isRenewable() {
        return keyPem != null && certificate().isSelfIssued();
    }
    /** Returns whether it signed the leaf itself. */
    boolean signed(Cert leaf) {
        return PathBuilder.leadsTo(List.of(leaf), List.of(certificate()));
    }

    public List<Cert> chain() {
        return Certificates.split(chainPem);
    }

    public Cert certificate() {
        return chain().get(0);
    }

    public String name() {
        return certificate().name();
    }

    public String sha256() {
        return certificate().sha256();
    }

    /** Returns the highest certificate known above it, or its own. */
    public Cert top() {
        List<Cert> chain = chain();
        return chain.get(chain.size() - 1);
    }

    public List<Cert> others() {
        return Certificates.split(othersPem);
    }

    /** Returns what a new cluster on this CA trusts. */
    public List<Cert> bundle() {
        return Stream.concat(Stream.of(top()), others().stream()).toList();
    }

    /** Returns when the first certificate of its chain ends. Nothing that it signs lasts longer. */
    public Instant end() {
        return chain().stream()
                .map(Cert::notAfter)
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    public boolean isTrustedBy(Collection<Cert> bundle, Instant now) {
        return new PathBuilder(chain(), bundle, now).of(certificate()).trusted();
    }

    /** Returns why the servers would refuse what it signs for this profile. Nothing is signed to find that out. */
    public Optional<String> objectionTo(CertificateProfile profile) {
        return GoPathRules.objection(profile, chain(), keyPem == null)
                .map(why -> "the servers would refuse a certificate from '" + name() + "' for " + profile.commonName()
                        + ": " + why);
    }

    public void requireFitFor(CertificateProfile profile) {
        objectionTo(profile).ifPresent(why -> {
            throw new KeyturnException(ErrorCode.SIGNED_WRONGLY, why, UNFIT_HINT);
        });
    }

    /** Returns its key, encrypted, with its chain. */
    public byte[] backup(Secret password) {
        if (keyPem == null) {
            throw new KeyturnException(
                    ErrorCode.NO_KEY,
                    "Keyturn has no key of '" + name() + "': a command signs for it",
                    "back it up where it is kept");
        }
        if (password.isEmpty()) {
            throw new BadInputException("the backup's password is empty", "choose one: the backup holds the CA's key");
        }
        return Pkcs12.of(new CertifiedKey(chainPem, keyPem), password);
    }
}
