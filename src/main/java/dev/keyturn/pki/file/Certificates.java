package dev.keyturn.pki.file;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.Der;
import dev.keyturn.pki.x509.PemBlock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;

/** Reads and writes lists of certificates, also in the form that TLS code takes. */
public final class Certificates {
    private static final String STORED = "the stored certificates";

    private Certificates() {}

    /** Reads every certificate of a file. A damaged block is an error here: a CA must not go missing silently. */
    public static List<X509Certificate> read(byte[] content, String source, List<Secret> passwords) {
        return usable(CertificateFile.read(content, source, passwords).requireCertificates(), source);
    }

    /** Reads CAs from a file, or from each file of a folder that has any. */
    public static List<X509Certificate> readAuthorities(Path path, List<Secret> passwords) {
        if (!Files.isDirectory(path)) {
            return read(InputFiles.read(path), path.toString(), passwords);
        }
        try (Stream<Path> files = Files.list(path)) {
            List<X509Certificate> found = files.filter(Files::isRegularFile)
                    .sorted()
                    .map(file -> CertificateFile.read(InputFiles.read(file), file.toString(), passwords))
                    .filter(file ->
                            !file.certificates().isEmpty() || !file.problems().isEmpty())
                    .flatMap(file -> usable(file.requireCertificates(), file.source()).stream())
                    .toList();
            if (found.isEmpty()) {
                throw new BadInputException("no certificate was found in the folder " + path, "choose the CA's file");
            }
            return found;
        } catch (IOException e) {
            throw new BadInputException(
                    "cannot read " + path + ": " + InputFiles.reason(e), "check its permissions", e);
        }
    }

    static List<X509Certificate> usable(List<Cert> certificates, String source) {
        return certificates.stream()
                .map(each -> each.standard()
                        .orElseThrow(() -> new BadInputException(
                                "the certificate of " + each.name() + " in " + source + " is malformed"
                                        + (each.hasEmptyIssuer() ? ": its issuer is empty" : ""),
                                "issue it again")))
                .toList();
    }

    public static List<X509Certificate> fromPem(String pem) {
        return usable(split(pem), STORED);
    }

    public static String toPem(List<X509Certificate> certificates) {
        return certificates.stream()
                .map(each -> PemBlock.armour("CERTIFICATE", Der.encoded(each)))
                .collect(joining());
    }

    /** Reads what Keyturn itself wrote with {@link #join}. */
    public static List<Cert> split(String pem) {
        return pem.isBlank() ? List.of() : CertificateFile.read(pem, STORED).requireCertificates();
    }

    public static String join(Collection<Cert> certificates) {
        return certificates.stream().map(Cert::pem).collect(joining());
    }

    /** Returns the certificate's SHA-256, in lower-case hex without colons. */
    public static String fingerprint(X509Certificate certificate) {
        return Der.sha256(Der.encoded(certificate));
    }

    /** Returns the common name, or the whole name where it has none. */
    public static String shortName(X500Principal name) {
        return Der.shortName(name);
    }

    public static String sha256(byte[] bytes) {
        return Der.sha256(bytes);
    }
}
