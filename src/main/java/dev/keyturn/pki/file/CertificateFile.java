package dev.keyturn.pki.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.pki.x509.Cert;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Holds what one file holds. This is the one reader of certificates and keys, whatever their form and the file's name.
 *
 * @param certificates in the file's order
 * @param others what else was recognised, such as "CERTIFICATE REQUEST"
 * @param problems each part that could not be read; the rest has been
 */
public record CertificateFile(
        String source,
        List<Cert> certificates,
        List<FoundKey> keys,
        List<String> others,
        List<BadInputException> problems) {
    /** The empty password is tried first, then these. */
    public static CertificateFile read(byte[] content, String source, List<Secret> passwords) {
        CertificateFile contents =
                new CertificateFile(source, new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        new TextReader(new DerReader(contents, new KeyDecryptor(passwords))).read(content, null, 0);
        return contents;
    }

    /** Reads a file that needs no password. */
    public static CertificateFile read(byte[] content, String source) {
        return read(content, source, List.of());
    }

    public static CertificateFile read(String text, String source) {
        return read(text.getBytes(UTF_8), source);
    }

    public boolean isEmpty() {
        return certificates.isEmpty() && keys.isEmpty() && problems.isEmpty();
    }

    /** Returns whether a part of it asks for a password, none having been given. */
    public boolean isLocked() {
        return Stream.concat(problems.stream(), keys.stream().flatMap(key -> key.lock().stream()))
                .anyMatch(PasswordWantedException.class::isInstance);
    }

    /** Returns why it has no certificate. */
    public BadInputException nothingFound() {
        if (!problems.isEmpty()) {
            return problems.get(0);
        }
        if (keys.isEmpty() && others.isEmpty()) {
            return new BadInputException(
                    "no certificate was found in " + source, "choose a PEM, DER, base64, PKCS#7, PKCS#12 or JKS file");
        }
        String label = keys.isEmpty() ? others.get(0) : "PRIVATE KEY";
        return new BadInputException(
                source + " holds a " + label + " block and no certificate", "choose the certificate's file");
    }

    /** Returns none if any part is damaged. */
    public List<Cert> intactCertificates() {
        return problems.isEmpty() ? certificates : List.of();
    }

    /** Throws if there is none, or any part is damaged. */
    public List<Cert> requireCertificates() {
        if (intactCertificates().isEmpty()) {
            throw nothingFound();
        }
        return certificates;
    }
}
