package dev.keyturn.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bouncycastle.util.Arrays.concatenate;

import dev.keyturn.store.file.AesGcm;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.util.Pack;

/** The random key that names, seals and fingerprints the rows, as docs/formats.md lays it out. */
final class DataKey {
    static final int BYTES = 32;
    private static final int SALT_BYTES = 32;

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
        return new DataKey(AesGcm.random(BYTES));
    }

    long tableTag(String table) {
        return ByteBuffer.wrap(hmac('T', table.getBytes(UTF_8))).getLong();
    }

    String rowName(String table, String key) {
        return HexFormat.of().formatHex(hmac('N', (table + '\0' + key).getBytes(UTF_8)), 0, 16);
    }

    /** Returns the ciphertext, followed by the salt from which this one value's key is derived. */
    byte[] seal(byte[] place, byte[] plain) {
        byte[] salt = AesGcm.random(SALT_BYTES);
        return concatenate(cipher(place, salt).seal(plain), salt);
    }

    byte[] open(Path file, byte[] place, byte[] sealed) {
        return cipher(place, saltOf(sealed)).open(file, sealed, 0, sealed.length - SALT_BYTES);
    }

    /** The salt tells one write of a row from another, and the CRC finds damage far sooner than decrypting would. */
    byte[] fingerprint(byte[] place, byte[] sealed) {
        CRC32C crc = new CRC32C();
        crc.update(sealed);
        return hmac('F', concatenate(saltOf(sealed), Pack.intToBigEndian((int) crc.getValue()), place));
    }

    /** Each key seals one value, so the nonce can be constant. */
    private AesGcm cipher(byte[] place, byte[] salt) {
        return new AesGcm(new SecretKeySpec(hmac('K', salt), "AES"), new byte[AesGcm.NONCE_BYTES], place);
    }

    private synchronized byte[] hmac(char purpose, byte[] message) {
        mac.update((byte) purpose);
        return mac.doFinal(message);
    }

    private static byte[] saltOf(byte[] sealed) {
        return Arrays.copyOfRange(sealed, sealed.length - SALT_BYTES, sealed.length);
    }
}
