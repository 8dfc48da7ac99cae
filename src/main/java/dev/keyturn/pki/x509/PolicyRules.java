package dev.keyturn.pki.x509;

import static java.util.stream.Collectors.toSet;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.x509.CertificatePolicies;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.PolicyConstraints;
import org.jspecify.annotations.Nullable;

/**
 * A certificate's policies, and what it demands of those below it. Each number counts the certificates that may follow
 * before its demand holds.
 *
 * @param mappings by a policy of its issuer's, those that stand for it from here on
 */
public record PolicyRules(
        Set<String> own, Map<String, Set<String>> mappings, int untilRequired, int untilNoMapping, int untilNoAny) {
    private static final int NEVER = Integer.MAX_VALUE;
    private static final String ANY = "2.5.29.32.0";

    static final PolicyRules NONE = new PolicyRules(Set.of(), Map.of(), NEVER, NEVER, NEVER);

    static PolicyRules of(Extensions extensions) {
        CertificatePolicies listed = CertificatePolicies.fromExtensions(extensions);
        PolicyConstraints constraints = PolicyConstraints.fromExtensions(extensions);
        ASN1Encodable mapped = extensions.getExtensionParsedValue(Extension.policyMappings);
        ASN1Encodable noAny = extensions.getExtensionParsedValue(Extension.inhibitAnyPolicy);
        if (listed == null && constraints == null && mapped == null && noAny == null) {
            return NONE;
        }
        Map<String, Set<String>> mappings = new HashMap<>();
        for (ASN1Encodable each : mapped == null
                ? new ASN1Encodable[0]
                : ASN1Sequence.getInstance(mapped).toArray()) {
            ASN1Sequence pair = ASN1Sequence.getInstance(each);
            mappings.computeIfAbsent(pair.getObjectAt(0).toString(), policy -> new HashSet<>())
                    .add(pair.getObjectAt(1).toString());
        }
        return new PolicyRules(
                listed == null
                        ? Set.of()
                        : Stream.of(listed.getPolicyInformation())
                                .map(each -> each.getPolicyIdentifier().getId())
                                .collect(toSet()),
                mappings,
                count(constraints == null ? null : constraints.getRequireExplicitPolicyMapping()),
                count(constraints == null ? null : constraints.getInhibitPolicyMapping()),
                count(noAny == null ? null : ASN1Integer.getInstance(noAny).getValue()));
    }

    /**
     * Applies section 6.1 of RFC 5280, for a verifier that takes any policy. It then only matters whether some policy
     * reaches the leaf, so a set stands in for the tree. The root takes no part.
     */
    public static boolean holdOn(List<Cert> path) {
        Set<String> expected = Set.of(ANY);
        int required = NEVER;
        int noMapping = NEVER;
        int noAny = NEVER;
        for (int i = path.size() - 2; i > 0; i--) {
            PolicyRules here = path.get(i).limits().policies();
            boolean renewed = path.get(i).subject().equals(path.get(i).issuer());
            if (here.mapsAny()) {
                return false;
            }
            expected = here.mapped(here.among(expected, noAny > 0 || renewed), noMapping > 0);
            int step = renewed ? 0 : 1;
            required = Math.min(required - step, here.untilRequired);
            noMapping = Math.min(noMapping - step, here.untilNoMapping);
            noAny = Math.min(noAny - step, here.untilNoAny);
        }
        PolicyRules leaf = path.get(0).limits().policies();
        return (required > 1 && leaf.untilRequired > 0)
                || !leaf.among(expected, noAny > 0).isEmpty();
    }

    private Set<String> among(Set<String> expected, boolean anyCounts) {
        Set<String> valid = new HashSet<>(anyCounts && own.contains(ANY) ? expected : Set.of());
        own.stream()
                .filter(policy -> !policy.equals(ANY) && (expected.contains(policy) || expected.contains(ANY)))
                .forEach(valid::add);
        return valid;
    }

    private Set<String> mapped(Set<String> valid, boolean allowed) {
        return valid.stream()
                .filter(policy -> allowed || !mappings.containsKey(policy))
                .flatMap(policy -> mappings.getOrDefault(policy, Set.of(policy)).stream())
                .collect(toSet());
    }

    private boolean mapsAny() {
        return mappings.containsKey(ANY) || mappings.values().stream().anyMatch(targets -> targets.contains(ANY));
    }

    private static int count(@Nullable BigInteger number) {
        return number == null ? NEVER : number.intValueExact();
    }
}
