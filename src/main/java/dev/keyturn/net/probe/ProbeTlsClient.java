package dev.keyturn.net.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Vector;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.CertificateRequest;
import org.bouncycastle.tls.DefaultTlsClient;
import org.bouncycastle.tls.NameType;
import org.bouncycastle.tls.NamedGroup;
import org.bouncycastle.tls.ProtocolVersion;
import org.bouncycastle.tls.ServerName;
import org.bouncycastle.tls.TlsAuthentication;
import org.bouncycastle.tls.TlsClientProtocol;
import org.bouncycastle.tls.TlsCredentials;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.TlsServerCertificate;
import org.bouncycastle.tls.crypto.TlsCertificate;
import org.bouncycastle.tls.crypto.TlsECConfig;
import org.bouncycastle.tls.crypto.TlsECDomain;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsCrypto;
import org.jspecify.annotations.Nullable;

/**
 * One TLS client that keeps what the server shows, and never finishes. It is BouncyCastle's, because the JDK's gives up
 * on a certificate that it cannot parse before anybody gets to see it.
 */
final class ProbeTlsClient extends DefaultTlsClient implements TlsAuthentication {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final List<Cert> chain;
    private final @Nullable String serverName;
    private final boolean withTrust;
    private @Nullable List<X500Principal> accepted;

    /** Ends the handshake. */
    private static final class Enough extends TlsFatalAlert {
        Enough() {
            super(AlertDescription.user_canceled);
        }
    }

    ProbeTlsClient(@Nullable String serverName, boolean withTrust) {
        this(new ArrayList<>(), serverName, withTrust);
    }

    private ProbeTlsClient(List<Cert> chain, @Nullable String serverName, boolean withTrust) {
        super(new BcTlsCrypto(RANDOM) {
            @Override
            public TlsECDomain createECDomain(TlsECConfig config) {
                return config.getNamedGroup() == NamedGroup.x25519
                        ? () -> new ProbeKey(this)
                        : super.createECDomain(config);
            }

            @Override
            public TlsCertificate createCertificate(short type, byte[] encoding) throws IOException {
                if (chain.size() == PathBuilder.LONGEST_PATH) {
                    throw new Enough();
                }
                chain.add(Cert.parse(encoding).orElseThrow(Enough::new));
                return super.createCertificate(type, encoding);
            }
        });
        this.chain = chain;
        this.serverName = serverName;
        this.withTrust = withTrust;
    }

    /** Throws only if no certificate was seen. */
    Handshake shakeHands(InputStream in, OutputStream out) throws IOException {
        try {
            new TlsClientProtocol(in, out).connect(this);
        } catch (IOException e) {
            if (chain.isEmpty()) {
                throw e;
            }
        }
        return new Handshake(List.copyOf(chain), accepted != null, accepted == null ? List.of() : accepted);
    }

    @Override
    public TlsAuthentication getAuthentication() {
        return this;
    }

    @Override
    public void notifyServerCertificate(TlsServerCertificate certificate) throws IOException {
        if (!withTrust) {
            throw new Enough();
        }
    }

    @Override
    public TlsCredentials getClientCredentials(CertificateRequest request) throws IOException {
        List<X500Principal> names = new ArrayList<>();
        for (Object name :
                request.getCertificateAuthorities() == null ? List.of() : request.getCertificateAuthorities()) {
            names.add(new X500Principal(((X500Name) name).getEncoded()));
        }
        accepted = names;
        throw new Enough();
    }

    @Override
    protected ProtocolVersion[] getSupportedVersions() {
        return ProtocolVersion.TLSv13.downTo(ProtocolVersion.TLSv10);
    }

    @Override
    @SuppressWarnings("JdkObsolete") // BouncyCastle takes nothing else.
    protected @Nullable Vector<ServerName> getSNIServerNames() {
        return serverName == null
                ? null
                : new Vector<>(List.of(new ServerName(
                        NameType.host_name, serverName.replaceFirst("\\.$", "").getBytes(UTF_8))));
    }
}
