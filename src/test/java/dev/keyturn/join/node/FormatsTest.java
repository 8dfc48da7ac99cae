package dev.keyturn.join.node;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.join.init.InitToken;
import dev.keyturn.join.token.JoinTerms;
import dev.keyturn.join.token.JoinToken;
import dev.keyturn.join.token.TokenEncoding;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.message.Message;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.x509.HostNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Sequence;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The texts that travel: tokens, messages, names and certificate requests. */
class FormatsTest {
    private static final JoinToken TOKEN =
            JoinToken.fresh("ab".repeat(32), Endpoint.advertised("console.example.com:7443"));
    private static final String TEXT = TOKEN.text().reveal();
    private static final CertificateProfile PROFILE = CockroachProfiles.node(List.of("db", "10.0.0.4"));
    private static final CertificateRequest REQUEST = CertificateRequest.of(Keys.generate(), PROFILE);

    /** Worked out with Python's base64 and zlib from the layout in the docs. It never changes. */
    @Test
    void versionOneHasThisLayout() {
        JoinToken token = new JoinToken(
                "000102030405", Secret.of("11".repeat(32)), "22".repeat(32), new Endpoint(true, "10.0.0.1", 7443));
        String text =
                "kt1_AAECAwQFEREREREREREREREREREREREREREREREREREREREREREiIiIiIiIiIiIiIiIiIiIiIiIiIiIiIiIiIiIiIiIiIjEwLjAuMC4xOjc0NDMFXf7U";

        assertThat(token.text().reveal()).isEqualTo(text);
        assertThat(JoinToken.parse(text, "it")).isEqualTo(token);
        assertThat(token.toString()).doesNotContain("1111");
    }

    @Test
    void versionOneOfAJoinNoteIsReadAndALaterOneRefused(@TempDir Path temporary) {
        String text = "format=1\nkind=consul\nid=568317a0266d\nlistener=10.0.0.1:7443\npin=" + "ab".repeat(32) + "\n";
        OutputFolder folder = new OutputFolder(temporary);
        JoinProperties note = new JoinProperties(
                JoinTerms.Kind.CONSUL, "568317a0266d", Endpoint.advertised("10.0.0.1:7443"), "ab".repeat(32));

        for (String saved : List.of(text, text.replace("\n", " \r\n"), "\ufeff" + text.strip())) {
            folder.write(NodeFolder.JOIN_NOTE, saved);
            assertThat(JoinProperties.read(folder)).isEqualTo(note);
        }
        assertThat(note.text()).isEqualTo(text);
        folder.write(NodeFolder.JOIN_NOTE, text.replace("format=1", "format=2"));
        assertThatThrownBy(() -> JoinProperties.read(folder)).hasMessageContaining("newer Keyturn");
    }

    @Property(tries = 200, seed = "5")
    void aTokenSurvivesWrappingAndQuoting(@ForAll long seed) {
        Random random = new Random(seed);
        List<String> noise = List.of("\n", "\r\n", " ", "\t", "\u00a0", "\u200b", " \\\n");
        StringBuilder pasted = new StringBuilder(TEXT);
        random.ints(8, 0, TEXT.length())
                .boxed()
                .sorted(Comparator.reverseOrder())
                .forEach(at -> pasted.insert(at, noise.get(random.nextInt(noise.size()))));

        assertThat(JoinToken.parse("  \"" + pasted + "\"\n", "it")).isEqualTo(TOKEN);
    }

    @Test
    void everyWrongOrMissingCharacterIsNoticedAndNotRepeated() {
        for (int at = 0; at < TEXT.length(); at++) {
            for (String typed : List.of(
                    TEXT.substring(0, at) + (char) (TEXT.charAt(at) ^ 1) + TEXT.substring(at + 1),
                    TEXT.substring(0, at) + TEXT.substring(at + 1),
                    TEXT.substring(0, Math.max(1, at)))) {
                assertThatThrownBy(() -> JoinToken.parse(typed, "it"))
                        .isInstanceOf(BadInputException.class)
                        .hasMessageContaining("mistyped")
                        .hasMessageNotContaining(TEXT.substring(12, 24));
            }
        }
    }

    @Test
    void otherTokensAreNamedForWhatTheyAre() {
        assertThatThrownBy(() -> JoinToken.parse(
                        "0ABEiM0RVRneImaq7zN3u_2FiY2RlZmdoaWprbG1ub3DT1K8QvnYZVZHFMnNy4j08\ncaWTpTP6Eseq16ZUU_ZZo4hDHKs=",
                        "it"))
                .hasMessageContaining("21.2 to 23.2");
        assertThatThrownBy(() -> JoinToken.parse(InitToken.fresh().text().reveal(), "it"))
                .hasMessageContaining("holds an init token");
        assertThatThrownBy(() -> JoinToken.parse(TEXT.replace("kt1_", "kt2_"), "it"))
                .hasMessageContaining("newer Keyturn");
        assertThatThrownBy(() -> InitToken.parse(TEXT, "it")).hasMessageContaining("holds a join token");
        assertThatThrownBy(() ->
                        InitToken.parse(TokenEncoding.INIT.wrap(new byte[4]).reveal(), "it"))
                .isInstanceOf(BadInputException.class);
        assertThat(new BadInputException("cannot read " + TEXT, "").getMessage())
                .isEqualTo("cannot read <redacted>");
    }

    @Property(tries = 200, seed = "5")
    void aMessageCarriesAnyText(@ForAll byte[] first, @ForAll byte[] second) {
        String one = new String(first, UTF_8);
        String other = new String(second, ISO_8859_1);

        Message read = Message.parse(
                new Message().put("one", one).put("file:other", other).encode());

        assertThat(List.of(read.get("one"), read.get("file:other"))).containsExactly(one, other);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a YQ==\na YQ==", "a !", "a Y", "{\"token\": \"x\"}"})
    void aMalformedMessageIsRefused(String text) {
        assertThatThrownBy(() -> Message.parse(text.getBytes(UTF_8))).isInstanceOf(BadInputException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"../x", "/etc/x", ".keyturn/../../x", ".ssh", "a/b", ""})
    void aListenerCannotNameAFileOutsideTheFolder(String name) {
        assertThatThrownBy(() -> new JoinBundle(Map.of(name, Secret.of("")), "", ""))
                .hasMessageContaining("outside the folder");
    }

    @Test
    void aNameThatIsAcceptedIsSafeInAShell() {
        Random random = new Random(5);
        String letters = "aaaa1111.-*:'$/[]%\u00e4";
        List<String> accepted = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            String typed = random.ints(random.nextInt(9), 0, letters.length())
                    .mapToObj(at -> letters.substring(at, at + 1))
                    .collect(joining());
            Throwable refusal = catchThrowable(() -> accepted.addAll(HostNames.parse(List.of(typed))));
            assertThat(refusal).matches(thrown -> thrown == null || thrown instanceof BadInputException);
        }

        assertThat(accepted).hasSizeGreaterThan(100).allMatch(name -> name.matches("(\\*\\.)?[a-z0-9.:-]+"));
    }

    @Test
    void namesAreTakenAsPeopleTypeThem() {
        assertThat(HostNames.parse(List.of("DB-1.Example.com., 10.0.0.4", "[::1] *.db.example.com,,db-1.example.com")))
                .containsExactly("db-1.example.com", "10.0.0.4", "::1", "*.db.example.com");
        Stream.of(
                        "db:26257",
                        "https://db",
                        "10.0.0.256",
                        "010.0.0.1",
                        ":::",
                        ":1::",
                        "0.0.0.0",
                        "::",
                        "*",
                        "*.com",
                        "a..b",
                        "-a",
                        "10.0.0.0/8")
                .forEach(name -> assertThatThrownBy(() -> HostNames.parse(List.of(name)))
                        .as(name)
                        .isInstanceOf(BadInputException.class));
    }

    @Property(tries = 300, seed = "5")
    void aDamagedRequestIsRefusedOrStillTheSame(@ForAll @IntRange(max = 9999) int position, @ForAll byte change) {
        byte[] der = derOf(REQUEST);
        der[position % der.length] ^= change;

        Throwable refusal = catchThrowable(
                () -> assertThat(signedPart(CertificateRequest.read(der, "it"))).isEqualTo(signedPart(REQUEST)));

        assertThat(refusal).matches(thrown -> thrown == null || thrown instanceof BadInputException);
    }

    private static byte[] derOf(CertificateRequest request) {
        return Base64.getMimeDecoder().decode(request.pem().replaceAll("-----.*", ""));
    }

    private static ASN1Encodable signedPart(CertificateRequest request) {
        return ASN1Sequence.getInstance(derOf(request)).getObjectAt(0);
    }
}
