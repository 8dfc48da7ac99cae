package dev.keyturn.net.tls;

import java.security.cert.X509Certificate;
import java.util.List;

/** Decides whether a certificate chain is that of the peer meant. It runs before anything is sent. */
public interface PeerCheck {
    /** Throws a {@link ConnectionException} that names what is wrong. */
    void verify(List<X509Certificate> chain);
}
