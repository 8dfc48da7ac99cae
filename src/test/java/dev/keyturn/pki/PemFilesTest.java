package dev.keyturn.pki;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.base.BadInputException;
import java.io.StringWriter;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PemFilesTest {
    private static final Instant START = Instant.parse("2020-01-01T00:00:00Z");
    private static final Instant END = Instant.parse("2049-01-01T00:00:00Z");
    private static final CertificateIssuer CA = new CertificateIssuer("Test CA", START, END);
    private static final Identity LEAF = CA.issue("leaf", List.of("leaf.example"), START, END);
    private static final String PEM = Certificates.toPem(List.of(CA.certificate()));

    static Stream<byte[]> ordinaryFiles() throws Exception {
        return Stream.of(
                PEM.getBytes(UTF_8),
                ("\ufeff" + PEM).getBytes(UTF_8),
                ("\ufeff" + PEM).getBytes(UTF_16LE),
                PEM.getBytes(UTF_16BE),
                PEM.replace("\n", "\r\n").getBytes(UTF_8),
                PEM.replace("\n", "\r").getBytes(UTF_8),
                PEM.indent(4).getBytes(UTF_8),
                PEM.replace("\n", " ").getBytes(UTF_8),
                ("{\"RootCert\": \"" + PEM.replace("\n", "\\n") + "\"}").getBytes(UTF_8),
                ("Bag Attributes\n  friendlyName: ca\n" + PEM + LEAF.keyPem().reveal()).getBytes(UTF_8),
                PEM.replace("CERTIFICATE", "TRUSTED CERTIFICATE").getBytes(UTF_8),
                CA.certificate().getEncoded());
    }

    @ParameterizedTest
    @MethodSource("ordinaryFiles")
    void anOrdinaryFileGivesTheSameCertificateAsACleanOne(byte[] file) {
        assertThat(Certificates.read(file, "ca.pem")).containsExactly(CA.certificate());
    }

    @Test
    void aTruncatedBlockIsNamedByItsLineAndNotSkipped() {
        String bundle = PEM + PEM.substring(0, 200);
        assertThatThrownBy(() -> Certificates.read(bundle.getBytes(UTF_8), "ca.pem"))
                .hasMessageContaining("line " + (PEM.lines().count() + 1) + " of ca.pem");
    }

    @Test
    void nothingFoundIsAnError() {
        assertThatThrownBy(() -> Certificates.read(new byte[0], "empty"))
                .hasMessage("no certificate was found in empty");
        assertThatThrownBy(() -> Certificates.read(LEAF.keyPem().utf8(), "key.pem"))
                .hasMessage("key.pem holds a PRIVATE KEY block and no certificate");
    }

    @Test
    void aKeyIsReadInPkcs1AndPkcs8() throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        PrivateKey key = generator.generateKeyPair().getPrivate();
        StringWriter pkcs1 = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(pkcs1)) {
            writer.writeObject(key);
        }
        assertThat(pkcs1.toString()).contains("RSA PRIVATE KEY");
        assertThat(PrivateKeys.read(pkcs1.toString().getBytes(UTF_8), "key")).isEqualTo(key);
        assertThat(PrivateKeys.read(PrivateKeys.toPem(key).utf8(), "key")).isEqualTo(key);
    }

    @Test
    void anIdentityPutsItsLeafFirstAndRefusesAStrangeOrEncryptedKey() {
        byte[] chain = (PEM + LEAF.chainPem()).getBytes(UTF_8);
        assertThat(Identity.read(chain, "c", LEAF.keyPem().utf8(), "k").chain())
                .containsExactly(LEAF.chain().get(0), CA.certificate());
        assertThatThrownBy(() -> Identity.read(
                        chain,
                        "c",
                        CA.issue("other", List.of(), START, END).keyPem().utf8(),
                        "k"))
                .hasMessageContaining("does not belong");
        assertThatThrownBy(() -> PrivateKeys.read(
                        LEAF.keyPem()
                                .reveal()
                                .replace("PRIVATE", "ENCRYPTED PRIVATE")
                                .getBytes(UTF_8),
                        "k"))
                .hasMessageContaining("is encrypted");
    }

    @Property(seed = "3")
    void aMutatedFileIsReadOrRefusedClearly(@ForAll @IntRange(min = 0, max = 2000) int position, @ForAll byte value) {
        byte[] file = (LEAF.chainPem() + LEAF.keyPem().reveal()).getBytes(UTF_8);
        file[position % file.length] = value;
        try {
            assertThat(Identity.read(file, "cert.pem", file, "key.pem").chain()).hasSize(1);
        } catch (BadInputException e) {
            assertThat(e.getMessage()).containsAnyOf("cert.pem", "key.pem");
        }
    }
}
