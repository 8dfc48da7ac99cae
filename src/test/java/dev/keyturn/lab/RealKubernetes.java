package dev.keyturn.lab;

import static org.awaitility.Awaitility.await;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A real kube-apiserver with its etcd, on loopback. No controller and no kubelet runs, so pods are only stored. */
public final class RealKubernetes implements AutoCloseable {
    private final Path kubectl = Programs.get("kubectl", "kubernetes-client=1.34.3");
    private final List<Process> servers = new ArrayList<>();
    private final Path folder;

    /** The administrator's kubectl reaches it from now on. */
    public RealKubernetes(Admin admin) {
        EveryTest.requireServersAllowed();
        folder = Io.get(() -> Files.createDirectory(admin.path("kubernetes")));
        String etcd = "http://127.0.0.1:" + Ports.next();
        int port = Ports.next();
        new Shell(folder).run("openssl genrsa -out accounts 2048");
        Io.write(folder.resolve("users"), "admin-word,admin,1,system:masters\n");
        Io.write(folder.resolve("config"), """
        apiVersion: v1
        kind: Config
        clusters: [{name: lab, cluster: {server: "https://127.0.0.1:%d", certificate-authority: tls/apiserver.crt}}]
        users: [{name: admin, user: {token: admin-word}}]
        contexts: [{name: lab, context: {cluster: lab, user: admin}}]
        current-context: lab
        """.formatted(port));
        admin.environment.putAll(Map.of(
                "KUBECONFIG",
                folder.resolve("config").toString(),
                "KUBECACHEDIR",
                folder.resolve("cache").toString(),
                "PATH",
                kubectl.getParent()
                        + File.pathSeparator
                        + admin.environment.getOrDefault("PATH", System.getenv("PATH"))));
        start(
                Programs.get("etcd", "etcd=3.4.16"),
                "--data-dir=etcd --listen-client-urls=%1$s --advertise-client-urls=%1$s --listen-peer-urls=http://127.0.0.1:%2$d"
                        .formatted(etcd, Ports.next()));
        start(
                Programs.get("kube-apiserver", "kubernetes-server=1.34.3"),
                "--etcd-servers=" + etcd + " --secure-port=" + port
                        + " --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=tls --token-auth-file=users --service-account-issuer=lab --service-account-key-file=accounts --service-account-signing-key-file=accounts --service-cluster-ip-range=10.0.0.0/24 --disable-admission-plugins=ServiceAccount");
        try {
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> run("get namespace default -o name || true").contains("namespace/default"));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Runs kubectl. */
    public String run(String arguments) {
        return new Shell(folder).run(kubectl + " --kubeconfig=config --cache-dir=cache " + arguments);
    }

    public void create(String manifest) {
        Io.write(folder.resolve("manifest"), manifest);
        run("create --validate=false -f manifest");
    }

    private void start(Path program, String arguments) {
        servers.add(Io.get(() -> new ProcessBuilder(
                        Stream.concat(Stream.of(program.toString()), Stream.of(arguments.split(" ")))
                                .toList())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start()));
    }

    @Override
    public void close() {
        servers.forEach(server -> server.destroyForcibly().onExit().join());
    }
}
