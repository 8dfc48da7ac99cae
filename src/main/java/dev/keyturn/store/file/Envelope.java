package dev.keyturn.store.file;

import static dev.keyturn.store.file.AesGcm.NONCE_BYTES;
import static dev.keyturn.store.file.AesGcm.TAG_BYTES;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import okio.ByteString;

/** An envelope is bytes sealed under a passphrase in format 1, as docs/formats.md lays them out. */
public final class Envelope {
    static final int VERSION = 1;
    private static final byte[] MAGIC = "KEYTURN\0".getBytes(US_ASCII);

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
            throw PreferencesException.newer(
                    file + " has the newer format " + version + ", and this Keyturn reads format " + newest);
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

        ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + plain.length + TAG_BYTES + CHECKSUM_BYTES)
                .put(MAGIC)
                .putInt(VERSION)
                .putInt(key.work.memoryKib())
                .putInt(key.work.passes())
                .putInt(key.work.lanes())
                .put(key.salt)
                .put(key.check)
                .put(AesGcm.random(NONCE_BYTES));
        out.put(cipher(key, out.array()).seal(plain));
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
                    "try again; the file is sound and was not changed");
        }
        return key;
    }

    public boolean fits(PassphraseKey key) {
        return MessageDigest.isEqual(key.check, check);
    }

    public byte[] open(PassphraseKey key) {
        return cipher(key, bytes).open(file, bytes, HEADER_BYTES, bytes.length - CHECKSUM_BYTES);
    }

    private static AesGcm cipher(PassphraseKey key, byte[] envelope) {
        byte[] nonce = Arrays.copyOfRange(envelope, HEADER_BYTES - NONCE_BYTES, HEADER_BYTES);
        return new AesGcm(key.aes, nonce, Arrays.copyOf(envelope, HEADER_BYTES));
    }

    private static byte[] checksum(byte[] bytes) {
        return ByteString.of(bytes, 0, bytes.length - CHECKSUM_BYTES).sha256().toByteArray();
    }
}
