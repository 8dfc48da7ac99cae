package dev.keyturn.store.file;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;

/** An envelope is bytes sealed under a passphrase in format 1, as docs/preferences.md lays them out. */
public final class Envelope {
    static final int VERSION = 1;
    private static final byte[] MAGIC = "KEYTURN\0".getBytes(US_ASCII);
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;
    private static final int CHECKSUM_BYTES = 32;
    public static final int HEADER_BYTES =
            MAGIC.length + 4 * Integer.BYTES + PassphraseKey.SALT_BYTES + PassphraseKey.CHECK_BYTES + NONCE_BYTES;

    private final Path file;
    private final byte[] bytes;
    private final WorkFactor work;
    private final byte[] salt = new byte[PassphraseKey.SALT_BYTES];
    private final byte[] check = new byte[PassphraseKey.CHECK_BYTES];

    public Envelope(Path file, byte[] bytes) {
        this(file, bytes, VERSION);
    }

    /** Checks all that can be checked without the passphrase. A format beyond the newest is refused as newer. */
    public Envelope(Path file, byte[] bytes, int newest) {
        this.file = file;
        this.bytes = bytes;
        if (bytes.length < MAGIC.length + Integer.BYTES
                || !Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            throw PreferencesException.damaged(file, "it does not start as Keyturn's preferences do");
        }
        ByteBuffer header = ByteBuffer.wrap(bytes).position(MAGIC.length);
        long version = Integer.toUnsignedLong(header.getInt());
        if (version > newest) {
            throw new PreferencesException(
                    ErrorCode.NEWER_FORMAT,
                    file + " has the newer format " + version + ", and this Keyturn reads format " + newest,
                    "upgrade Keyturn",
                    false);
        }
        if (version != VERSION
                || bytes.length < HEADER_BYTES + TAG_BYTES + CHECKSUM_BYTES
                || !hasSoundChecksum(bytes)) {
            throw PreferencesException.damaged(file, "its checksum does not match");
        }
        work = new WorkFactor(header.getInt(), header.getInt(), header.getInt());
        if (!work.isAllowed()) {
            throw PreferencesException.damaged(file, "it asks for a work factor outside Keyturn's limits");
        }
        header.get(salt).get(check);
    }

    public static byte[] seal(PassphraseKey key, byte[] plain) {
        byte[] nonce = new byte[NONCE_BYTES];
        new SecureRandom().nextBytes(nonce);
        ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + plain.length + TAG_BYTES + CHECKSUM_BYTES)
                .put(MAGIC)
                .putInt(VERSION)
                .putInt(key.work.memoryKib())
                .putInt(key.work.passes())
                .putInt(key.work.lanes())
                .put(key.salt)
                .put(key.check)
                .put(nonce);
        try {
            out.put(cipher(Cipher.ENCRYPT_MODE, key, out.array()).doFinal(plain));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime cannot encrypt with AES-256-GCM", e);
        }
        return out.put(checksum(out.array())).array();
    }

    /** Returns what every format has and no more: the first 12 bytes and the checksum. */
    public static byte[] bare(int version) {
        ByteBuffer out = ByteBuffer.allocate(MAGIC.length + Integer.BYTES + CHECKSUM_BYTES)
                .put(MAGIC)
                .putInt(version);
        return out.put(checksum(out.array())).array();
    }

    /** Tells this file from any other, by its checksum. */
    public String id() {
        return HexFormat.of().formatHex(bytes, bytes.length - CHECKSUM_BYTES, bytes.length);
    }

    /** Every format ends with this checksum, so that damage shows whichever version wrote the file. */
    public static boolean hasSoundChecksum(byte[] bytes) {
        int start = bytes.length - CHECKSUM_BYTES;
        return start > 0 && Arrays.equals(checksum(bytes), 0, CHECKSUM_BYTES, bytes, start, bytes.length);
    }

    public PassphraseKey unlock(Secret passphrase) {
        PassphraseKey key = new PassphraseKey(passphrase, work, salt);
        if (!fits(key)) {
            throw new PreferencesException(
                    ErrorCode.WRONG_PASSPHRASE,
                    "wrong passphrase for " + file,
                    "try again; the file is sound and was not changed",
                    false);
        }
        return key;
    }

    public boolean fits(PassphraseKey key) {
        return MessageDigest.isEqual(key.check, check);
    }

    public byte[] open(PassphraseKey key) {
        try {
            return cipher(Cipher.DECRYPT_MODE, key, bytes)
                    .doFinal(bytes, HEADER_BYTES, bytes.length - HEADER_BYTES - CHECKSUM_BYTES);
        } catch (GeneralSecurityException e) {
            throw PreferencesException.damaged(file, "it was altered after it was encrypted");
        }
    }

    private static Cipher cipher(int mode, PassphraseKey key, byte[] header) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                mode, key.aes, new GCMParameterSpec(8 * TAG_BYTES, header, HEADER_BYTES - NONCE_BYTES, NONCE_BYTES));
        cipher.updateAAD(header, 0, HEADER_BYTES);
        return cipher;
    }

    private static byte[] checksum(byte[] bytes) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(bytes, 0, bytes.length - CHECKSUM_BYTES);
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
