package dev.keyturn.bench;

import dev.keyturn.pki.file.CertifiedKey;
import java.util.List;

/** One PEM file of many certificates. */
final class LargeFile {
    private LargeFile() {}

    static void measure(Bench bench) {
        Leaves leaves = new Leaves();
        List<CertifiedKey> all = leaves.issue(100_000);
        String small = bench.file("small.pem", Leaves.pem(all.subList(0, 10_000)));
        String large = bench.file("large.pem", Leaves.pem(all));
        String authority = bench.file("ca.pem", leaves.authority());

        double[] times = Bench.medians(
                () -> bench.time(bench.keyturn("cert", "inspect", "--json", small), "\"trusted\" : false", 10_000),
                () -> bench.time(
                        List.of(Bench.ofJdk("keytool"), "-J-Duser.language=en", "-printcert", "-file", small),
                        "Owner: ",
                        10_000),
                () -> bench.time(
                        bench.keyturn("cert", "inspect", "--json", "--trust", authority, small),
                        "\"trusted\" : true",
                        10_000));
        bench.report("cert inspect --json of 10,000 certificates", times[0], "keytool -printcert", times[1], 0.6);
        bench.report(
                "The same with their issuer, so that each signature is verified",
                times[2],
                "keytool -printcert",
                times[1],
                1);

        bench.environment.put("KEYTURN_JAVA_OPTIONS", "-Xmx1g");
        double many = Bench.medians(
                () -> bench.time(bench.keyturn("cert", "inspect", "--json", large), "\"trusted\" : false", 100_000))[0];
        bench.report("100,000 certificates, in a heap of 1 GiB", many, "10,000", times[0], 12);
    }
}
