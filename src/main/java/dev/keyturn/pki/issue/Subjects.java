package dev.keyturn.pki.issue;

import static java.util.stream.Collectors.joining;

import java.util.Set;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x500.AttributeTypeAndValue;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;

/** Spells a subject as {@code openssl req -subj} takes it. Two subjects with one spelling say the same, in the same order. */
final class Subjects {
    private static final Set<ASN1ObjectIdentifier> NAMED_ALIKE =
            Set.of(BCStyle.CN, BCStyle.O, BCStyle.OU, BCStyle.C, BCStyle.L, BCStyle.ST, BCStyle.DC, BCStyle.UID);

    private Subjects() {}

    static String spell(X500Name subject) {
        return Stream.of(subject.getRDNs())
                .map(part ->
                        Stream.of(part.getTypesAndValues()).map(Subjects::spell).collect(joining("+", "/", "")))
                .collect(joining());
    }

    private static String spell(AttributeTypeAndValue attribute) {
        ASN1ObjectIdentifier type = attribute.getType();
        return (NAMED_ALIKE.contains(type) ? BCStyle.INSTANCE.oidToDisplayName(type) : type.getId()) + "="
                + attribute.getValue().toString().replaceAll("[\\\\/+]", "\\\\$0");
    }
}
