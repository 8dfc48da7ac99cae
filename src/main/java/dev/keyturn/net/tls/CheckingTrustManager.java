package dev.keyturn.net.tls;

import dev.keyturn.base.KeyturnException;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.X509ExtendedTrustManager;

/** Hands the whole decision, names included, to a {@link PeerCheck}, so that a handshake with a stranger fails. */
public final class CheckingTrustManager extends X509ExtendedTrustManager {
    private final PeerCheck check;
    private volatile List<X509Certificate> accepted = List.of();

    public CheckingTrustManager(PeerCheck check) {
        this.check = check;
    }

    /** A resumed handshake skips the trust manager; its chain is the one already accepted, or is checked now. */
    public boolean accepts(SSLSession session) {
        try {
            List<X509Certificate> chain = Stream.of(session.getPeerCertificates())
                    .map(X509Certificate.class::cast)
                    .toList();
            if (!chain.equals(accepted)) {
                check.verify(chain);
            }
            return true;
        } catch (SSLPeerUnverifiedException | KeyturnException e) {
            return false;
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        try {
            check.verify(List.of(chain));
            accepted = List.of(chain);
        } catch (KeyturnException e) {
            throw new CertificateException(e);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        checkServerTrusted(chain, authType);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        checkServerTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw new CertificateException("this side only dials out");
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        checkClientTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        checkClientTrusted(chain, authType);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
