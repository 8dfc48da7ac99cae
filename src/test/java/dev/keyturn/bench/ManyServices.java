package dev.keyturn.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.journal.Timeouts;
import java.time.Duration;
import java.util.stream.IntStream;

/** A rotation, without its trial, that moves all the services of one real agent to the new token. */
final class ManyServices {
    private ManyServices() {}

    static void measure(Bench bench) {
        double few = rotate(bench, 200);
        bench.report(
                "Rotation of a token with 2,000 services on one real Consul agent",
                rotate(bench, 2000),
                "with 200",
                few,
                12);
    }

    private static double rotate(Bench bench, int services) {
        try (RealConsul consul =
                new RealConsul().server("s1", "bootstrap = true").ready().joined()) {
            RawConsul api = consul.admin();
            RawConsul.Token old = api.token("services", "service_prefix \"\" { policy = \"write\" }");
            FanOut.forEach(
                    IntStream.range(0, services).boxed().toList(),
                    number -> api.as(old.secret()).register("service-" + number));
            await().pollInterval(Duration.ofSeconds(1))
                    .until(() -> api.get("health/node/s1").size() == services + 1);
            bench.freshHome();
            bench.time(
                    bench.keyturn(
                            "cluster",
                            "add",
                            "bench",
                            "--json",
                            "--consul",
                            consul.url("s1"),
                            "--ca-file",
                            consul.caFile().toString(),
                            "--token-file",
                            bench.file(
                                    "own.token", api.managementToken("Keyturn").secret())),
                    "\"datacenter\"",
                    1);
            bench.time(
                    bench.keyturn(
                            "host",
                            "add",
                            "s1",
                            "--local",
                            "--json",
                            "--data-dir",
                            consul.file("s1").toString(),
                            "--config-dir",
                            consul.file("s1.hcl").toString()),
                    "\"nodes\"",
                    1);
            double seconds = bench.time(
                    bench.keyturn(
                            "token",
                            "rotate",
                            old.accessor(),
                            "--to",
                            "services@s1",
                            "--accept",
                            "source-unknown",
                            "--trial",
                            "0s",
                            "--timeout",
                            "2m",
                            "--yes",
                            "--json"),
                    "\"result\" : \"proven\"",
                    1);
            assertThat(api.exists(old.accessor())).isFalse();
            assertThat(consul.stored("s1").toString()).doesNotContain(old.secret());
            assertThat(api.get("health/state/passing")).hasSize(services + 1);
            return seconds - Timeouts.STANDARD.drain().toSeconds();
        }
    }
}
