package dev.keyturn.lab;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.stream.Stream;

/** A real consul-esm beside one agent, from {@code -Dconsul-esm=PATH}.  */
public final class RealEsm {
    public static final String PROPERTY = "consul-esm";

    /** What its README asks for. */
    public static final String RULES = Stream.of(
                    "node_prefix \"\"", "service_prefix \"\"", "session_prefix \"\"", "key_prefix \"consul-esm/\"")
            .map(resource -> resource + " { policy = \"write\" }\n")
            .collect(joining("", "agent_prefix \"\" { policy = \"read\" }\noperator = \"read\"\n", ""));

    private RealEsm() {}

    /** Starts it as the unit consul-esm of that node. */
    public static void start(RealConsul consul, Machines machines, String node, String secret) {
        Path config = machines.write(
                node, "etc/consul-esm.d/esm.hcl", """
                http_addr = "%s"
                ca_file = "%s"
                tls_server_name = "localhost"
                token = "%s"
                disable_coordinate_updates = true
                """.formatted(consul.url(node), consul.caFile(), secret));
        machines.startUnit(
                node,
                "consul-esm",
                "ExecStart=" + Path.of(System.getProperty(PROPERTY)).toAbsolutePath() + " -config-dir "
                        + config.getParent());
    }
}
