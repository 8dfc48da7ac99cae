package dev.keyturn.pki.path;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.pki.issue.InMemoryCa;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class PathBuilderTest {
    private static final Instant NOW = year(2030);

    private final InMemoryCa old = new InMemoryCa("Old", year(2020), year(2032));
    private final InMemoryCa next = new InMemoryCa("Next", year(2028), year(2045));
    private final Cert cross = Cert.of(old.crossSign(next, year(2028), year(2031)));
    private final Cert leaf = leafOf(next, 2040);

    @Test
    void theBestPathIsTheValidOneThatEndsLatest() {
        List<Cert> pool = List.of(cross, of(old), of(next));

        assertThat(new PathBuilder(pool, List.of(of(old), of(next)), NOW)
                        .of(leaf)
                        .path())
                .containsExactly(leaf, of(next));

        PathBuilder.Verdict underOld = new PathBuilder(pool, List.of(of(old)), NOW).of(leaf);
        assertThat(underOld.trusted()).isTrue();
        assertThat(underOld.limit()).isEqualTo(cross);
    }

    @Test
    void aPathThatIsNotValidYetLosesToAShorterLivedOneThatIs() {
        Cert future = Cert.of(old.crossSign(next, year(2031), year(2032)));

        assertThat(new PathBuilder(List.of(future, cross), List.of(of(old)), NOW)
                        .of(leaf)
                        .path())
                .containsExactly(leaf, cross, of(old));
    }

    @Test
    void anExpiredRootIsNotTrustedAndStillLimitsItsLeaf() {
        PathBuilder.Verdict verdict = new PathBuilder(List.of(), List.of(of(old)), year(2033)).of(leafOf(old, 2040));

        assertThat(verdict.trusted()).isFalse();
        assertThat(verdict.limit()).isEqualTo(of(old));
    }

    @Test
    void aNamesakeWithAnotherKeyIsNoIssuer() {
        Cert impostor = of(new InMemoryCa("Next", year(2028), year(2031)));

        assertThat(new PathBuilder(List.of(), List.of(impostor), NOW).of(leaf).defect())
                .isEqualTo("its signature is not that of any 'Next' at hand");
        assertThat(new PathBuilder(List.of(), List.of(impostor, of(next)), NOW)
                        .of(leaf)
                        .path())
                .containsExactly(leaf, of(next));
    }

    @Test
    @Timeout(30)
    void authoritiesThatHaveAllSignedEachOtherAndAPathTooLongEndQuickly() {
        List<InMemoryCa> ring = IntStream.range(0, 12)
                .mapToObj(i -> new InMemoryCa("CA " + i, year(2020), year(2040)))
                .toList();
        List<Cert> pool = ring.stream()
                .flatMap(a -> ring.stream()
                        .filter(b -> !a.equals(b))
                        .map(b -> Cert.of(a.crossSign(b, year(2020), year(2040)))))
                .toList();
        assertThat(new PathBuilder(pool, List.of(of(old)), NOW)
                        .of(leafOf(ring.get(0), 2035))
                        .trusted())
                .isFalse();
        assertThat(new PathBuilder(pool, List.of(of(ring.get(11))), NOW)
                        .of(leafOf(ring.get(0), 2035))
                        .path())
                .hasSize(3);

        List<InMemoryCa> line = Stream.iterate(
                        next, each -> each.intermediate("below " + UUID.randomUUID(), year(2028), year(2040)))
                .limit(17)
                .toList();
        assertThat(new PathBuilder(line.stream().map(PathBuilderTest::of).toList(), List.of(of(next)), NOW)
                        .of(leafOf(line.get(16), 2035))
                        .defect())
                .contains("longer than 16");
    }

    private static Cert leafOf(InMemoryCa issuer, int end) {
        return Cert.of(issuer.issue("leaf", List.of("leaf.example"), year(2029), year(end))
                .chain()
                .get(0));
    }

    private static Cert of(InMemoryCa issuer) {
        return Cert.of(issuer.certificate());
    }

    private static Instant year(int year) {
        return Instant.parse(year + "-01-01T00:00:00Z");
    }
}
