package dev.keyturn.lab;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One real server that a test configures itself, as people do who do not follow the usual layout. */
public final class LoneServer implements AutoCloseable {
    private final ConsulProcesses processes = new ConsulProcesses();
    private final int httpPort = Ports.next();

    /** Its folder, in which it is started. */
    public Path file(String name) {
        return processes.file(name);
    }

    /** The API over plain HTTP on loopback. It is also served on the socket consul.sock in its folder. */
    public RawConsul api(String token) {
        return new RawConsul("http://127.0.0.1:" + httpPort, List.of(), null, token);
    }

    /** Starts it with ACLs and default deny, and waits until it knows the management token that its configuration names. */
    public void start(String management, String... arguments) {
        String basics = """
                node_name = "lone"
                data_dir = "%1$s/data"
                server = true
                bootstrap = true
                bind_addr = "127.0.0.1"
                disable_update_check = true
                performance { raft_multiplier = 1 }
                addresses { http = "127.0.0.1 unix://%1$s/consul.sock" }
                ports { http = %2$d, %3$s = -1, dns = -1, serf_lan = %4$d, serf_wan = -1, server = %5$d }
                acl { enabled = true, default_policy = "deny" }
                """.formatted(file(""), httpPort, ConsulRelease.grpcSetting(), Ports.next(), Ports.next());
        processes.start(
                "lone",
                Stream.concat(Stream.of("agent", "-hcl", basics), Stream.of(arguments))
                        .toArray(String[]::new));
        processes.awaitStartup(
                "a leader",
                () -> api(management).call("GET", "acl/token/self", null).status() == 200);
    }

    @Override
    public void close() {
        processes.close();
    }
}
