package dev.keyturn.pki.x509;

import java.security.Provider;
import java.security.Security;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

/** BouncyCastle as a provider, last in the JDK's list. Setting it up is slow, so it happens at the first use. */
public final class BouncyCastle {
    public static final Provider PROVIDER = new BouncyCastleProvider();

    static {
        Security.addProvider(PROVIDER);
    }

    private BouncyCastle() {}
}
