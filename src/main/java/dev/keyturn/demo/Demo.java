package dev.keyturn.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.service.Esm;
import dev.keyturn.host.Hosts;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.file.StateFolder;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Sets up a simulated estate with tokens worth rotating, and a folder that goes when it does. */
public final class Demo implements AutoCloseable {
    public static final String CLUSTER = "simulated";
    /** The terminal demo rotates the token that has this description. */
    public static final String SHARED_AGENT_TOKEN = "Agent token, shared by the web tier";

    private final SimulatedCluster cluster = new SimulatedCluster();
    private final Path folder;
    private final SavedConsul saved;
    private final int applicationNodes;
    private final DemoMachines machines;

    /** Has a server and the web tier, with no host access. */
    public Demo() {
        this(0);
    }

    /** Has that many application nodes besides, with machines that can be searched. Those need a POSIX shell. */
    public Demo(int applicationNodes) {
        this.applicationNodes = applicationNodes;
        try {
            folder = Files.createTempDirectory("keyturn-demo");
            machines = new DemoMachines(cluster, folder.resolve("machines"));
            saved = cluster.describe(CLUSTER, populate());
        } catch (IOException e) {
            throw new KeyturnException(
                    ErrorCode.DEMO_FAILED,
                    "cannot write a temporary folder: " + InputFiles.reason(e),
                    "check TMPDIR",
                    e);
        }
    }

    public SavedConsul saved() {
        return saved;
    }

    /** Returns the simulated agents' CA, with its key. */
    public CertificateFile authority() {
        CertifiedKey own = cluster.signer();
        return CertificateFile.read(own.chainPem() + own.keyPem().reveal(), "the demo's CA");
    }
    /** Returns variables with which every search stays within the demo's folder, and systemctl is its stand-in. */
    public Map<String, String> environment() {
        return Map.of(
                "CONSUL_HTTP_TOKEN_FILE",
                tokenFile().toString(),
                Hosts.SEARCH_ROOT,
                folder.resolve("machines") + "/{node}",
                "PATH",
                machines.programs() + File.pathSeparator + System.getenv("PATH"));
    }

    /** Returns the host access to the application nodes and to web-3, whose certificate is due, if there are application nodes. */
    public Optional<HostRule> hostAccess() {
        return Optional.of(HostRule.of(DemoMachines.NODES, null, false, "", List.of(), ""))
                .filter(rule -> applicationNodes > 0);
    }

    public StateFolder state() {
        return new StateFolder(folder.resolve("state"));
    }

    /** Returns where one simulated service reads its token. */
    public Path tokenFile() {
        return folder.resolve("payments.token");
    }

    /** Returns the root of the chain that the demo watches. */
    public Cert outsideRoot() {
        List<Cert> chain = CertificateFile.read(InputFiles.read(certificateFile()), "the demo's chain")
                .certificates();
        return chain.get(chain.size() - 1);
    }

    /** Returns a chain that belongs to no cluster, for the demo to watch. */
    public Path certificateFile() {
        return folder.resolve("vault.pem");
    }

    /** Returns the token that Keyturn signs in with. */
    private Secret populate() throws IOException {
        cluster.addPolicy(
                "web-agents",
                "node_prefix \"web-\" { policy = \"write\" }\nservice_prefix \"\" { policy = \"read\" }\n");
        cluster.addPolicy("dns", "node_prefix \"\" { policy = \"read\" }\nservice_prefix \"\" { policy = \"read\" }\n");
        cluster.addPolicy(
                "payments",
                "key_prefix \"payments/\" { policy = \"read\" }\nsession_prefix \"\" { policy = \"write\" }\n");
        cluster.addPolicy("storefront", "key_prefix \"storefront/\" { policy = \"read\" }\n");
        cluster.addPolicy("deploy", "key_prefix \"releases/\" { policy = \"write\" }\n");

        List<?> identity = List.of(Map.of("NodeName", "server-1", "Datacenter", "dc1"));
        Map<String, ?> serverToken = Map.of("Description", "Agent token for server-1", "NodeIdentities", identity);
        cluster.addAgent("server-1", true, cluster.addToken(serverToken, Duration.ofDays(212)));
        DemoCertificates story = new DemoCertificates(cluster);
        AtomicFiles.write(certificateFile(), story.outsideChain().getBytes(UTF_8));
        Secret web = token(SHARED_AGENT_TOKEN, "web-agents", 611, Map.of());
        Secret dns = token("DNS lookups (default token)", "dns", 430, Map.of());
        Secret storefront = token("Storefront configuration", "storefront", 96, Map.of());
        Supplier<String> storefrontReads = cluster.putValue("storefront/consul-token", storefront.reveal());
        cluster.putValue("provisioning/web/agent.hcl", "acl { tokens { agent = \"" + web.reveal() + "\" } }\n");
        for (String node : List.of("web-1", "web-2", "web-3")) {
            cluster.addAgent(node, false, web, story.certificateOf(node));
            cluster.setDefaultToken(node, dns);
            cluster.addService(node, "storefront", storefrontReads);
        }
        AtomicFiles.write(
                tokenFile(),
                token("Payments service", "payments", 388, Map.of()).utf8());
        cluster.addService(
                "web-2",
                "payments",
                () -> InputFiles.text(InputFiles.read(tokenFile())).strip());

        cluster.addGhost("web-1", "consul-esm:7f3a91c2", Esm.SERVICE, false);
        cluster.putValue(
                Esm.workKey("consul-esm:7f3a91c2"), "{\"Nodes\": [\"billing-db\", \"mail-relay\"], \"Probes\": []}");
        cluster.addGhost("web-3", "search-v1", "search", true);

        if (applicationNodes > 0) {
            for (String node : List.of("server-1", "web-1", "web-2", "web-3")) {
                machines.equip(node);
            }
            cluster.addPolicy(
                    "app-agents",
                    "node_prefix \"app-\" { policy = \"write\" }\nservice_prefix \"\" { policy = \"read\" }\n");
            cluster.addPolicy(
                    "nomad", "agent_prefix \"\" { policy = \"read\" }\nkey_prefix \"jobs/\" { policy = \"read\" }\n");
            machines.add(
                    applicationNodes,
                    token("Agent token of the application nodes", "app-agents", 301, Map.of()),
                    token("Nomad clients", "nomad", 455, Map.of()),
                    token("Configuration templates", "storefront", 150, Map.of()));
        }
        token("Release pipeline", "deploy", 0, Map.of("ExpirationTTL", "20h"));
        token("Vault deploy approle 1767225600000000000", "deploy", 3, Map.of());
        token("token created via login", "storefront", 1, Map.of("AuthMethod", "kubernetes", "Local", true));
        return token("Keyturn on this workstation", "global-management", 12, Map.of());
    }

    private Secret token(String description, String policy, int daysOld, Map<String, ?> more) {
        Map<String, Object> fields = new HashMap<>(more);
        fields.put("Description", description);
        fields.put("Policies", List.of(Map.of("Name", policy)));
        return cluster.addToken(fields, Duration.ofDays(daysOld).plusHours(3));
    }

    @Override
    public synchronized void close() {
        cluster.close();
        if (!Files.exists(folder)) {
            return;
        }
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw new KeyturnException(
                    ErrorCode.DEMO_FAILED,
                    "cannot remove " + folder + ": " + InputFiles.reason(e),
                    "delete it by hand",
                    e);
        }
    }
}
