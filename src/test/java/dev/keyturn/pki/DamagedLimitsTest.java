package dev.keyturn.pki;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.BeforeProperty;

/** An anchor's own signature is never checked, so whatever damage it has reaches the rules. */
class DamagedLimitsTest {
    private final Instant now = Instant.now();
    private byte[] anchor;
    private Cert leaf;

    @BeforeProperty
    void makeACaWithEveryLimit() throws IOException {
        Path folder = Files.createTempDirectory("keyturn-limits");
        try {
            Openssl openssl = new Openssl(folder);
            openssl.make("ca", "/CN=CA", null, 9, """
                    basicConstraints=critical,CA:true,pathlen:1
                    keyUsage=keyCertSign
                    extendedKeyUsage=serverAuth
                    nameConstraints=critical,permitted;DNS:a.test,permitted;IP:10.0.0.0/255.0.0.0,excluded;email:b.test,permitted;URI:a.test
                    certificatePolicies=1.2.3
                    policyMappings=1.2.3:1.2.4
                    policyConstraints=requireExplicitPolicy:1
                    inhibitAnyPolicy=1
                    crlDistributionPoints=URI:http://a.test/crl""");
            openssl.make(
                    "leaf",
                    "/CN=leaf",
                    "ca",
                    5,
                    "subjectAltName=DNS:a.test,IP:10.0.0.1,email:x@a.test,URI:spiffe://a.test/x");
            anchor = Base64.getDecoder()
                    .decode(Certificates.split(Io.read(folder.resolve("ca.pem")))
                            .get(0)
                            .base64());
            leaf = Certificates.split(Io.read(folder.resolve("leaf.pem"))).get(0);
        } finally {
            Io.deleteTree(folder);
        }
        assertThat(chains(Cert.parse(anchor).orElseThrow()).of(leaf).trusted()).isTrue();
    }

    @Property(tries = 1000, seed = "14")
    void itIsJudgedWithoutAFaultAndTheServersAreNeverMoreLenientThanTheStandard(
            @ForAll @IntRange(max = 9999) int place, @ForAll byte value) {
        byte[] damaged = anchor.clone();
        damaged[place % damaged.length] = value;

        Cert.parse(damaged).ifPresent(ca -> {
            PathBuilder chains = chains(ca);
            chains.of(ca);
            assertThat(!chains.of(leaf).trusted() || chains.byStandard(leaf).trusted())
                    .isTrue();
        });
    }

    private PathBuilder chains(Cert ca) {
        return new PathBuilder(List.of(), List.of(ca), now.plus(Duration.ofDays(1)));
    }
}
