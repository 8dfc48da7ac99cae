package dev.keyturn.cockroach;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/**
 * A certificate file as a node has loaded it, which may differ from its disk.
 *
 * @param certificates none from version 22.2 on, which gives only the descriptions
 * @param error what the node says is wrong with the file, or empty
 */
public record LoadedCertFile(CertFile file, List<Cert> certificates, List<Described> descriptions, String error) {
    private static final List<CertFile> BY_TYPE =
            List.of(CertFile.CA, CertFile.NODE, CertFile.CLIENT_CA, CertFile.NODE_CLIENT, CertFile.UI_CA, CertFile.UI);

    /** A certificate that is known only by what the node says of it. */
    public record Described(String subject, String issuer, Instant notBefore, Instant notAfter) {
        public String commonName() {
            return subject.replaceFirst("(?s)^CN=(.*?)(,O=.*)?$", "$1");
        }

        public boolean fits(Cert certificate) {
            return certificate.notBefore().equals(notBefore)
                    && certificate.notAfter().equals(notAfter)
                    && certificate.commonName().equals(commonName());
        }
    }

    static Optional<LoadedCertFile> of(JsonNode json) {
        int type = json.path("type").asInt();
        if (type < 0 || type >= BY_TYPE.size()) {
            return Optional.empty();
        }
        CertFile file = BY_TYPE.get(type);
        return Optional.of(new LoadedCertFile(
                file,
                CertificateFile.read(json.path("data").asText(""), file.fileName())
                        .certificates(),
                json.path("fields")
                        .valueStream()
                        .map(each -> new Described(
                                name(each.path("subject")),
                                name(each.path("issuer")),
                                time(each.path("validFrom")),
                                time(each.path("validUntil"))))
                        .toList(),
                json.path("errorMessage").asText("")));
    }

    private static String name(JsonNode text) {
        return text.asText("").replace("CommonName=", "CN=").replace(", Organization=", ",O=");
    }

    private static Instant time(JsonNode nanoseconds) {
        return Instant.EPOCH.plusNanos(nanoseconds.asLong()).truncatedTo(ChronoUnit.SECONDS);
    }
}
