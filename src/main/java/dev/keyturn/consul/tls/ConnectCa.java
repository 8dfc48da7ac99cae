package dev.keyturn.consul.tls;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.x509.Cert;
import java.util.List;
import java.util.Optional;

/** Holds a datacenter's Connect CA, as it is published. It has no roots where Connect is off. */
public record ConnectCa(String trustDomain, List<Root> roots) {
    /** Holds a root with the intermediates and cross-signed certificates that go with it. What cannot be read is in the contents' problems. */
    public record Root(boolean active, CertificateFile certificate, CertificateFile intermediates) {}

    public static ConnectCa of(JsonNode json) {
        return new ConnectCa(
                json.path("TrustDomain").asText(""),
                json.path("Roots").valueStream().map(ConnectCa::rootOf).toList());
    }

    private static Root rootOf(JsonNode json) {
        String intermediates = String.join("\n", ConsulReply.texts(json.path("IntermediateCerts")));
        return new Root(
                json.path("Active").asBoolean(),
                CertificateFile.read(json.path("RootCert").asText(""), "the Connect roots"),
                CertificateFile.read(intermediates, "the Connect roots"));
    }

    public List<Cert> anchors() {
        return roots.stream()
                .flatMap(root -> root.certificate.certificates().stream())
                .toList();
    }

    public Optional<Root> active() {
        return roots.stream().filter(Root::active).findFirst();
    }

    /** Returns nothing where Connect is off. */
    public List<Cert> activeRoot() {
        return active().map(root -> root.certificate.certificates()).orElse(List.of());
    }

    public boolean publishes(Cert certificate) {
        return roots.stream()
                .anyMatch(root -> root.certificate.certificates().contains(certificate)
                        || root.intermediates.certificates().contains(certificate));
    }

    /** Returns the name for which a newer server's gRPC port serves its internally managed certificate. */
    public String peeringName(String datacenter) {
        return "server." + datacenter + ".peering." + trustDomain;
    }
}
