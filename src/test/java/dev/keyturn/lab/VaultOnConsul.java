package dev.keyturn.lab;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;

/** A real Vault that keeps its data in Consul and registers there. It comes back sealed from each restart. */
public final class VaultOnConsul {
    public static final String RULES = """
key_prefix "vault/" { policy = "write" }
service "vault" { policy = "write" }
agent_prefix "" { policy = "read" }
node_prefix "" { policy = "read" }
session_prefix "" { policy = "write" }
""";

    private final String address = "127.0.0.1:" + Ports.next();
    private final Shell shell;
    private final JsonNode keys;

    /** Starts it as the unit vault of a server, and unseals it. */
    public VaultOnConsul(RealConsul consul, Machines machines, String server, String secret) {
        Path config = machines.write(server, "etc/vault.d/vault.hcl", """
        disable_mlock = true
        api_addr = "http://%1$s"
        cluster_addr = "https://127.0.0.1:%2$d"
        listener "tcp" {
          address = "%1$s"
          cluster_address = "127.0.0.1:%2$d"
          tls_disable = true
        }
        storage "consul" {
          address = "%3$s"
          tls_ca_file = "%4$s"
          token = "%5$s"
        }
        """.formatted(
                        address, Ports.next(), consul.url(server), consul.caFile(), secret));
        machines.startUnit(server, "vault", "ExecStart=" + RealVault.program() + " server -config=" + config);
        shell = new Shell(machines.path(server, ""));
        awaitListening();
        keys = Io.get(
                () -> RawConsul.JSON.readTree(run("", "operator init -key-shares=1 -key-threshold=1 -format=json")));
        unseal();
    }

    public void unseal() {
        awaitListening();
        run("", "operator unseal " + keys.at("/unseal_keys_hex/0").asText());
    }

    /** Runs Vault's program with the root token. */
    public String run(String arguments) {
        return run(keys.path("root_token").asText(), arguments);
    }

    private void awaitListening() {
        await().atMost(Duration.ofSeconds(60))
                .until(() -> run("", "status || true").contains("Sealed"));
    }

    private String run(String token, String arguments) {
        return shell.run(
                "VAULT_ADDR=http://" + address + " VAULT_TOKEN=" + token + " " + RealVault.program() + " " + arguments);
    }
}
