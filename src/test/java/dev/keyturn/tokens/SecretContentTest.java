package dev.keyturn.tokens;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.Secret;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
                "agent = \"%s\"|false"
            })
    void aServersConfigurationIsRecognised(String line, boolean initial) {
        assertThat(new SecretContent(line.replace("%s", OLD.reveal()).getBytes(UTF_8)).namesAsInitialManagement(OLD))
                .isEqualTo(initial);
    }
}
