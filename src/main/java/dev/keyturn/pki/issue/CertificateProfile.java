package dev.keyturn.pki.issue;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.PlainText;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.CertExtensions;
import dev.keyturn.pki.x509.Der;
import dev.keyturn.pki.x509.HostNames;
import java.io.IOException;
import java.security.PublicKey;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.ExtensionsGenerator;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.jspecify.annotations.Nullable;

/**
 * All that a leaf says besides its key and dates.
 *
 * @param organization empty for none
 * @param forServers with neither use, the certificate does not limit its uses
 * @param wholeSubject in base64, where it has more than a common name and an organization; otherwise null
 * @param exactSubject its peers compare the whole subject, so a signer may change no part of it
 */
public record CertificateProfile(
        String commonName,
        String organization,
        List<String> names,
        boolean forServers,
        boolean forClients,
        @Nullable String wholeSubject,
        boolean exactSubject) {
    /** A leaf lasts this long, unless another is asked for, or the CA ends sooner. */
    public static final Duration LIFETIME = Duration.ofDays(365);

    public CertificateProfile(
            String commonName, String organization, List<String> names, boolean forServers, boolean forClients) {
        this(commonName, organization, names, forServers, forClients, null, false);
    }

    /** Returns the same subject and uses as this certificate, with its DNS names, addresses and URIs and some more. */
    public static CertificateProfile like(Cert leaf, List<String> more) {
        CertExtensions own = leaf.extensions();
        Map<String, String> names = new LinkedHashMap<>();
        Stream.of(own.dnsNames(), own.addresses(), own.uris(), more)
                .flatMap(List::stream)
                .forEach(name -> names.putIfAbsent(spelled(name), name));
        String whole = Base64.getEncoder().encodeToString(leaf.subject().getEncoded());
        return new CertificateProfile(
                leaf.commonName(), "", List.copyOf(names.values()), own.forServers(), own.forClients(), whole, false);
    }

    public CertificateProfile withSubjectOf(Cert leaf) {
        return withSubject(leaf.subject().getEncoded());
    }

    /**
     * Takes the subject from text such as {@code O=Example,CN=node}, with the parts in the certificate's own order. Returns
     * empty if it is no subject.
     */
    public Optional<CertificateProfile> withSubject(String text) {
        try {
            return Optional.of(withSubject(new X500Name(text).getEncoded()));
        } catch (IOException | IllegalArgumentException | IllegalStateException e) {
            return Optional.empty();
        }
    }

    private CertificateProfile withSubject(byte[] encoded) {
        X500Name subject = X500Name.getInstance(encoded);
        String owner = Stream.of(subject.getRDNs(BCStyle.O))
                .map(part -> part.getFirst().getValue().toString())
                .findFirst()
                .orElse("");
        String whole = Base64.getEncoder().encodeToString(encoded);
        return new CertificateProfile(
                Der.commonName(subject), owner, names, forServers, forClients, whole, exactSubject);
    }

    public CertificateProfile withExactSubject(boolean exact) {
        return new CertificateProfile(commonName, organization, names, forServers, forClients, wholeSubject, exact);
    }

    /** Returns its subject as OpenSSL spells it. The text may come from a cluster, and is not yet quoted for a shell. */
    public String subjectText() {
        return Subjects.spell(subject());
    }

    public boolean hasSubjectOf(Cert leaf) {
        return Subjects.spell(leaf.fields().subject()).equals(subjectText());
    }

    /** Returns whether the certificate has a name that this profile lacks, such as an e-mail address. */
    public boolean losesNamesOf(Cert leaf) {
        return !spelledNames().containsAll(CertExtensions.names(leaf.fields().extensions()));
    }

    /** Returns whether a certificate with the other profile could pass for nobody that one with this could not. */
    public boolean covers(CertificateProfile other) {
        boolean unlimited = !forServers && !forClients;
        return subject().equals(other.subject())
                && spelledNames().containsAll(other.spelledNames())
                && (unlimited
                        || (forServers && forClients)
                        || (forServers == other.forServers && forClients == other.forClients));
    }

    /** Spells a name as {@link CertExtensions#names} does. */
    private static String spelled(String name) {
        return name.contains("://") ? HostNames.general(name).toString() : HostNames.canonical(name);
    }

    public List<String> addresses() {
        return names.stream().filter(HostNames::isAddress).toList();
    }

    public List<String> dnsNames() {
        return names.stream()
                .filter(name -> !HostNames.isAddress(name) && !name.contains("://"))
                .toList();
    }

    public List<String> uris() {
        return names.stream().filter(name -> name.contains("://")).toList();
    }

    /** Returns its uses as OpenSSL spells them. */
    public String usages() {
        return uses("serverAuth", "clientAuth").collect(joining(","));
    }

    /** Returns its names as OpenSSL spells them. */
    public String alternativeNames() {
        return names.stream()
                .map(name -> (HostNames.isAddress(name) ? "IP:" : name.contains("://") ? "URI:" : "DNS:") + name)
                .collect(joining(","));
    }

    /** Returns how a certificate that somebody else made departs from this profile. */
    public Optional<String> differenceOf(Cert leaf) {
        if (leaf.isAuthority()) {
            return Optional.of("it is a CA");
        }
        if ((forServers && !leaf.extensions().forServers())
                || (forClients && !leaf.extensions().forClients())) {
            return Optional.of("it is not for " + usages().replace(",", " and "));
        }
        Set<String> carried = CertExtensions.names(leaf.fields().extensions());
        if (names.isEmpty() && !forServers && leaf.extensions().forServers() && !carried.isEmpty()) {
            return Optional.of("it would also pass for the server " + PlainText.few(carried));
        }
        // Newer CockroachDB takes such a certificate for a tenant's.
        if (Stream.of(leaf.fields().subject().getRDNs(BCStyle.OU))
                .anyMatch(part -> part.getFirst().getValue().toString().equalsIgnoreCase("Tenants"))) {
            return Optional.of("its subject has OU=Tenants");
        }
        if (exactSubject && !hasSubjectOf(leaf)) {
            return Optional.of("its subject is " + Subjects.spell(leaf.fields().subject())
                    + ", and the nodes accept only " + subjectText());
        }
        return excess(leaf.fields().subject(), carried)
                .or(() -> names.stream()
                        .filter(name -> !carried.contains(spelled(name)))
                        .findFirst()
                        .map(name -> "it lacks the name " + name));
    }

    /** Returns what a certificate or a request claims beyond this profile. Vault repeats the common name as a DNS name. */
    Optional<String> excess(X500Name subject, Set<String> carried) {
        if (subject.getRDNs(BCStyle.CN).length != subject().getRDNs(BCStyle.CN).length
                || !Der.commonName(subject).equals(commonName)) {
            return Optional.of("its common name is '" + Der.commonName(subject) + "', not just '" + commonName + "'");
        }
        Set<String> allowed = spelledNames();
        return carried.stream()
                .filter(name -> !allowed.contains(name) && !name.equals(spelled(commonName)))
                .findFirst()
                .map(name -> "it has the name " + name + " too");
    }

    X500Name subject() {
        if (wholeSubject != null) {
            return X500Name.getInstance(Base64.getDecoder().decode(wholeSubject));
        }
        X500NameBuilder name = new X500NameBuilder();
        if (!organization.isEmpty()) {
            name.addRDN(BCStyle.O, new DERUTF8String(organization));
        }
        return name.addRDN(BCStyle.CN, new DERUTF8String(commonName)).build();
    }

    Extensions extensions(PublicKey key) throws IOException {
        ExtensionsGenerator all = new ExtensionsGenerator();
        all.addExtension(Extension.basicConstraints, true, new BasicConstraints(false));
        int encipherment = key.getAlgorithm().equals("RSA") ? KeyUsage.keyEncipherment : 0;
        all.addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature | encipherment));
        if (forServers || forClients) {
            KeyPurposeId[] purposes = uses(KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth)
                    .toArray(KeyPurposeId[]::new);
            all.addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes));
        }
        if (!names.isEmpty()) {
            GeneralNames encoded =
                    new GeneralNames(names.stream().map(HostNames::general).toArray(GeneralName[]::new));
            all.addExtension(Extension.subjectAlternativeName, subject().getRDNs().length == 0, encoded);
        }
        return all.generate();
    }

    /** Returns those of the two that stand for its uses. */
    private <T> Stream<T> uses(T server, T client) {
        return Stream.concat(
                forServers ? Stream.of(server) : Stream.of(), forClients ? Stream.of(client) : Stream.of());
    }

    private Set<String> spelledNames() {
        return names.stream().map(CertificateProfile::spelled).collect(toSet());
    }
}
