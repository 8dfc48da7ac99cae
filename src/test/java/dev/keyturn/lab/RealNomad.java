package dev.keyturn.lab;

import java.nio.file.Path;

/** A real Nomad server with no client, on loopback, that registers itself with one agent and contacts nothing else. */
public final class RealNomad {
    public static final String RULES = """
agent_prefix "" { policy = "read" }
node_prefix "" { policy = "read" }
service_prefix "" { policy = "write" }
""";

    private RealNomad() {}

    /** Starts it as the unit nomad beside a Consul server, since only those have a certificate for their address. */
    public static void start(RealConsul consul, Machines machines, String node, String secret) {
        Path config = machines.write(node, "etc/nomad.d/nomad.hcl", """
        data_dir = "%s"
        bind_addr = "127.0.0.1"
        disable_update_check = true
        disable_anonymous_signature = true
        ports {
          http = %d
          rpc = %d
          serf = %d
        }
        advertise {
          http = "127.0.0.1"
          rpc = "127.0.0.1"
          serf = "127.0.0.1"
        }
        server {
          enabled = true
          bootstrap_expect = 1
        }
        client {
          enabled = false
          options = { "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean" }
        }
        consul {
          address = "%s:%d"
          ssl = true
          ca_file = "%s"
          token = "%s"
          server_auto_join = false
          client_auto_join = false
        }
        """.formatted(
                        machines.path(node, "var/nomad"),
                        Ports.next(),
                        Ports.next(),
                        Ports.next(),
                        consul.address(node),
                        consul.httpsPort,
                        consul.caFile(),
                        secret));
        machines.startUnit(
                node,
                "nomad",
                "Environment=CHECKPOINT_DISABLE=1",
                "ExecStart=" + Programs.get("nomad", "nomad=1.11.3") + " agent -config " + config.getParent());
    }
}
