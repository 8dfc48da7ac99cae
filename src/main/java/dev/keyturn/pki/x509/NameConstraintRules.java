package dev.keyturn.pki.x509;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.IETFUtils;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.jspecify.annotations.Nullable;

/**
 * A CA's name constraints, matched as Go matches them. A common name is no DNS name there, a domain always covers those
 * below it, and one with a leading dot covers only those.
 */
public record NameConstraintRules(List<GeneralName> permitted, List<GeneralName> excluded, boolean critical) {
    private static final Set<Integer> KNOWN_TO_GO = Set.of(
            GeneralName.dNSName, GeneralName.iPAddress, GeneralName.rfc822Name, GeneralName.uniformResourceIdentifier);

    private static final Pattern URI_HOST =
            Pattern.compile("[^:/]+://(?:[^/?#]*@)?([^/?#:\\[]+)(?::\\d*)?(?:[/?#].*)?");

    static NameConstraintRules of(Extension extension) {
        NameConstraints constraints = NameConstraints.getInstance(extension.getParsedValue());
        return new NameConstraintRules(
                bases(constraints.getPermittedSubtrees()),
                bases(constraints.getExcludedSubtrees()),
                extension.isCritical());
    }

    /** Go passes over any other kind of name, unless the extension is critical. Then it refuses the CA. */
    boolean isUnknownToGo() {
        return critical
                && Stream.concat(permitted.stream(), excluded.stream())
                        .anyMatch(each -> !KNOWN_TO_GO.contains(each.getTagNo()));
    }

    /** Returns the first of a certificate's names that is not allowed. */
    public Optional<String> refused(Cert below, boolean withSubject) {
        Cert.Fields fields = below.fields();
        List<GeneralName> names = new ArrayList<>(CertExtensions.alternatives(fields.extensions()));
        if (withSubject && fields.subject().size() > 0) {
            names.add(new GeneralName(fields.subject()));
        }
        return names.stream()
                .filter(name -> KNOWN_TO_GO.contains(name.getTagNo())
                        || (critical && name.getTagNo() == GeneralName.directoryName))
                .filter(name -> !allows(name))
                .findFirst()
                .map(CertExtensions::text);
    }

    private boolean allows(GeneralName name) {
        int kind = name.getTagNo();
        // Go refuses a URI without a domain under any constraint, even one on other kinds of name.
        if (kind == GeneralName.uniformResourceIdentifier && domainOf(name).isEmpty()) {
            return false;
        }
        List<GeneralName> ofKind =
                permitted.stream().filter(base -> base.getTagNo() == kind).toList();
        return (ofKind.isEmpty() || ofKind.stream().anyMatch(base -> covers(base, name)))
                && excluded.stream()
                        .filter(base -> base.getTagNo() == kind)
                        .noneMatch(base -> covers(base, name) || isMatchedByWildcard(base, name));
    }

    private static boolean covers(GeneralName base, GeneralName name) {
        if (name.getTagNo() == GeneralName.iPAddress) {
            return inNetwork(octets(base), octets(name));
        }
        if (name.getTagNo() == GeneralName.directoryName) {
            RDN[] start = X500Name.getInstance(base.getName()).getRDNs();
            RDN[] whole = X500Name.getInstance(name.getName()).getRDNs();
            return start.length <= whole.length
                    && IntStream.range(0, start.length).allMatch(i -> IETFUtils.rDNAreEqual(start[i], whole[i]));
        }
        String limit = text(base);
        String domain = domainOf(name);
        if (name.getTagNo() == GeneralName.rfc822Name && limit.contains("@")) {
            return domainOf(base).equals(domain) && mailbox(base).equals(mailbox(name));
        }
        return limit.isEmpty() || domain.equals(limit) || domain.endsWith(limit.startsWith(".") ? limit : "." + limit);
    }

    private static boolean isMatchedByWildcard(GeneralName base, GeneralName name) {
        return name.getTagNo() == GeneralName.dNSName
                && text(base).replaceFirst("^[^.]+", "*").equals(text(name));
    }

    /** A network is an address and then its mask. */
    private static boolean inNetwork(byte[] network, byte[] address) {
        return network.length == 2 * address.length
                && IntStream.range(0, address.length)
                        .allMatch(i -> ((network[i] ^ address[i]) & network[address.length + i]) == 0);
    }

    private static String domainOf(GeneralName name) {
        if (name.getTagNo() != GeneralName.uniformResourceIdentifier) {
            return name.getTagNo() == GeneralName.rfc822Name ? text(name).replaceFirst(".*@", "") : text(name);
        }
        Matcher uri = URI_HOST.matcher(text(name));
        return uri.matches() && !HostNames.isAddress(uri.group(1)) ? uri.group(1) : "";
    }

    private static String mailbox(GeneralName name) {
        return name.getName().toString().replaceFirst("@[^@]*$", "");
    }

    private static String text(GeneralName name) {
        return name.getName().toString().toLowerCase(Locale.ROOT);
    }

    private static byte[] octets(GeneralName name) {
        return ASN1OctetString.getInstance(name.getName()).getOctets();
    }

    private static List<GeneralName> bases(GeneralSubtree @Nullable [] subtrees) {
        return subtrees == null
                ? List.of()
                : Stream.of(subtrees).map(GeneralSubtree::getBase).toList();
    }
}
