package dev.keyturn.pki.x509;

import static java.util.stream.Collectors.toSet;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * The extensions that checks go by. One that is malformed counts as absent.
 *
 * @param keyId in hex, or empty; likewise the issuer's
 * @param forServers true also where the certificate does not limit its uses; likewise for clients
 */
public record CertExtensions(
        boolean authority,
        String keyId,
        String issuerKeyId,
        List<String> dnsNames,
        List<String> addresses,
        List<String> uris,
        boolean forServers,
        boolean forClients) {
    static CertExtensions of(@Nullable ASN1Sequence all) {
        Map<ASN1ObjectIdentifier, Extension> byId = new HashMap<>();
        each(all).forEach(extension -> byId.put(extension.getExtnId(), extension));
        GeneralName[] names = read(byId.get(Extension.subjectAlternativeName), GeneralNames::getInstance)
                .map(GeneralNames::getNames)
                .orElse(new GeneralName[0]);
        ExtendedKeyUsage uses = read(byId.get(Extension.extendedKeyUsage), ExtendedKeyUsage::getInstance)
                .orElse(null);
        return new CertExtensions(
                read(byId.get(Extension.basicConstraints), BasicConstraints::getInstance)
                        .map(BasicConstraints::isCA)
                        .orElse(false),
                read(byId.get(Extension.subjectKeyIdentifier), CertExtensions::keyId)
                        .orElse(""),
                read(byId.get(Extension.authorityKeyIdentifier), CertExtensions::issuerKeyId)
                        .orElse(""),
                texts(names, GeneralName.dNSName),
                texts(names, GeneralName.iPAddress),
                texts(names, GeneralName.uniformResourceIdentifier),
                allows(uses, KeyPurposeId.id_kp_serverAuth),
                allows(uses, KeyPurposeId.id_kp_clientAuth));
    }

    private static boolean allows(@Nullable ExtendedKeyUsage uses, KeyPurposeId purpose) {
        return uses == null || uses.hasKeyPurposeId(purpose) || uses.hasKeyPurposeId(KeyPurposeId.anyExtendedKeyUsage);
    }

    /** Returns every alternative name of whatever kind. Only DNS names and addresses come without their tag. */
    public static Set<String> names(@Nullable ASN1Sequence all) {
        return alternatives(all).stream()
                .map(name -> switch (name.getTagNo()) {
                    case GeneralName.iPAddress -> address(name);
                    case GeneralName.dNSName -> text(name).toLowerCase(Locale.ROOT);
                    default -> name.toString();
                })
                .collect(toSet());
    }

    static List<GeneralName> alternatives(@Nullable ASN1Sequence all) {
        return each(all).stream()
                .filter(extension -> extension.getExtnId().equals(Extension.subjectAlternativeName))
                .flatMap(extension -> Stream.of(
                        GeneralNames.getInstance(extension.getParsedValue()).getNames()))
                .toList();
    }

    public static List<Extension> each(@Nullable ASN1Sequence all) {
        return all == null
                ? List.of()
                : Stream.of(all.toArray()).map(Extension::getInstance).toList();
    }

    static <T> Optional<T> read(@Nullable Extension extension, Function<ASN1Encodable, T> reading) {
        try {
            return Optional.ofNullable(extension).map(Extension::getParsedValue).map(reading);
        } catch (RuntimeException e) {
            return Optional.empty();
        }
    }

    static String keyId(ASN1Encodable value) {
        return HexFormat.of().formatHex(SubjectKeyIdentifier.getInstance(value).getKeyIdentifier());
    }

    static String issuerKeyId(ASN1Encodable value) {
        byte[] id = AuthorityKeyIdentifier.getInstance(value).getKeyIdentifierOctets();
        return id == null ? "" : HexFormat.of().formatHex(id);
    }

    /** Writes the address in one spelling for each address. A name constraint's has its mask after a slash. */
    static String address(GeneralName name) {
        byte[] bytes = ASN1OctetString.getInstance(name.getName()).getOctets();
        try {
            int half = bytes.length / 2;
            if (bytes.length != 8 && bytes.length != 32) {
                return InetAddress.getByAddress(bytes).getHostAddress();
            }
            InetAddress network = InetAddress.getByAddress(Arrays.copyOf(bytes, half));
            InetAddress mask = InetAddress.getByAddress(Arrays.copyOfRange(bytes, half, bytes.length));
            return network.getHostAddress() + "/" + mask.getHostAddress();
        } catch (UnknownHostException e) {
            return HexFormat.of().formatHex(bytes);
        }
    }

    static String text(GeneralName name) {
        return name.getTagNo() == GeneralName.iPAddress
                ? address(name)
                : name.getName().toString();
    }

    private static List<String> texts(GeneralName[] names, int kind) {
        return Stream.of(names)
                .filter(name -> name.getTagNo() == kind)
                .map(CertExtensions::text)
                .toList();
    }
}
