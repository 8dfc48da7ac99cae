package dev.keyturn.bench;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Ports;
import dev.keyturn.pki.file.CertifiedKey;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** 1,000 ports of nginx, each with a certificate of its own. The exporter is already running, and curl asks it. */
final class ManyPorts {
    private static final int PORTS = 1000;
    private static final int FIRST = 21_000;

    private ManyPorts() {}

    static void measure(Bench bench) {
        Leaves leaves = new Leaves();
        String authority = bench.file("ca.pem", leaves.authority());
        List<CertifiedKey> served = leaves.issue(PORTS);
        List<String> targets = IntStream.range(0, PORTS)
                .mapToObj(i -> "127.0.0.1:" + (FIRST + i))
                .toList();
        String servers = IntStream.range(0, PORTS)
                .mapToObj(i -> "server { listen %1$s ssl; ssl_certificate %2$s; ssl_certificate_key %2$s; }\n"
                        .formatted(
                                targets.get(i),
                                bench.file(
                                        i + ".pem",
                                        served.get(i).chainPem()
                                                + served.get(i).keyPem().reveal())))
                .collect(joining());
        String temporary = Stream.of("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
                .map(kind -> kind + "_temp_path .;")
                .collect(joining());
        bench.start(
                "nginx",
                List.of(
                        "nginx",
                        "-p",
                        bench.folder.toString(),
                        "-e",
                        "nginx.log",
                        "-c",
                        bench.file(
                                "nginx.conf",
                                "daemon off; master_process off; pid nginx.pid; events { worker_connections 4096; }\nhttp { access_log off; ssl_protocols TLSv1.2 TLSv1.3; "
                                        + temporary + "\n" + servers + "}")));
        int exporter = Ports.next();
        bench.start(
                "exporter",
                List.of(
                        "prometheus-blackbox-exporter",
                        "--web.listen-address=127.0.0.1:" + exporter,
                        "--config.file="
                                + bench.file(
                                        "blackbox.yml",
                                        "modules: {tls: {prober: tcp, timeout: 2m, tcp: {tls: true, preferred_ip_protocol: ip4, tls_config: {ca_file: "
                                                + authority + "}}}}")));
        IntStream.of(FIRST + PORTS - 1, exporter)
                .forEach(port -> await().ignoreExceptions()
                        .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close()));

        List<String> inspect = bench.keyturn(
                "cert",
                "inspect",
                "--json",
                "--timeout",
                "2m",
                "--trust",
                authority,
                "--targets-file",
                bench.file("targets", String.join("\n", targets)));
        List<String> curl = List.of(
                "curl",
                "-q",
                "-sS",
                "--noproxy",
                "*",
                "--parallel",
                "--parallel-immediate",
                "--parallel-max",
                "64",
                "-K",
                bench.file(
                        "urls",
                        targets.stream()
                                .map(target -> "url = \"http://127.0.0.1:" + exporter + "/probe?module=tls&target="
                                        + target + "\"\n")
                                .collect(joining())));
        double[] times = Bench.medians(
                () -> bench.time(inspect, "\"trusted\" : true", PORTS),
                () -> bench.time(curl, "\nprobe_success 1", PORTS));
        bench.report("cert inspect of 1,000 TLS ports", times[0], "blackbox exporter, 64 at a time", times[1], 1);
    }
}
