package dev.keyturn.pki.file;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Collections;
import java.util.TreeSet;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1Set;
import org.bouncycastle.asn1.pkcs.AuthenticatedSafe;
import org.bouncycastle.asn1.pkcs.CertBag;
import org.bouncycastle.asn1.pkcs.ContentInfo;
import org.bouncycastle.asn1.pkcs.EncryptedData;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.Pfx;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.SafeBag;
import org.bouncycastle.asn1.pkcs.SignedData;

/** Reads the containers that hold several certificates or keys: PKCS#7, PKCS#12 and JKS. */
record KeyStores(DerReader reader, CertificateFile found, KeyDecryptor passwords, String place) {
    void readPkcs7(ASN1Sequence object) throws IOException {
        ASN1Set certificates = SignedData.getInstance(
                        ContentInfo.getInstance(object).getContent())
                .getCertificates();
        if (certificates == null || certificates.size() == 0) {
            found.others().add("PKCS7");
            return;
        }
        for (int i = 0; i < certificates.size(); i++) {
            reader.certificate(
                    certificates.getObjectAt(i).toASN1Primitive().getEncoded(ASN1Encoding.DL),
                    "entry " + (i + 1) + " at " + place);
        }
    }

    /**
     * Reads the store part by part, because the JDK finds nothing in one without a key, and BouncyCastle refuses an empty
     * password.
     */
    void readPkcs12(ASN1Sequence object) throws IOException {
        for (ContentInfo part : AuthenticatedSafe.getInstance(
                        octets(Pfx.getInstance(object).getAuthSafe()))
                .getContentInfo()) {
            if (!part.getContentType().equals(PKCSObjectIdentifiers.encryptedData)) {
                readBags(ASN1Sequence.getInstance(octets(part)));
                continue;
            }
            EncryptedData sealed = EncryptedData.getInstance(part.getContent());
            KeyDecryptor.Opening opening = password -> KeyDecryptor.open(
                    sealed.getEncryptionAlgorithm(), sealed.getContent().getOctets(), password);
            try {
                readBags(passwords.open("the PKCS#12 store at " + place, opening, ASN1Sequence::getInstance));
            } catch (BadInputException e) {
                found.problems().add(e);
            }
        }
    }

    /** A JKS store's certificates are not encrypted, so no password is needed for them. */
    void readJks(byte[] content) {
        try {
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(new ByteArrayInputStream(content), null);
            for (String alias : new TreeSet<>(Collections.list(store.aliases()))) {
                String entry = "entry '" + alias + "' of " + place;
                Certificate[] chain = store.isKeyEntry(alias)
                        ? store.getCertificateChain(alias)
                        : new Certificate[] {store.getCertificate(alias)};
                for (Certificate each : requireNonNullElse(chain, new Certificate[0])) {
                    reader.certificate(each.getEncoded(), entry);
                }
                if (store.isKeyEntry(alias)) {
                    reader.encryptedKey(
                            entry, password -> store.getKey(alias, password).getEncoded());
                }
            }
        } catch (IOException | GeneralSecurityException | RuntimeException | OutOfMemoryError e) {
            // The JDK makes an array of whatever length a damaged store states.
            reader.damaged("JKS store", place, "it does not decode");
        }
    }

    private void readBags(ASN1Sequence bags) throws IOException {
        for (int i = 0; i < bags.size(); i++) {
            SafeBag bag = SafeBag.getInstance(bags.getObjectAt(i));
            String entry = "entry " + (i + 1) + " at " + place;
            if (bag.getBagId().equals(PKCSObjectIdentifiers.certBag)) {
                ASN1Encodable value = CertBag.getInstance(bag.getBagValue()).getCertValue();
                reader.certificate(ASN1OctetString.getInstance(value).getOctets(), entry);
            } else if (bag.getBagId().equals(PKCSObjectIdentifiers.keyBag)) {
                found.keys().add(new FoundKey(entry, false, PrivateKeyInfo.getInstance(bag.getBagValue())));
            } else if (bag.getBagId().equals(PKCSObjectIdentifiers.pkcs8ShroudedKeyBag)) {
                reader.encryptedKey(entry, EncryptedPrivateKeyInfo.getInstance(bag.getBagValue()));
            }
        }
    }

    private static byte[] octets(ContentInfo info) {
        return ASN1OctetString.getInstance(info.getContent()).getOctets();
    }
}
