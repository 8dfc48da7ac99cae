package dev.keyturn.consul.tls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.net.Endpoint;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.net.tls.PeerCheck;
import dev.keyturn.net.tls.TrustedRoots;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.InMemoryCa;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConsulTlsChecksTest {
    private static final Instant START = Instant.parse("2020-01-01T00:00:00Z");
    private static final Instant END = Instant.parse("2099-01-01T00:00:00Z");
    private static final Map<String, InMemoryCa> CAS = Stream.of("file", "connect", "strange")
            .collect(Collectors.toMap(name -> name, name -> new InMemoryCa(name, START, END)));
    private static final TrustedRoots FILE_CA =
            TrustedRoots.of(List.of(CAS.get("file").certificate()));
    private static final Endpoint ADDRESS = new Endpoint(true, "10.0.0.7", 8501);

    @ParameterizedTest
    @CsvSource({
        "file, 10.0.0.7,",
        "file, client.dc1.consul,",
        "file, server.dc1.consul,",
        "connect, spiffe://x.consul/agent/client/dc/dc1/id/web-1,",
        "connect, spiffe://dummy.trustdomain/agent/client/dc/dc1/id/web-1,",
        "file, localhost 127.0.0.1, wrong-name",
        "file, cli.dc1.consul, wrong-name",
        "file, client.dc2.consul, wrong-name",
        "file, *.consul, wrong-name",
        "connect, spiffe://x.consul/agent/client/dc/dc1/id/web-2, wrong-name",
        "connect, spiffe://x.consul/agent/client/dc/dc2/id/web-1, wrong-name",
        "connect, spiffe://x.consul/ns/default/dc/dc1/svc/web-1 10.0.0.7, wrong-name",
        "file, spiffe://x.consul/ns/default/dc/dc1/svc/web 10.0.0.7, wrong-name",
        "connect, 10.0.0.7 client.dc1.consul, unknown-ca",
        "strange, client.dc1.consul, unknown-ca",
        "strange, spiffe://x.consul/agent/client/dc/dc1/id/web-1, unknown-ca"
    })
    void anAgentIsAcceptedOnlyAsTheDesignatedNode(String authority, String names, String refusal) {
        PeerCheck check = ConsulTlsChecks.agent(
                FILE_CA,
                () -> List.of(CAS.get("connect").certificate()),
                new Member("web-1", "", "dc1", "10.0.0.7", false, true, false, 0),
                ADDRESS,
                "consul");
        assertThat(codeOf(check, CAS.get(authority).issue("x", List.of(names.split(" ")), START, END)))
                .isEqualTo(refusal);
    }

    @Test
    void aCertificateThatIsNotValidYetOrWhoseCaHasExpiredIsNamedSo() {
        assertThat(codeOf(
                        ConsulTlsChecks.namedAddress(FILE_CA, ADDRESS, null),
                        CAS.get("file").issue("x", List.of("10.0.0.7"), END, END.plusSeconds(9))))
                .isEqualTo("certificate-not-yet-valid");
        InMemoryCa ended = new InMemoryCa("ended", START, START.plusSeconds(9));
        assertThat(codeOf(
                        ConsulTlsChecks.namedAddress(TrustedRoots.of(List.of(ended.certificate())), ADDRESS, null),
                        ended.issue("x", List.of("10.0.0.7"), START, END)))
                .isEqualTo("certificate-expired");
    }

    private static String codeOf(PeerCheck check, CertifiedKey identity) {
        try {
            check.verify(identity.chain());
            return null;
        } catch (ConnectionException e) {
            return e.code().word();
        }
    }
}
