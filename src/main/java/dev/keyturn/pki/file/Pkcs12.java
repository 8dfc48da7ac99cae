package dev.keyturn.pki.file;

import dev.keyturn.base.Secret;
import dev.keyturn.pki.x509.BouncyCastle;
import dev.keyturn.pki.x509.Cert;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import java.util.List;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.DERBMPString;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.crypto.util.PBKDF2Config;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS12PfxPduBuilder;
import org.bouncycastle.pkcs.PKCS12SafeBag;
import org.bouncycastle.pkcs.PKCS12SafeBagBuilder;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcaPKCS12SafeBagBuilder;
import org.bouncycastle.pkcs.jcajce.JcePKCS12MacCalculatorBuilder;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEOutputEncryptorBuilder;

/** Writes a key with its chain as PKCS#12: AES-256 under PBKDF2, and an HMAC-SHA-256 that is no cheaper to guess at. */
public final class Pkcs12 {
    private static final int ITERATIONS = 600_000;

    private Pkcs12() {}

    public static byte[] of(CertifiedKey identity, Secret password) {
        char[] letters = password.reveal().toCharArray();
        List<X509Certificate> chain = identity.chain();
        Cert own = Cert.of(chain.get(0));
        DEROctetString link = new DEROctetString(HexFormat.of().parseHex(own.sha256()));
        try {
            PKCS12PfxPduBuilder store = new PKCS12PfxPduBuilder();
            for (X509Certificate each : chain) {
                PKCS12SafeBagBuilder bag = new JcaPKCS12SafeBagBuilder(each);
                store.addData(
                        (each.equals(chain.get(0)) ? bag.addBagAttribute(PKCS12SafeBag.localKeyIdAttribute, link) : bag)
                                .build());
            }
            store.addData(new JcaPKCS12SafeBagBuilder(
                            identity.key(),
                            new JcePKCSPBEOutputEncryptorBuilder(NISTObjectIdentifiers.id_aes256_CBC)
                                    .setProvider(BouncyCastle.PROVIDER)
                                    .setPRF(PBKDF2Config.PRF_SHA256)
                                    .setIterationCount(ITERATIONS)
                                    .build(letters))
                    .addBagAttribute(PKCS12SafeBag.localKeyIdAttribute, link)
                    .addBagAttribute(PKCS12SafeBag.friendlyNameAttribute, new DERBMPString(own.name()))
                    .build());
            return store.build(
                            new JcePKCS12MacCalculatorBuilder(NISTObjectIdentifiers.id_sha256)
                                    .setProvider(BouncyCastle.PROVIDER)
                                    .setIterationCount(ITERATIONS),
                            letters)
                    .getEncoded(ASN1Encoding.DL);
        } catch (IOException | OperatorCreationException | PKCSException e) {
            throw new IllegalStateException("cannot write PKCS#12", e);
        }
    }
}
