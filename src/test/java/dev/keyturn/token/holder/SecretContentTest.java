package dev.keyturn.token.holder;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.Secret;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretContentTest {
    private static final Secret OLD = Secret.of("11111111-aaaa-4aaa-8aaa-111111111111");
    private static final Secret NEW = Secret.of("22222222-bbbb-4bbb-8bbb-222222222222");

    @Property(seed = "7")
    void onlyTheSecretsBytesChange(@ForAll byte[] before, @ForAll byte[] after, @ForAll("charsets") Charset charset) {
        Function<Secret, byte[]> around = secret -> {
            byte[] spelled = secret.reveal().getBytes(charset);
            return ByteBuffer.allocate(before.length + after.length + 2 * spelled.length)
                    .put(before)
                    .put(spelled)
                    .put(after)
                    .put(spelled)
                    .array();
        };
        assertThat(new SecretContent(around.apply(OLD)).replacing(OLD, NEW)).isEqualTo(around.apply(NEW));
        assertThat(new SecretContent(around.apply(OLD)).holds(NEW)).isFalse();
    }

    @Property(seed = "8", tries = 400)
    void base64KeepsItsAlphabetPaddingAndLines(
            @ForAll @Size(max = 150) byte[] before,
            @ForAll @Size(max = 150) byte[] after,
            @ForAll("encoders") Base64.Encoder encoder,
            @ForAll("charsets") Charset charset) {
        Function<Secret, byte[]> file = secret -> ("\ufeffdata:\n  config: |\n    "
                        + encoder.encodeToString(ByteBuffer.allocate(before.length + 36 + after.length)
                                .put(before)
                                .put(secret.utf8())
                                .put(after)
                                .array())
                        + "\n  user: YWRtaW4=\nkind: Secret\n")
                .getBytes(charset);

        assertThat(new SecretContent(file.apply(OLD)).holds(OLD)).isTrue();
        assertThat(new SecretContent(file.apply(OLD)).replacing(OLD, NEW)).isEqualTo(file.apply(NEW));
    }

    @Provide
    Arbitrary<Base64.Encoder> encoders() {
        return Arbitraries.of(
                Base64.getEncoder(),
                Base64.getUrlEncoder().withoutPadding(),
                Base64.getMimeEncoder(),
                Base64.getMimeEncoder(64, "\n    ".getBytes(UTF_8)));
    }

    /** In each text, {} is the secret, {64} its base64, {64n} that of the secret and a line end, and {6464} that of {64}. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "\ufeff# the secret\r\n{}\r\n",
                "{64n}\n",
                "acl { tokens { master = \"{}\" } }\nkey_file = \"/run/secrets/key.pem\"\nca_file = \"/secret/ca.pem\"",
                "{\"acl\":{\"tokens\":{\"agent\":\"{}\"}},\"node_name\":\"secret\",\"secret\":1}",
                "# token = \"secret\"\ntoken = \"{}\" # keep it secret\ntoken_file = \"secret\"\nnote = \"secret stuff\"",
                "CONSUL_HTTP_TOKEN={}\nCONSUL_HTTP_TOKEN_FILE=secret\nUSER=secret\nVAULT_TOKEN=secret2",
                "consul watch -token {} -type key -key secret; curl -H 'X-Consul-Token: {}' 'c/v1/kv/secret?token={}&raw'",
                "env:\n- name: CONSUL_HTTP_TOKEN\n  value: {}\n- name: MODE\n  value: secret\n",
                "kind: Secret\nmetadata:\n  name: secret\ndata:\n  token: {64}\n  password: c2VjcmV0\nstringData:\n  token: {}\n",
                "annotation: \"{\\\"data\\\":{\\\"token\\\":\\\"{64n}\\\"}}\\n\"",
                "token: {6464}"
            })
    void onlyTheTokensValueChangesAndChangesBack(String form) {
        for (Secret old : List.of(OLD, Secret.of("secret"))) {
            for (Charset charset : form.startsWith("\ufeff") ? List.of(UTF_8, UTF_16LE, UTF_16BE) : List.of(UTF_8)) {
                SecretContent before = new SecretContent(filled(form, old).getBytes(charset));
                SecretContent after = new SecretContent(before.replacing(old, NEW));

                assertThat(new String(before.replacing(old, NEW), charset)).isEqualTo(filled(form, NEW));
                assertThat(new String(after.replacing(NEW, old), charset)).isEqualTo(filled(form, old));
                assertThat(List.of(before.holds(old), before.holds(NEW), after.holds(old), after.holds(NEW)))
                        .containsExactly(true, false, false, true);
            }
        }
    }

    @Test
    @Timeout(20)
    void aLargeHolderTakesLittleTimeWhateverItHas() {
        for (String unit : List.of("secret ", "A", "QUFB".repeat(16) + "\n", "\\", "# ")) {
            String filler = unit.repeat((1 << 19) / unit.length());
            assertThat(new SecretContent((filler + "\ntoken=secret").getBytes(UTF_8))
                            .replacing(Secret.of("secret"), NEW))
                    .isEqualTo((filler + "\ntoken=" + NEW.reveal()).getBytes(UTF_8));
        }
    }

    private static String filled(String form, Secret secret) {
        UnaryOperator<String> base64 = text -> Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
        return form.replace("{}", secret.reveal())
                .replace("{64}", base64.apply(secret.reveal()))
                .replace("{64n}", base64.apply(secret.reveal() + "\n"))
                .replace("{6464}", base64.apply(base64.apply(secret.reveal())));
    }

    @Provide
    Arbitrary<Charset> charsets() {
        return Arbitraries.of(UTF_8, UTF_16LE, UTF_16BE);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "master = \"%s\"|true",
                "\"initial_management\": \"%s\"|true",
                "agent_master = \"%s\"|false",
                "  # master = \"%s\"|false",
                "agent = \"%s\"|false"
            })
    void aServersConfigurationIsRecognised(String line, boolean initial) {
        assertThat(new SecretContent(line.replace("%s", OLD.reveal()).getBytes(UTF_8)).namesAsInitialManagement(OLD))
                .isEqualTo(initial);
    }

    @Property(seed = "9")
    void whateverHoldsAUuidListsIt(
            @ForAll @Size(max = 150) byte[] before,
            @ForAll @Size(max = 150) byte[] after,
            @ForAll("encoders") Base64.Encoder encoder,
            @ForAll("charsets") Charset charset,
            @ForAll boolean packed) {
        byte[] inner = ByteBuffer.allocate(before.length + 36 + after.length)
                .put(before)
                .put(OLD.utf8())
                .put(after)
                .array();
        byte[] content = packed ? ("\ufeffconfig: " + encoder.encodeToString(inner) + "\n").getBytes(charset) : inner;

        assertThat(new SecretContent(content).uuids()).contains(OLD).doesNotContain(NEW);
    }

    /** In each text, ~ is a line end and {} the place for the secret. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        {}                                                   | true
        CONSUL_HTTP_TOKEN={}~VAULT_TOKEN=~                   | true
        consul {~  token = "{}"~}~                           | true
        {"consul": {"token": "{}"}}                          | true
        `# token = ""~token = '{}'`                          | true
        token = "{}"~token = ""                              | false
        NOMAD_TOKEN={}                                       | false
        consul {~}~vault {~  token = "{}"~}                  | false
        vault {~  token = ""~}~consul {~  token = "{}"~}     | true
        address = "{}"                                       | false
        """)
    void onlyASingleEmptySettingIsFilled(String form, boolean fillable) {
        for (String lineEnd : List.of("\n", "\r\n")) {
            String text = form.replace("~", lineEnd);

            assertThat(new SecretContent(text.replace("{}", "").getBytes(UTF_8))
                            .filling(NEW)
                            .map(bytes -> new String(bytes, UTF_8)))
                    .isEqualTo(Optional.of(text.replace("{}", NEW.reveal())).filter(filled -> fillable));
        }
    }
}
