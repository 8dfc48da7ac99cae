package dev.keyturn.pki.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.base.BadInputException;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.pki.x509.Cert;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class CaBundleEditorTest {
    private static final List<Cert> CAS = IntStream.range(0, 4)
            .mapToObj(i -> Authority.create(null, "CA " + i, Keys.generate(), Duration.ofDays(1), Instant.now())
                    .certificate())
            .toList();

    @Property(tries = 100, seed = "7")
    void addingACaAndDroppingItGivesTheSameBytes(
            @ForAll @IntRange(min = 1, max = 3) int count,
            @ForAll boolean windows,
            @ForAll boolean comments,
            @ForAll boolean lastLineEnds) {
        String text = CAS.subList(1, 1 + count).stream()
                .map(ca -> (comments ? "# $1 caf\u00e9\n" : "") + ca.pem())
                .collect(joining());
        byte[] file = (lastLineEnds ? text : text.strip())
                .replace("\n", windows ? "\r\n" : "\n")
                .getBytes(UTF_8);

        byte[] both = CaBundleEditor.edit(file, "ca.crt", CAS.subList(0, 2), ca -> false);

        assertThat(CertificateFile.read(both, "ca.crt", List.of()).certificates())
                .isEqualTo(CAS.subList(0, 1 + count));
        assertThat(CaBundleEditor.edit(both, "ca.crt", List.of(), CAS.get(0)::equals))
                .isEqualTo(file);
    }

    @Test
    void aFileThatIsDamagedOrNoPlainPemIsRefused() {
        String pem = CAS.get(1).pem();
        Stream.of(
                        (pem + pem.substring(0, 200)).getBytes(UTF_8),
                        pem.getBytes(StandardCharsets.UTF_16),
                        Base64.getDecoder().decode(CAS.get(1).base64()))
                .forEach(file -> assertThatThrownBy(
                                () -> CaBundleEditor.edit(file, "ca.crt", CAS.subList(0, 1), CAS.get(1)::equals))
                        .isInstanceOf(BadInputException.class));
    }
}
