package dev.keyturn.pki.path;

import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateSigner;
import dev.keyturn.pki.x509.Cert;
import java.security.KeyPair;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.RSASSAPSSparams;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;

/** Finds what Consul and CockroachDB refuse although the standard allows it. Both are written in Go, and use its crypto/x509. */
public final class GoPathRules {
    private static final Pattern SIGNATURES = Pattern.compile("SHA(256|384|512)WITH(RSA|ECDSA)|ED25519");

    private static final Map<ASN1ObjectIdentifier, Integer> PSS_SALTS = Map.of(
            NISTObjectIdentifiers.id_sha256,
            32,
            NISTObjectIdentifiers.id_sha384,
            48,
            NISTObjectIdentifiers.id_sha512,
            64);

    private GoPathRules() {}

    /** The path has the leaf first. Its last certificate's own signature does not count, so it may be the leaf alone. */
    public static Optional<String> objection(List<Cert> path) {
        for (int i = 0; i < path.size(); i++) {
            Optional<String> objection = Optional.of(path.get(i).unsupported()).filter(text -> !text.isEmpty());
            if (objection.isEmpty() && i + 1 < path.size()) {
                objection = ofLink(path.get(i), path.get(i + 1));
            }
            if (objection.isEmpty() && i - 1 > path.get(i).limits().pathLength()) {
                objection = Optional.of(
                        "has more CAs below it than it allows, counting those that have their issuer's name");
            }
            if (objection.isPresent()) {
                return Optional.of(PathRules.mention(path, i) + " " + objection.get());
            }
        }
        return Optional.empty();
    }

    /**
     * Returns why the servers would refuse a leaf with this profile, found out without signing one.
     *
     * @param issuers the CA that would sign, and those above it
     * @param mayGainPolicies the signer is somebody else, who may add the policies that the path demands
     */
    public static Optional<String> objection(CertificateProfile profile, List<Cert> issuers, boolean mayGainPolicies) {
        Cert standIn = new CertificateSigner(issuers.get(0).fields().subject(), StandIn.KEYS.getPrivate(), "")
                .leaf(profile, StandIn.KEYS.getPublic(), Instant.EPOCH, Instant.EPOCH);
        List<Cert> path = Stream.concat(Stream.of(standIn), issuers.stream()).toList();
        return (mayGainPolicies ? PathRules.defectBesidesPolicies(path) : PathRules.defect(path))
                .or(() -> objection(path))
                .or(() -> Stream.of(Usage.values())
                        .filter(usage -> usage.isWantedBy(profile))
                        .flatMap(usage -> usage.barredOn(path).stream())
                        .findFirst());
    }

    /** The key of certificates that are only looked at. */
    private static final class StandIn {
        static final KeyPair KEYS = Keys.generate();
    }

    private static Optional<String> ofLink(Cert cert, Cert issuer) {
        if (!Arrays.equals(cert.issuer().getEncoded(), issuer.subject().getEncoded())) {
            return Optional.of("does not spell its issuer's name byte for byte as the issuer does");
        }
        return SIGNATURES.matcher(cert.signature()).matches()
                        || isUsualPss(cert.fields().signature())
                ? Optional.empty()
                : Optional.of("is signed with " + (cert.signature().contains("SHA1") ? "SHA-1" : cert.signature()));
    }

    private static boolean isUsualPss(AlgorithmIdentifier signature) {
        if (!signature.getAlgorithm().equals(PKCSObjectIdentifiers.id_RSASSA_PSS)
                || signature.getParameters() == null) {
            return false;
        }
        RSASSAPSSparams parameters = RSASSAPSSparams.getInstance(signature.getParameters());
        return parameters.getSaltLength().intValue()
                == PSS_SALTS.getOrDefault(parameters.getHashAlgorithm().getAlgorithm(), -1);
    }
}
