package dev.keyturn.net.tls;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.SystemRoots;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** A set of trusted CAs. Paths are validated by the JDK's PKIX code. */
public final class TrustedRoots {

    private static final String NAME_CONSTRAINTS = "2.5.29.30";

    private final X509TrustManager pkix;
    private final boolean constrained;

    private TrustedRoots(KeyStore store) throws GeneralSecurityException {
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(store);
        pkix = (X509TrustManager) factory.getTrustManagers()[0];
        constrained =
                Stream.of(pkix.getAcceptedIssuers()).anyMatch(root -> root.getExtensionValue(NAME_CONSTRAINTS) != null);
    }

    /** Trusts these CAs or, given none, the system's. */
    public static TrustedRoots of(List<X509Certificate> given) {
        // The package brings no list of Java's own, which would be the build machine's.
        List<X509Certificate> roots = given.isEmpty()
                ? SystemRoots.read(System.getenv()).stream()
                        .flatMap(root -> root.standard().stream())
                        .toList()
                : given;
        try {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (X509Certificate root : roots) {
                store.setCertificateEntry(Certificates.fingerprint(root), root);
            }
            return new TrustedRoots(store);
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("cannot set up the trusted CAs", e);
        }
    }

    /** Throws unless the chain leads to one of these CAs and is valid now. */
    public void verify(List<X509Certificate> chain, String peer) {
        if (chain.size() > PathBuilder.LONGEST_PATH) {
            throw new ConnectionException(
                    ErrorCode.BAD_CERTIFICATE,
                    peer + " sent more than 16 certificates",
                    "fix its certificate file",
                    chain);
        }
        X509Certificate leaf = chain.get(0);
        requireCurrent(leaf, "the certificate of " + peer, chain);
        if (pkix.getAcceptedIssuers().length == 0) {
            throw unknownAuthority(chain, peer);
        }
        try {
            // The key exchange is not known here. This name asks for the digitalSignature usage, as TLS 1.3 does.
            pkix.checkServerTrusted(chain.toArray(X509Certificate[]::new), "UNKNOWN");
        } catch (CertificateException e) {
            X509Certificate top = chain.get(chain.size() - 1);
            if (issuersOf(top).isEmpty()) {
                throw unknownAuthority(chain, peer);
            }
            chain.forEach(each -> requireCurrent(each, "an intermediate certificate of " + peer, chain));
            throw new ConnectionException(
                    ErrorCode.BAD_CERTIFICATE,
                    "the certificate of " + peer + " is not valid for a server: " + e.getMessage(),
                    "issue it a server certificate",
                    chain);
        }
        if (constrained) {
            requireWithinConstraints(chain, peer);
        }
        // PKIX takes an anchor's dates on trust; Consul's own clients do not.
        List<X509Certificate> anchors = issuersOf(chain.get(chain.size() - 1));
        if (chain.size() == 1 && !anchors.isEmpty()) {
            requireCurrent(
                    Collections.max(anchors, Comparator.comparing(X509Certificate::getNotAfter)),
                    "the CA certificate of " + peer,
                    chain);
        }
    }

    /** PKIX passes over an anchor's name constraints. */
    private void requireWithinConstraints(List<X509Certificate> chain, String peer) {
        List<Cert> sent = chain.stream().map(Cert::of).toList();
        PathBuilder.Verdict verdict = new PathBuilder(sent, roots(), Instant.now()).byStandard(sent.get(0));
        if (verdict.anchored() && !verdict.defect().isEmpty()) {
            throw new ConnectionException(
                    ErrorCode.BAD_CERTIFICATE,
                    "the certificate of " + peer + " is not trusted: " + verdict.defect(),
                    "issue it one that its CAs allow",
                    chain);
        }
    }

    /**
     * Throws unless the chain leads to one of these CAs, whatever the dates. It is enough only for a call that carries no
     * credential.
     */
    public void verifyEvenIfExpired(List<X509Certificate> chain, String peer) {
        if (!PathBuilder.leadsTo(chain.stream().map(Cert::of).toList(), roots())) {
            throw unknownAuthority(chain, peer);
        }
    }

    /** Throws unless the leaf names the server name or, given none, the host that was dialled. */
    public static void requireName(List<X509Certificate> chain, Endpoint endpoint, @Nullable String serverName) {
        Cert leaf = Cert.of(chain.get(0));
        String expected = serverName == null ? endpoint.host() : serverName;
        if (!leaf.names(expected)) {
            throw new ConnectionException(
                    ErrorCode.WRONG_NAME,
                    "the certificate of " + endpoint.authority() + " has the wrong name: it is for " + leaf.hosts()
                            + ", not " + expected,
                    "if this is the right server, set the server name (--server-name) to one that it has"
                            + leaf.extensions().dnsNames().stream()
                                    .findFirst()
                                    .map(name -> ", such as " + name)
                                    .orElse(""),
                    chain);
        }
    }

    static boolean canAnchor(X509Certificate certificate) {
        return certificate.getBasicConstraints() >= 0 || signedBy(certificate, certificate);
    }

    private List<Cert> roots() {
        return Stream.of(pkix.getAcceptedIssuers()).map(Cert::of).toList();
    }

    private List<X509Certificate> issuersOf(X509Certificate certificate) {
        return Stream.of(pkix.getAcceptedIssuers())
                .filter(root -> signedBy(certificate, root))
                .toList();
    }

    private static boolean signedBy(X509Certificate certificate, X509Certificate issuer) {
        if (!certificate.getIssuerX500Principal().equals(issuer.getSubjectX500Principal())) {
            return false;
        }
        try {
            certificate.verify(issuer.getPublicKey());
            return true;
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    private static ConnectionException unknownAuthority(List<X509Certificate> chain, String peer) {
        X509Certificate top = chain.get(chain.size() - 1);
        boolean sent = canAnchor(top);
        String name = Certificates.shortName(sent ? top.getSubjectX500Principal() : top.getIssuerX500Principal());
        return new ConnectionException(
                ErrorCode.UNKNOWN_CA,
                "the certificate of " + peer + " comes from an unknown CA, " + name + " (SHA-256 of "
                        + (sent ? "the CA: " : "the certificate: ") + Certificates.fingerprint(top) + ")",
                "give the CA file that the agents have as ca_file, often consul-agent-ca.pem",
                chain);
    }

    @SuppressWarnings("JavaUtilDate") // X509Certificate offers nothing else.
    private static void requireCurrent(X509Certificate certificate, String what, List<X509Certificate> chain) {
        try {
            certificate.checkValidity();
        } catch (CertificateExpiredException e) {
            throw new ConnectionException(
                    ErrorCode.CERTIFICATE_EXPIRED,
                    what + " expired on "
                            + PlainText.time(certificate.getNotAfter().toInstant()),
                    "renew it ('keyturn " + (certificate.getBasicConstraints() >= 0 ? "ca renew" : "cert renew")
                            + "'), or check this machine's clock",
                    chain);
        } catch (CertificateNotYetValidException e) {
            throw new ConnectionException(
                    ErrorCode.CERTIFICATE_NOT_YET_VALID,
                    what + " is not valid until "
                            + PlainText.time(certificate.getNotBefore().toInstant()),
                    "check the clocks of this machine and of the CA",
                    chain);
        }
    }
}
