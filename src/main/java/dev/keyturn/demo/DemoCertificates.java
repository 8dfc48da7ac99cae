package dev.keyturn.demo;

import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.InMemoryCa;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Issues the certificates of the demo's story: web-3's certificate has five days left, web-2 has stayed on the Connect root that was replaced two
 * days ago, and a chain outside the cluster has an intermediate that ends long before its leaf says it does.
 */
final class DemoCertificates {
    private final Instant now = Instant.now();
    private final SimulatedCluster cluster;
    private final InMemoryCa formerRoot = new InMemoryCa("Consul CA 7", days(-880), days(2770));

    DemoCertificates(SimulatedCluster cluster) {
        this.cluster = cluster;
        InMemoryCa root = new InMemoryCa("Consul CA 1042", days(-2), days(3648));
        cluster.publishConnectRoot(formerRoot.certificate(), List.of());
        cluster.publishConnectRoot(root.certificate(), List.of(formerRoot.crossSign(root, days(-2), days(5))));
    }

    CertifiedKey certificateOf(String node) {
        return switch (node) {
            case "web-2" ->
                formerRoot.issue(
                        "web-2.agnt.consul",
                        List.of("spiffe://simulated.consul/agent/client/dc/dc1/id/web-2", "127.0.0.1"),
                        now.minus(Duration.ofHours(50)),
                        now.plus(Duration.ofHours(22)));
            case "web-3" -> cluster.issue(false, days(5).plusSeconds(9000));
            default -> cluster.issue(false, days(141));
        };
    }

    String outsideChain() {
        InMemoryCa root = new InMemoryCa("Example Corp Root", days(-2600), days(4700));
        InMemoryCa issuing = root.intermediate("Example Corp Issuing CA", days(-1765), days(61));
        return issuing.issue("vault.example.com", List.of("vault.example.com"), days(-70), days(295))
                        .chainPem()
                + Certificates.toPem(List.of(issuing.certificate(), root.certificate()));
    }

    private Instant days(int count) {
        return now.plus(Duration.ofDays(count));
    }
}
