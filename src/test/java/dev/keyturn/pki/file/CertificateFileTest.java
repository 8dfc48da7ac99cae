package dev.keyturn.pki.file;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.CertDetails;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.EncryptionScheme;
import org.bouncycastle.asn1.pkcs.KeyDerivationFunc;
import org.bouncycastle.asn1.pkcs.PBES2Parameters;
import org.bouncycastle.asn1.pkcs.PBKDF2Params;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The one reader, on files that OpenSSL and keytool have made and people have then handled. */
class CertificateFileTest {
    private static final List<Secret> RIGHT = List.of(Secret.of("sésame"));
    private static final Map<String, byte[]> FILES = new TreeMap<>();

    private static Cert leaf;
    private static Cert root;

    /** Static and lazy, because the property tests have no lifecycle in common with the others. */
    private static synchronized byte[] file(String name) {
        if (FILES.isEmpty()) {
            Path folder = Io.get(() -> Files.createTempDirectory("keyturn-files"));
            Openssl openssl = new Openssl(folder);
            openssl.make("root", "/CN=Root", null, 3650, Openssl.CA);
            openssl.make("leaf", "/CN=leaf", "root", 90, "subjectAltName=DNS:leaf.example");
            Io.write(folder.resolve("password"), "sésame");
            openssl.sh("""
                    cat leaf.pem root.pem >chain.pem
                    openssl x509 -in leaf.pem -outform der -out leaf.der
                    openssl x509 -in leaf.pem -addtrust serverAuth -trustout -out trusted.pem
                    openssl x509 -in leaf.pem -text -out text.pem
                    openssl crl2pkcs7 -nocrl -certfile chain.pem -out chain.p7b
                    openssl crl2pkcs7 -nocrl -certfile chain.pem -outform der -out chain.p7c
                    export_to() { out=$1; shift; openssl pkcs12 -export -in chain.pem -out $out "$@"; }
                    export_to empty.p12 -inkey leaf-key.pem -passout pass:
                    export_to keyless.p12 -nokeys -passout pass:
                    export_to old-empty.p12 -inkey leaf-key.pem -passout pass: -keypbe PBE-SHA1-3DES -certpbe PBE-SHA1-3DES -macalg sha1
                    export_to plain.p12 -inkey leaf-key.pem -passout pass: -keypbe NONE -certpbe NONE
                    export_to locked.p12 -inkey leaf-key.pem -passout file:password
                    export_to old-locked.p12 -inkey leaf-key.pem -passout file:password -keypbe PBE-SHA1-3DES -certpbe PBE-SHA1-3DES -macalg sha1
                    openssl pkcs12 -in empty.p12 -passin pass: -nodes -out bags.pem
                    openssl ec -in leaf-key.pem -out sec1.key
                    openssl ec -in leaf-key.pem -outform der -out sec1-der.key
                    openssl ec -in leaf-key.pem -aes256 -passout file:password -out sec1-locked.key
                    (openssl ecparam -name P-256; cat sec1.key) >parameters.key
                    openssl pkcs8 -topk8 -in leaf-key.pem -passout file:password -out pbes2-locked.key
                    openssl pkcs8 -topk8 -in leaf-key.pem -passout file:password -outform der -v2 des3 -out der-locked.key
                    openssl pkcs8 -topk8 -in leaf-key.pem -passout file:password -scrypt -out scrypt-locked.key
                    openssl pkcs8 -topk8 -in leaf-key.pem -passout file:password -v1 PBE-SHA1-3DES -out pbes1-locked.key
                    openssl req -x509 -newkey rsa:2048 -nodes -keyout rsa8.key -subj /CN=rsa -out rsa.pem
                    openssl rsa -in rsa8.key -traditional -out rsa1.key
                    openssl rsa -in rsa8.key -traditional -des3 -passout file:password -out rsa1-locked.key
                    openssl req -x509 -newkey ed25519 -nodes -keyout ed.key -subj /CN=ed -out ed.pem
                    """);
            Io.filesUnder(folder).forEach(each -> FILES.put(each.getFileName().toString(), InputFiles.read(each)));
            Io.deleteTree(folder);
            leaf = Cert.parse(FILES.get("leaf.der")).orElseThrow();
            root = read("root.pem", List.of()).certificates().get(0);
            FILES.put("store.jks", Io.get(() -> {
                KeyStore store = KeyStore.getInstance("JKS");
                store.load(null, null);
                store.setKeyEntry(
                        "leaf",
                        read("leaf-key.pem", List.of()).keys().get(0).usable(),
                        "sésame".toCharArray(),
                        new X509Certificate[] {
                            leaf.standard().orElseThrow(), root.standard().orElseThrow()
                        });
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                store.store(bytes, "changeit".toCharArray());
                return bytes.toByteArray();
            }));
        }
        return FILES.get(name);
    }

    static Stream<byte[]> ordinaryChains() {
        String pem = text("chain.pem");
        Base64.Encoder base64 = Base64.getEncoder();
        String inSecret = base64.encodeToString(file("chain.pem"));
        String bare = pem.replaceAll("-----BEGIN.*\n", "").replaceAll("-----END.*\n", "\n");
        return Stream.of(
                        Stream.of(
                                        "chain.pem",
                                        "chain.p7b",
                                        "chain.p7c",
                                        "empty.p12",
                                        "keyless.p12",
                                        "old-empty.p12",
                                        "plain.p12",
                                        "bags.pem",
                                        "store.jks")
                                .map(CertificateFileTest::file),
                        Stream.of(
                                ("\ufeff" + pem).getBytes(UTF_16LE),
                                pem.getBytes(UTF_16BE),
                                ("\ufeff" + bare).getBytes(UTF_16LE),
                                org.bouncycastle.util.Arrays.concatenate(
                                        file("leaf.der"),
                                        Base64.getDecoder().decode(root.base64()),
                                        "\r\n".getBytes(UTF_8))),
                        Stream.of(
                                        "\ufeff" + pem,
                                        pem.replace("\n", "\r\n"),
                                        pem.replace("\n", "\r"),
                                        pem.indent(4),
                                        pem.replace("\n", " "),
                                        pem.replace("\n", ""),
                                        pem.replace("\n", " \n\n"),
                                        pem.replaceAll("(?m)^", "> "),
                                        pem.replace("-----", "\u2014\u2014-"),
                                        pem.replace("CERTIFICATE", "X509 CERTIFICATE"),
                                        "0 s:CN = leaf\n" + pem,
                                        text("text.pem") + text("root.pem"),
                                        text("trusted.pem") + text("root.pem"),
                                        text("leaf.pem") + text("sec1.key") + text("request") + text("root.pem"),
                                        pem + text("rsa.pem").replaceAll("(?m)^", "# "),
                                        text("chain.p7b").replace("PKCS7", "CERTIFICATE"),
                                        "{\"RootCert\": \""
                                                + pem.replace("\n", "\\n")
                                                        .replace("/", "\\/")
                                                        .replace("+", "\\u002b") + "\"}",
                                        "\"" + pem.replace("\n", "\\\\r\\\\n") + "\"",
                                        pem.lines().collect(joining("\",\n\"", "[\"", "\"]")),
                                        bare,
                                        bare.replace("\n", "\r\n").indent(2),
                                        leaf.base64() + "\n\n" + root.base64(),
                                        inSecret,
                                        "[\"" + leaf.base64() + "\", \"" + root.base64() + "\"]",
                                        base64.encodeToString(file("empty.p12")),
                                        Base64.getMimeEncoder().encodeToString(file("chain.pem")),
                                        "apiVersion: v1\ndata:\n  tls.crt: " + inSecret.replace("=", "")
                                                + "\n  tls.key: " + base64.encodeToString(file("leaf-key.pem"))
                                                + "\nkind: Secret\n",
                                        "{\"data\":{\"tls.crt\":\"" + inSecret + "\"},\"uid\":\"" + "a1".repeat(40)
                                                + "\"}",
                                        "TLS_CERT=" + inSecret + "\nOTHER=1\n")
                                .map(each -> each.getBytes(UTF_8)))
                .flatMap(each -> each);
    }

    @ParameterizedTest
    @MethodSource("ordinaryChains")
    void anOrdinaryFileGivesTheSameAsACleanOne(byte[] content) {
        assertThat(CertificateFile.read(content, "file", List.of()).requireCertificates())
                .containsExactly(leaf, root);
    }

    @ParameterizedTest
    @CsvSource({
        "leaf-key.pem,leaf",
        "sec1.key,leaf",
        "sec1-der.key,leaf",
        "parameters.key,leaf",
        "sec1-locked.key,leaf",
        "pbes2-locked.key,leaf",
        "der-locked.key,leaf",
        "scrypt-locked.key,leaf",
        "pbes1-locked.key,leaf",
        "empty.p12,leaf",
        "old-empty.p12,leaf",
        "locked.p12,leaf",
        "old-locked.p12,leaf",
        "store.jks,leaf",
        "rsa8.key,rsa",
        "rsa1.key,rsa",
        "rsa1-locked.key,rsa",
        "ed.key,ed"
    })
    void aKeyOfEachFormSignsForItsCertificate(String key, String certificate) throws GeneralSecurityException {
        CertifiedKey identity = CertifiedKey.of(read(certificate + ".pem", List.of()), read(key, RIGHT));

        Signature signature =
                Signature.getInstance(Map.of("leaf", "SHA256withECDSA", "rsa", "SHA256withRSA", "ed", "Ed25519")
                        .get(certificate));
        signature.initSign(identity.key());
        signature.update(key.getBytes(UTF_8));
        byte[] signed = signature.sign();
        signature.initVerify(identity.chain().get(0));
        signature.update(key.getBytes(UTF_8));
        assertThat(signature.verify(signed)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sec1-locked.key", "pbes2-locked.key", "locked.p12", "old-locked.p12"})
    void aMissingPasswordIsToldFromAWrongOne(String name) {
        assertThat(read(name, List.of()).keys().get(0).lock().orElseThrow()).hasMessageEndingWith("is encrypted");
        assertThat(read(name, List.of(Secret.of("guess"))).keys().get(0).lock().orElseThrow())
                .hasMessageStartingWith("the password does not open");
    }

    @Test
    void andBothFromACipherThatIsUnknownOrWouldTakeHours() throws IOException {
        EncryptedPrivateKeyInfo key = EncryptedPrivateKeyInfo.getInstance(file("der-locked.key"));
        PBES2Parameters scheme =
                PBES2Parameters.getInstance(key.getEncryptionAlgorithm().getParameters());
        for (PBES2Parameters odd : List.of(
                new PBES2Parameters(
                        scheme.getKeyDerivationFunc(), new EncryptionScheme(new ASN1ObjectIdentifier("1.2.3.4"))),
                new PBES2Parameters(
                        new KeyDerivationFunc(
                                PKCSObjectIdentifiers.id_PBKDF2, new PBKDF2Params(new byte[8], Integer.MAX_VALUE)),
                        scheme.getEncryptionScheme()))) {
            byte[] content = new EncryptedPrivateKeyInfo(
                            new AlgorithmIdentifier(PKCSObjectIdentifiers.id_PBES2, odd), key.getEncryptedData())
                    .getEncoded();

            assertThat(CertificateFile.read(content, "key", RIGHT)
                            .keys()
                            .get(0)
                            .lock()
                            .orElseThrow())
                    .hasMessageContaining("in a way that Keyturn does not take");
        }
    }

    @Test
    void eachDamagedBlockIsNamedByItsLineAndTheRestIsRead() {
        String good = text("chain.p7b");
        List<String> parts = List.of(
                good,
                good.substring(0, 300) + "\n",
                text("rsa.pem").replaceFirst("\n.{64}", ""),
                text("ed.pem").replaceFirst(".*\n", ""),
                text("ed.pem"));
        IntFunction<Long> start =
                part -> String.join("", parts.subList(0, part)).lines().count() + 1;

        CertificateFile read = CertificateFile.read(String.join("", parts).getBytes(UTF_8), "bundle", List.of());

        assertThat(read.certificates()).extracting(Cert::name).containsExactly("leaf", "Root", "ed");
        assertThat(read.problems())
                .extracting(Exception::getMessage)
                .containsExactly(
                        "the block at line " + start.apply(1) + " of bundle is damaged: its END line is missing",
                        "the certificate at line " + start.apply(2)
                                + " of bundle is damaged: it is cut short or does not decode",
                        "the certificate at line " + (start.apply(4) - 1)
                                + " of bundle is damaged: its BEGIN line is missing");
        assertThatThrownBy(read::requireCertificates).hasMessageContaining("of bundle is damaged");
    }

    @Test
    void nothingFoundIsAnErrorThatSaysWhatWasThere() {
        assertThatThrownBy(() -> Certificates.read(new byte[0], "empty", List.of()))
                .hasMessage("no certificate was found in empty");
        assertThat(Stream.of("leaf-key.pem", "request", "locked.p12")
                        .map(name -> read(name, List.of()).nothingFound().getMessage()))
                .containsExactly(
                        "leaf-key.pem holds a PRIVATE KEY block and no certificate",
                        "request holds a CERTIFICATE REQUEST block and no certificate",
                        "the PKCS#12 store at byte 0 of locked.p12 is encrypted");
    }

    @Test
    void anIdentityPutsItsLeafFirstAndRefusesAStrangeKey() {
        CertificateFile reversed =
                CertificateFile.read((text("root.pem") + text("leaf.pem")).getBytes(UTF_8), "chain", List.of());

        assertThat(CertifiedKey.of(reversed, read("sec1.key", List.of())).chain())
                .extracting(Cert::of)
                .containsExactly(leaf, root);
        assertThatThrownBy(() -> CertifiedKey.of(reversed, read("rsa1.key", List.of())))
                .hasMessageContaining("does not belong");
    }

    @Property(seed = "3", tries = 1500)
    void aMutatedFileIsReadOrRefusedByNameAndWhatIsReadCanBeShownAndJudged(
            @ForAll("samples") String name, @ForAll long seed) {
        Random random = new Random(seed);
        byte[] content = file(name).clone();
        for (int i = random.nextInt(4); i >= 0; i--) {
            content[random.nextInt(content.length)] =
                    (byte) (name.matches(".*(pem|p7b|1.key)") ? 'A' + random.nextInt(26) : random.nextInt(256));
        }

        CertificateFile read = CertificateFile.read(
                Arrays.copyOf(content, random.nextInt(4) == 0 ? random.nextInt(content.length) : content.length),
                name,
                RIGHT);

        assertThat(read.problems()).allMatch(problem -> problem.getMessage().contains(name));
        assertThat(read.nothingFound().getMessage()).contains(name);
        PathBuilder chains = new PathBuilder(read.certificates(), List.of(root), leaf.notBefore());
        for (Cert each : read.certificates()) {
            assertThat(CertDetails.of(each)).containsEntry("SHA-256", each.sha256());
            assertThat(chains.of(each).trusted() && !each.isTwinOf(root) && !each.isTwinOf(leaf))
                    .isFalse();
        }
    }

    @Test
    @Timeout(20)
    void hostileShapesTakeNoTime() {
        byte[] nested = new byte[400_000];
        IntStream.range(0, nested.length).forEach(i -> nested[i] = (byte) (i % 2 == 0 ? 0x30 : 0x80));

        assertThat(Stream.concat(
                        Stream.of(nested),
                        Stream.of("-", "\\", "A", "-----BEGIN X-----", "MII" + "A".repeat(61) + "\n", " ")
                                .map(each -> each.repeat(200_000).getBytes(UTF_8))))
                .allMatch(content -> CertificateFile.read(content, "file", List.of())
                        .certificates()
                        .isEmpty());
    }

    @Provide
    Arbitrary<String> samples() {
        return Arbitraries.of(
                "chain.pem",
                "leaf.der",
                "chain.p7b",
                "chain.p7c",
                "plain.p12",
                "empty.p12",
                "old-locked.p12",
                "store.jks",
                "sec1-der.key",
                "der-locked.key",
                "rsa1.key",
                "ed.pem");
    }

    private static CertificateFile read(String name, List<Secret> passwords) {
        return CertificateFile.read(file(name), name, passwords);
    }

    private static String text(String name) {
        return new String(file(name), UTF_8);
    }
}
