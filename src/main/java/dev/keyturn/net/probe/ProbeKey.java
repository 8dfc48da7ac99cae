package dev.keyturn.net.probe;

import java.security.SecureRandom;
import org.bouncycastle.math.ec.rfc7748.X25519;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsCrypto;
import org.bouncycastle.tls.crypto.impl.bc.BcX25519;

/**
 * One X25519 key for all probes, which saves making one for each. It protects nothing: a probe sends no data, and reads only
 * what the port shows to anybody.
 */
final class ProbeKey extends BcX25519 {
    private static final byte[] SECRET = new byte[X25519.SCALAR_SIZE];
    private static final byte[] SHARE = new byte[X25519.POINT_SIZE];

    static {
        X25519.generatePrivateKey(new SecureRandom(), SECRET);
        X25519.generatePublicKey(SECRET, 0, SHARE, 0);
    }

    ProbeKey(BcTlsCrypto crypto) {
        super(crypto);
    }

    @Override
    public byte[] generateEphemeral() {
        System.arraycopy(SECRET, 0, privateKey, 0, SECRET.length);
        return SHARE.clone();
    }
}
