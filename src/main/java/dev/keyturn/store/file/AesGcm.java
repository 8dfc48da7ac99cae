package dev.keyturn.store.file;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Seals or opens one value with AES-256-GCM. A key must never seal two values under one nonce. */
@SuppressWarnings("ArrayRecordComponent") // It is used once, and never compared.
public record AesGcm(SecretKeySpec key, byte[] nonce, byte[] associatedData) {
    public static final int NONCE_BYTES = 12;
    static final int TAG_BYTES = 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Returns bytes that are fit for a key, a salt or a nonce. */
    public static byte[] random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    /** Returns the ciphertext with its tag. */
    public byte[] seal(byte[] plain) {
        try {
            return cipher(Cipher.ENCRYPT_MODE).doFinal(plain);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime cannot encrypt with AES-256-GCM", e);
        }
    }

    /** Opens the bytes between the two offsets. The file is the one that an error names. */
    public byte[] open(Path file, byte[] sealed, int from, int to) {
        try {
            return cipher(Cipher.DECRYPT_MODE).doFinal(sealed, from, to - from);
        } catch (GeneralSecurityException e) {
            throw PreferencesException.damaged(file, "it was altered after it was encrypted");
        }
    }

    private Cipher cipher(int mode) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(8 * TAG_BYTES, nonce));
        cipher.updateAAD(associatedData);
        return cipher;
    }
}
