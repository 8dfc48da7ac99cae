package dev.keyturn.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The random key that names, seals and fingerprints the rows, as docs/preferences.md lays it out. */
final class DataKey {
    static final int BYTES = 32;
    static final int SALT_BYTES = 32;
    private static final SecureRandom RANDOM = new SecureRandom();

    final byte[] bytes;
    private final Mac mac;

    DataKey(byte[] bytes) {
        this.bytes = bytes;
        try {
            mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(bytes, "HmacSHA256"));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    static DataKey fresh() {
        return new DataKey(random(BYTES));
    }

    long tableTag(String table) {
        return ByteBuffer.wrap(hmac('T', table.getBytes(UTF_8))).getLong();
    }

    String rowName(String table, String key) {
        return HexFormat.of().formatHex(hmac('N', (table + '\0' + key).getBytes(UTF_8)), 0, 16);
    }

    /** Returns the ciphertext, followed by the salt from which this one value's key is derived. */
    byte[] seal(byte[] place, byte[] plain) {
        byte[] salt = random(SALT_BYTES);
        try {
            byte[] text = cipher(Cipher.ENCRYPT_MODE, place, salt).doFinal(plain);
            return ByteBuffer.allocate(text.length + SALT_BYTES)
                    .put(text)
                    .put(salt)
                    .array();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime cannot encrypt with AES-256-GCM", e);
        }
    }

    byte[] open(byte[] place, byte[] sealed) throws GeneralSecurityException {
        return cipher(Cipher.DECRYPT_MODE, place, saltOf(sealed)).doFinal(sealed, 0, sealed.length - SALT_BYTES);
    }

    /** The salt tells one write of a row from another, and the CRC finds damage far sooner than decrypting would. */
    byte[] fingerprint(byte[] place, byte[] sealed) {
        CRC32C crc = new CRC32C();
        crc.update(sealed);
        return hmac(
                'F',
                ByteBuffer.allocate(SALT_BYTES + Integer.BYTES + place.length)
                        .put(saltOf(sealed))
                        .putInt((int) crc.getValue())
                        .put(place)
                        .array());
    }

    private Cipher cipher(int mode, byte[] place, byte[] salt) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        // Each key seals one value, so the nonce can be constant.
        cipher.init(mode, new SecretKeySpec(hmac('K', salt), "AES"), new GCMParameterSpec(128, new byte[12]));
        cipher.updateAAD(place);
        return cipher;
    }

    private synchronized byte[] hmac(char purpose, byte[] message) {
        mac.update((byte) purpose);
        return mac.doFinal(message);
    }

    private static byte[] saltOf(byte[] sealed) {
        return Arrays.copyOfRange(sealed, sealed.length - SALT_BYTES, sealed.length);
    }

    private static byte[] random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }
}
