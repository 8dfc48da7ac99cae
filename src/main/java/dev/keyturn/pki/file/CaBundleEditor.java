package dev.keyturn.pki.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.keyturn.base.BadInputException;
import dev.keyturn.pki.x509.Cert;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Changes which CAs a PEM file holds, and leaves the rest of its text as it is. */
public final class CaBundleEditor {
    private static final Pattern BLOCK =
            Pattern.compile("-----BEGIN CERTIFICATE-----[^-]*+-----END CERTIFICATE-----[ \\t]*+(\\r?\\n)?");

    private CaBundleEditor() {}

    /** What is added goes first, where CockroachDB looks for the CA that signs. Throws if the file or the result cannot be read whole. */
    public static byte[] edit(byte[] content, String source, Collection<Cert> add, Predicate<Cert> drop) {
        List<Cert> present = CertificateFile.read(content, source).requireCertificates();
        List<Cert> missing =
                add.stream().filter(each -> !present.contains(each)).distinct().toList();
        String text = new String(content, ISO_8859_1);
        String rest = BLOCK.matcher(text).replaceAll(block -> {
            CertificateFile one = CertificateFile.read(block.group().getBytes(ISO_8859_1), source);
            return one.certificates().stream().anyMatch(drop) ? "" : Matcher.quoteReplacement(block.group());
        });
        // Go finds a block only at the start of a line, so a byte order mark must not come to stand before one.
        byte[] edited = (Certificates.join(missing)
                        + (missing.isEmpty() ? rest : rest.replaceFirst("^\u00ef\u00bb\u00bf", "")))
                .getBytes(ISO_8859_1);
        CertificateFile result = CertificateFile.read(edited, source);
        List<Cert> expected = Stream.concat(missing.stream(), present.stream().filter(drop.negate()))
                .toList();
        long blocks = BLOCK.matcher(text).results().count();
        if (!result.problems().isEmpty()
                || blocks != present.size()
                || !result.certificates().equals(expected)) {
            throw new BadInputException(source + " is not a plain PEM file of certificates", "write it as one");
        }
        return edited;
    }
}
