package dev.keyturn.join.init;

import dev.keyturn.base.Secret;
import dev.keyturn.join.token.TokenEncoding;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The 256-bit secret that all nodes of a first handshake share. It never travels. */
public final class InitToken {
    private static final int BYTES = 32;
    private static final String MAC = "HmacSHA256";

    private final byte[] key;

    private InitToken(byte[] key) {
        this.key = key;
    }

    public static InitToken fresh() {
        return new InitToken(random());
    }

    public static InitToken parse(String pasted, String source) {
        byte[] key = TokenEncoding.INIT.unwrap(pasted, source);
        if (key.length != BYTES) {
            throw TokenEncoding.INIT.mistyped(source);
        }
        return new InitToken(key);
    }

    public Secret text() {
        return TokenEncoding.INIT.wrap(key);
    }

    static String nonce() {
        return HexFormat.of().formatHex(random());
    }

    String mac(byte[] content) {
        try {
            Mac mac = Mac.getInstance(MAC);
            mac.init(new SecretKeySpec(key, MAC));
            return HexFormat.of().formatHex(mac.doFinal(content));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime has no HMAC", e);
        }
    }

    private static byte[] random() {
        byte[] bytes = new byte[BYTES];
        new SecureRandom().nextBytes(bytes);
        return bytes;
    }
}
