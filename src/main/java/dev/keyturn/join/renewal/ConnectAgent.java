package dev.keyturn.join.renewal;

import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.consul.client.TokenText;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The Consul agent that a service's certificate is asked of. Its files are read for every call, so that they can be rotated.
 *
 * @param clientCertificate null for none, and then likewise the key
 */
public record ConnectAgent(
        Endpoint address,
        @Nullable String serverName,
        Path caFile,
        Path tokenFile,
        @Nullable Path clientCertificate,
        @Nullable Path clientKey) {
    /** Holds what the files hold at one moment. */
    record Access(
            Secret token,
            List<X509Certificate> roots,
            @Nullable CertifiedKey identity) {}

    Access read() {
        return new Access(
                TokenText.parse(InputFiles.text(InputFiles.readCredential(tokenFile)), tokenFile.toString()),
                Certificates.readAuthorities(caFile, List.of()),
                clientCertificate == null || clientKey == null
                        ? null
                        : CertifiedKey.read(
                                InputFiles.readCredential(clientCertificate),
                                clientCertificate.toString(),
                                InputFiles.readCredential(clientKey),
                                clientKey.toString(),
                                List.of()));
    }
}
