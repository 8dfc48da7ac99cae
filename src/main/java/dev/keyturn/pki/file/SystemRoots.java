package dev.keyturn.pki.file;

import dev.keyturn.base.file.InputFiles;
import dev.keyturn.pki.x509.Cert;
import java.io.File;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Finds the roots that this machine trusts. */
public final class SystemRoots {
    private static final List<String> BUNDLES =
            List.of("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem");

    private SystemRoots() {}

    /** Reads the bundle that {@code SSL_CERT_FILE} names, or the system's, or else Java's own list. */
    public static List<Cert> read(Map<String, String> environment) {
        return Stream.concat(Stream.of(environment.getOrDefault("SSL_CERT_FILE", "")), BUNDLES.stream())
                .filter(name -> new File(name).isFile() && new File(name).canRead())
                .map(name -> CertificateFile.read(InputFiles.read(Path.of(name)), name)
                        .certificates())
                .filter(roots -> !roots.isEmpty())
                .findFirst()
                .orElseGet(SystemRoots::ofJava);
    }

    private static List<Cert> ofJava() {
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init((KeyStore) null);
            return Stream.of(((X509TrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers())
                    .map(Cert::of)
                    .toList();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("cannot read Java's trusted CAs", e);
        }
    }
}
