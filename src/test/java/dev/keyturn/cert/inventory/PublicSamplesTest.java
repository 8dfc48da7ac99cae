package dev.keyturn.cert.inventory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.Io;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Certificates that others made. The samples are an extra beside the checkout, and are skipped where they are absent. */
class PublicSamplesTest {
    private static final Path SAMPLES = Path.of("..", "shared", "certs");

    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    void everySampleHasTheFingerprintAndDatesThatOpensslRead() {
        Assumptions.assumeTrue(Files.isDirectory(SAMPLES));
        Map<String, List<String>> expected = Io.read(SAMPLES.resolve("EXPECTED.tsv"))
                .lines()
                .skip(1)
                .map(line -> line.split("\t", -1))
                .collect(Collectors.groupingBy(
                        row -> row[0],
                        Collectors.mapping(row -> row[5] + " " + row[3] + " " + row[4], Collectors.toList())));

        assertThat(expected)
                .hasSize(46)
                .allSatisfy((file, facts) -> assertThat(new Certs(admin.run(
                                        "cert", "inspect", SAMPLES.resolve(file).toString(), "--json"))
                                .all())
                        .extracting(Certs::facts)
                        .isEqualTo(facts));
    }

    @Test
    void theValidPkitsLeavesAreTrustedAndTheInvalidOnesAreCritical() {
        Assumptions.assumeTrue(Files.isDirectory(SAMPLES));
        Path folder = SAMPLES.resolve("nist-pkits");

        Certs read = new Certs(admin.run(
                        "cert",
                        "inspect",
                        folder.toString(),
                        "--trust",
                        folder + "/TrustAnchorRootCertificate.crt",
                        "--at",
                        "2022-04-15",
                        "--json")
                .exits(3));

        assertThat(Io.filesUnder(folder).stream().filter(file -> file.toString().endsWith("EE.crt")))
                .hasSize(15)
                .allSatisfy(file -> {
                    boolean valid = file.getFileName().toString().startsWith("Valid");
                    assertThat(read.at(file.toString()).path("trusted").asBoolean())
                            .isEqualTo(valid);
                    assertThat(Certs.findings(read.at(file.toString())).stream()
                                    .noneMatch(each -> each.startsWith("critical")))
                            .isEqualTo(valid);
                });
    }

    @Test
    void everyRootInTheSystemsBundleIsRead() {
        Path bundle = Path.of("/etc/ssl/certs/ca-certificates.crt");
        Assumptions.assumeTrue(Files.exists(bundle));
        List<String> blocks = Stream.of(Io.read(bundle).split("-----END CERTIFICATE-----\\s*", -1))
                .filter(each -> !each.isBlank())
                .distinct()
                .toList();

        Certs read = new Certs(admin.run("cert", "inspect", bundle.toString(), "--json"));

        assertThat(read.notChecked()).isEmpty();
        assertThat(read.all())
                .isNotEmpty()
                .hasSameSizeAs(blocks)
                .allMatch(each ->
                        each.path("trusted").asBoolean() || Certs.findings(each).contains("critical expired"));
        assertThat(admin.run("cert", "inspect", bundle.toString(), "--format", "details")
                        .out()
                        .lines()
                        .filter(line -> line.startsWith("  Serial")))
                .hasSameSizeAs(blocks);
    }
}
