package dev.keyturn.pki.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.pki.x509.BouncyCastle;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.misc.MiscObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PBES2Parameters;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.openssl.bc.BcPEMDecryptorProvider;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;

/** Decrypts the keys and stores of one file, trying the empty password first and then the given ones. */
record KeyDecryptor(List<Secret> given) {

    /** The limit is far above any tool's default. A damaged or hostile file could otherwise ask for hours. */
    private static final BigInteger MOST_ITERATIONS = BigInteger.valueOf(2_000_000);

    private static final BigInteger MOST_SCRYPT_BLOCKS = BigInteger.valueOf(1 << 21);

    /** Decrypts with one password. */
    interface Opening {
        byte[] with(char[] password) throws IOException, GeneralSecurityException, OperatorCreationException;
    }

    /** Makes sense of what was decrypted, which a wrong password sometimes gets as far as. */
    interface Reading<T> {
        T of(byte[] plain) throws IOException;
    }

    /** Throws whether the password is missing or wrong, or the cipher unknown. */
    <T> T open(String what, Opening opening, Reading<T> reading) {
        for (Secret password :
                Stream.concat(Stream.of(Secret.of("")), given.stream()).toList()) {
            try {
                return reading.of(opening.with(password.reveal().toCharArray()));
            } catch (NoSuchAlgorithmException e) {
                throw new BadInputException(
                        what + " is encrypted in a way that Keyturn does not take: " + e.getMessage(),
                        "convert it with openssl");
            } catch (IOException | GeneralSecurityException | OperatorCreationException | RuntimeException e) {
                Logger.getLogger(KeyDecryptor.class.getName()).fine("a password did not fit");
            }
        }
        throw given.isEmpty()
                ? new PasswordWantedException(what)
                : new BadInputException(
                        "the password does not open " + what,
                        "check the password; if it is right, the file is damaged");
    }

    static byte[] open(AlgorithmIdentifier scheme, byte[] sealed, char[] password)
            throws IOException, GeneralSecurityException, OperatorCreationException {
        boolean modern = scheme.getAlgorithm().equals(PKCSObjectIdentifiers.id_PBES2);
        requireBearable(scheme, modern);
        if (modern && password.length == 0) {
            return openByJdk(scheme, sealed);
        }
        try {
            return openByBouncy(scheme, sealed, password, false);
        } catch (IOException e) {
            // Tools disagree on whether an empty password has a terminator.
            if (password.length > 0) {
                throw e;
            }
            return openByBouncy(scheme, sealed, password, true);
        }
    }

    static byte[] openOld(String cipher, String vector, byte[] sealed, char[] password)
            throws IOException, GeneralSecurityException, OperatorCreationException {
        if (!cipher.matches("(AES-(128|192|256)|DES(-EDE3?)?|BF|RC2(-\\d+)?)-(CBC|CFB|OFB|ECB)")) {
            throw new NoSuchAlgorithmException("the cipher " + cipher);
        }
        // BouncyCastle takes one byte from each character, where OpenSSL took the password's UTF-8.
        return new BcPEMDecryptorProvider(new String(new String(password).getBytes(UTF_8), ISO_8859_1).toCharArray())
                .get(cipher)
                .decrypt(sealed, HexFormat.of().parseHex(vector));
    }

    private static byte[] openByBouncy(AlgorithmIdentifier scheme, byte[] sealed, char[] password, boolean terminated)
            throws IOException, OperatorCreationException {
        try (InputStream plain = new JcePKCSPBEInputDecryptorProviderBuilder()
                .setProvider(BouncyCastle.PROVIDER)
                .setTryWrongPKCS12Zero(terminated)
                .build(password)
                .get(scheme)
                .getInputStream(new ByteArrayInputStream(sealed))) {
            return plain.readAllBytes();
        }
    }

    /** BouncyCastle's PBKDF2 refuses an empty password. */
    private static byte[] openByJdk(AlgorithmIdentifier scheme, byte[] sealed)
            throws IOException, GeneralSecurityException {
        AlgorithmParameters parameters = AlgorithmParameters.getInstance("PBES2");
        parameters.init(scheme.getParameters().toASN1Primitive().getEncoded());
        try {
            Cipher cipher = Cipher.getInstance(parameters.toString());
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    SecretKeyFactory.getInstance("PBE").generateSecret(new PBEKeySpec(new char[0])),
                    parameters);
            return cipher.doFinal(sealed);
        } catch (NoSuchAlgorithmException e) {
            throw new IOException(e);
        }
    }

    private static void requireBearable(AlgorithmIdentifier scheme, boolean modern) throws NoSuchAlgorithmException {
        PBES2Parameters pbes2 = modern ? PBES2Parameters.getInstance(scheme.getParameters()) : null;
        ASN1ObjectIdentifier cipher = pbes2 == null
                ? scheme.getAlgorithm()
                : pbes2.getEncryptionScheme().getAlgorithm();
        if (BouncyCastle.PROVIDER.getService("Cipher", cipher.getId()) == null) {
            throw new NoSuchAlgorithmException("the cipher " + cipher.getId());
        }
        // Every scheme's parameters start with the salt and the count. Those of scrypt go on with two more factors.
        AlgorithmIdentifier derivation = pbes2 == null
                ? scheme
                : AlgorithmIdentifier.getInstance(pbes2.getKeyDerivationFunc().toASN1Primitive());
        ASN1Sequence work = ASN1Sequence.getInstance(derivation.getParameters());
        boolean scrypt = modern && derivation.getAlgorithm().equals(MiscObjectIdentifiers.id_scrypt);
        BigInteger cost = IntStream.rangeClosed(1, scrypt ? 3 : 1)
                .mapToObj(i ->
                        ASN1Integer.getInstance(work.getObjectAt(i)).getValue().abs())
                .reduce(BigInteger.ONE, BigInteger::multiply);
        if (cost.compareTo(scrypt ? MOST_SCRYPT_BLOCKS : MOST_ITERATIONS) > 0) {
            throw new NoSuchAlgorithmException("a work factor of " + cost);
        }
    }
}
