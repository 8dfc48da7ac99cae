package dev.keyturn.bench;

import static java.util.stream.Collectors.joining;

import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.InMemoryCa;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** Distinct P-256 certificates from one CA. */
final class Leaves {
    private final Instant now = Instant.now();
    private final InMemoryCa issuer =
            new InMemoryCa("Benchmark CA", now.minus(Duration.ofDays(900)), now.plus(Duration.ofDays(3000)));

    String authority() {
        return issuer.identity().chainPem();
    }

    /** They end on 800 different days, the first in 40. */
    List<CertifiedKey> issue(int count) {
        return IntStream.range(0, count)
                .parallel()
                .mapToObj(i -> issuer.issue(
                        "node-" + i,
                        List.of("node-" + i + ".example.com", "127.0.0.1"),
                        now.minus(Duration.ofDays(1 + i % 90)),
                        now.plus(Duration.ofDays(40 + i % 800))))
                .toList();
    }

    static String pem(List<CertifiedKey> leaves) {
        return leaves.stream().map(CertifiedKey::chainPem).collect(joining());
    }
}
