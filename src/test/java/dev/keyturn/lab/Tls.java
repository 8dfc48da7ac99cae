package dev.keyturn.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.file.InputFiles;
import dev.keyturn.net.tls.IdentityKeyManager;
import dev.keyturn.pki.file.CertifiedKey;
import java.io.ByteArrayInputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** The tests' own handshakes, by the JDK's TLS alone. A port of Consul's RPC is greeted with its byte first. */
public record Tls(String host, int port, boolean consulRpc) {
    public static Tls at(String address) {
        return new Tls(address.replaceFirst(":.*", ""), Integer.parseInt(address.replaceFirst(".*:", "")), false);
    }

    /** Whatever it serves, however invalid. */
    public List<X509Certificate> served() {
        List<X509Certificate> chain = new ArrayList<>();
        try {
            shake(null, new X509TrustManager() {
                @Override
                public void checkClientTrusted(X509Certificate[] shown, String type) {}

                @Override
                public void checkServerTrusted(X509Certificate[] shown, String type) throws CertificateException {
                    chain.addAll(List.of(shown));
                    throw new CertificateException("seen");
                }

                @Override
                public X509Certificate[] getAcceptedIssuers() {
                    return new X509Certificate[0];
                }
            });
        } catch (Exception e) {
            assertThat(chain).as(e.toString()).isNotEmpty();
        }
        return chain;
    }

    public X509Certificate leaf() {
        return served().get(0);
    }

    /** Whether each side accepts the other. On TLS 1.2 a refusal comes within the handshake. */
    public boolean accepts(Path caFile, Path certificate, Path key) {
        try {
            shake(
                    new KeyManager[] {new IdentityKeyManager(identity(certificate, key))},
                    RawConsul.trusting(read(caFile)));
            return true;
        } catch (SSLException | SocketException e) {
            return false;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static List<X509Certificate> read(Path file) {
        return Io.get(() -> CertificateFactory.getInstance("X.509")
                        .generateCertificates(new ByteArrayInputStream(Files.readAllBytes(file))))
                .stream()
                .map(X509Certificate.class::cast)
                .toList();
    }

    public static CertifiedKey identity(Path certificate, Path key) {
        return CertifiedKey.read(
                InputFiles.read(certificate), certificate.toString(), InputFiles.read(key), key.toString(), List.of());
    }

    private void shake(KeyManager[] own, TrustManager trust) throws Exception {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own, new TrustManager[] {trust}, null);
        try (Socket plain = new Socket(InetAddress.getByName(host), port)) {
            plain.setSoTimeout(30_000);
            if (consulRpc) {
                plain.getOutputStream().write(3);
            }
            try (SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(plain, host, port, true)) {
                socket.setEnabledProtocols(new String[] {"TLSv1.2"});
                socket.startHandshake();
            }
        }
    }
}
