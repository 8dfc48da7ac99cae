package dev.keyturn.net.tls;

import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.x509.NativeEc;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** Presents one identity to whoever asks for a certificate, and remembers having been asked. */
public final class IdentityKeyManager extends X509ExtendedKeyManager {
    private static final String ALIAS = "own";

    private volatile X509Certificate[] chain;
    private volatile @Nullable PrivateKey key;
    private volatile boolean requested;

    public IdentityKeyManager(@Nullable CertifiedKey identity) {
        this(
                identity == null ? new X509Certificate[0] : identity.chain().toArray(X509Certificate[]::new),
                identity == null ? null : identity.key());
    }

    private IdentityKeyManager(X509Certificate[] chain, @Nullable PrivateKey key) {
        this.chain = chain;
        this.key = key;
    }

    /** Returns a TLS context that presents this certificate. With no trust manager, it has Java's default one. */
    public SSLContext context(TrustManager... trust) {
        NativeEc.install();
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(new KeyManager[] {this}, trust.length == 0 ? null : trust, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime has no TLS", e);
        }
    }

    /** Presents another identity from now on. A handshake that is under way may fail. */
    public void replace(CertifiedKey identity) {
        key = identity.key();
        chain = identity.chain().toArray(X509Certificate[]::new);
    }

    public IdentityKeyManager forOnePeer() {
        return new IdentityKeyManager(chain, key);
    }

    public boolean wasRequested() {
        return requested;
    }

    public boolean isPresent() {
        return key != null;
    }

    // The peer's list of CAs is not consulted: a refusal by the peer says more than sending nothing would.
    @Override
    public @Nullable String chooseClientAlias(
            String[] keyTypes, Principal @Nullable [] issuers, @Nullable Socket socket) {
        requested = true;
        return aliasFor(keyTypes);
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal @Nullable [] issuers, @Nullable Socket socket) {
        return aliasFor(keyType);
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal @Nullable [] issuers, SSLEngine engine) {
        return aliasFor(keyType);
    }

    @Override
    public String[] getClientAliases(String keyType, Principal @Nullable [] issuers) {
        return Stream.ofNullable(aliasFor(keyType)).toArray(String[]::new);
    }

    @Override
    public String[] getServerAliases(String keyType, Principal @Nullable [] issuers) {
        return getClientAliases(keyType, issuers);
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return chain.clone();
    }

    @Override
    public @Nullable PrivateKey getPrivateKey(String alias) {
        return key;
    }

    private @Nullable String aliasFor(String... keyTypes) {
        return key != null && List.of(keyTypes).contains(key.getAlgorithm()) ? ALIAS : null;
    }
}
