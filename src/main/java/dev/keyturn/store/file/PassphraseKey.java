package dev.keyturn.store.file;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import java.text.Normalizer;
import java.util.Arrays;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.generators.Argon2BytesGenerator;
import org.bouncycastle.crypto.params.Argon2Parameters;

/** What Argon2id makes of a passphrase: the AES key, and a check value that tells a wrong passphrase from damage. */
public final class PassphraseKey {
    static final int SALT_BYTES = 16;
    static final int CHECK_BYTES = 16;
    private static final int KEY_BYTES = 32;
    private static final byte[] PURPOSE = "keyturn preferences v1".getBytes(US_ASCII);

    final WorkFactor work;
    final byte[] salt;
    final byte[] check;
    final SecretKeySpec aes;

    PassphraseKey(Secret passphrase, WorkFactor work, byte[] salt) {
        this.work = work;
        this.salt = salt;
        Argon2BytesGenerator argon = new Argon2BytesGenerator();
        argon.init(new Argon2Parameters.Builder(Argon2Parameters.ARGON2_id)
                .withVersion(Argon2Parameters.ARGON2_VERSION_13)
                .withMemoryAsKB(work.memoryKib())
                .withIterations(work.passes())
                .withParallelism(work.lanes())
                .withSalt(salt)
                .withAdditional(PURPOSE)
                .build());
        // Keyboards and files differ in how they compose accented letters.
        byte[] typed =
                Normalizer.normalize(passphrase.reveal(), Normalizer.Form.NFC).getBytes(UTF_8);
        byte[] derived = new byte[KEY_BYTES + CHECK_BYTES];
        argon.generateBytes(typed, derived);
        aes = new SecretKeySpec(derived, 0, KEY_BYTES, "AES");
        check = Arrays.copyOfRange(derived, KEY_BYTES, derived.length);
        Arrays.fill(typed, (byte) 0);
        Arrays.fill(derived, (byte) 0);
    }

    public static PassphraseKey fresh(Secret passphrase, WorkFactor work) {
        if (passphrase.isEmpty()) {
            throw new BadInputException("the passphrase is empty", "choose one: it protects your clusters' tokens");
        }
        return new PassphraseKey(passphrase, work, AesGcm.random(SALT_BYTES));
    }
}
