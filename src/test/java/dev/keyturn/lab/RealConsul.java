package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Real agents with TLS and default deny, each on a loopback address of its own and all on the same ports. */
public final class RealConsul implements ConsulLab, AutoCloseable {
    public static final String AGENT_RULES =
            "node_prefix \"\" { policy = \"write\" }\nservice_prefix \"\" { policy = \"read\" }";
    public static final String CONNECT = "connect { enabled = true }\nenable_central_service_config = true\n";

    private static final int SERVFAIL = 2;
    private static RealConsul shared;

    public final String initialSecret = UUID.randomUUID().toString();
    public final int httpsPort = Ports.next();
    public final int rpcPort = Ports.next();
    public final int dnsPort = Ports.next();

    private final String network = "127." + ThreadLocalRandom.current().nextInt(60, 250) + "."
            + ThreadLocalRandom.current().nextInt(250) + ".";
    private final String ports =
            "ports { http = -1, %s = -1, dns = %d, https = %d, serf_lan = %d, serf_wan = %d, server = %d }\n"
                    .formatted(ConsulRelease.grpcSetting(), dnsPort, httpsPort, Ports.next(), Ports.next(), rpcPort);
    private final String bootSecret = UUID.randomUUID().toString();
    private final Map<String, String> addresses = new LinkedHashMap<>();
    private final ConsulProcesses processes = new ConsulProcesses();
    private final Map<String, RawConsul> apis = new ConcurrentHashMap<>();

    private final Map<String, String> datacenters = new ConcurrentHashMap<>();
    private final Map<String, String> nodeNames = new ConcurrentHashMap<>();
    private final List<String> servers = new CopyOnWriteArrayList<>();

    private String adminSecret = initialSecret;

    public RealConsul() {
        try {
            new ServerSocket(0, 1, InetAddress.getByName(network + 1)).close();
        } catch (IOException e) {
            throw Programs.unavailable("this system does not route all of 127.0.0.0/8 to loopback");
        }

        processes.run("tls", "ca", "create");
        processes.run("tls", "cert", "create", "-client");
        processes.run("tls", "cert", "create", "-cli");
    }

    /** One server, s1, and the clients c1 and c2. Tests leave it working, and it stops with the JVM. */
    public static synchronized RealConsul shared() {
        EveryTest.requireServersAllowed();
        if (shared == null) {
            shared = new RealConsul()
                    .server("s1", "bootstrap = true\n" + CONNECT)
                    .ready()
                    .client("c1", CONNECT)
                    .client("c2", CONNECT)
                    .joined();
        }
        return shared;
    }

    /** The servers s1 to s3, once all three vote. */
    public static RealConsul threeServers(String settings) {
        RealConsul consul = new RealConsul();
        Stream.of("s1", "s2", "s3")
                .forEach(name -> consul.server(
                        name, "bootstrap_expect = 3\nautopilot { server_stabilization_time = \"1s\" }\n" + settings));
        consul.ready()
                .joined()
                .processes
                .awaitStartup("three voters", () -> consul.voters().size() == 3);
        return consul;
    }

    public List<String> voters() {
        return admin().get("operator/raft/configuration")
                .path("Servers")
                .valueStream()
                .filter(server -> server.path("Voter").asBoolean())
                .map(server -> server.path("Node").asText())
                .toList();
    }

    /** Kills these agents, changes their files, and starts them again. It returns once each serves HTTPS. */
    public void restartAfter(Runnable change, String... names) {
        Stream.of(names).forEach(this::kill);
        change.run();
        Stream.of(names).forEach(this::start);
        Stream.of(names)
                .forEach(name -> processes.awaitStartup(
                        "the port of " + name, () -> new Tls(address(name), httpsPort, false).leaf() != null));
    }

    /** Gives a server's certificate another end. */
    public void redate(String server, int days) {
        new Openssl(file(""))
                .redate(server + ".pem", server + "-key.pem", "consul-agent-ca.pem", "consul-agent-ca-key.pem", days);
    }

    public RealConsul server(String name, String settings) {
        return server(name, "dc1", settings);
    }

    public RealConsul server(String name, String datacenter, String settings) {
        String address = network + (addresses.size() + 1);
        servers.add(name);
        processes.run("tls", "cert", "create", "-server", "-dc", datacenter, "-additional-ipaddress", address);
        Io.get(() -> Files.move(file(datacenter + "-server-consul-0.pem"), file(name + ".pem")));
        Io.get(() -> Files.move(file(datacenter + "-server-consul-0-key.pem"), file(name + "-key.pem")));
        return agent(
                name,
                datacenter,
                "server = true\n" + ConsulRelease.initialManagement(initialSecret) + certificate(name),
                settings);
    }

    /** Its certificate names only client.dc1.consul and localhost, as `consul tls` makes it. */
    public RealConsul client(String name, String settings) {
        return agent(name, "dc1", certificate("dc1-client-consul-0"), settings);
    }

    /** A client in the datacenter of that server, which is not the first. */
    public RealConsul clientOf(String server, String datacenter, String name, String settings) {
        processes.run("tls", "cert", "create", "-client", "-dc", datacenter);
        Pattern.compile("node_name = \"(.*)\"")
                .matcher(settings)
                .results()
                .forEach(found -> nodeNames.put(name, found.group(1)));
        return agent(
                name,
                datacenter,
                certificate(datacenter + "-client-consul-0"),
                "retry_join = [\"" + address(server) + "\"]\n" + settings);
    }

    public RealConsul autoEncryptClient(String name) {
        return agent(name, "dc1", "auto_encrypt { tls = true }", "");
    }

    /** It has no agent token but the one that it fetches. */
    public RealConsul autoConfigClient(String name, String introToken) {
        return agent(
                name,
                "dc1",
                "auto_config { enabled = true, intro_token = \"" + introToken + "\", server_addresses = [\"" + network
                        + "1:" + rpcPort + "\"] }",
                "");
    }

    /** Waits for a leader, then makes the agents' first token and the tests' own management token. */
    public RealConsul ready() {
        processes.awaitStartup(
                "a leader",
                () -> admin().call("GET", "acl/token/self", null).status() == 200
                        && admin().get("acl/tokens").size() >= 2);
        admin().token(Map.of(
                "SecretID",
                bootSecret,
                "Description",
                "first agent token",
                "Policies",
                List.of(Map.of("ID", admin().policy(AGENT_RULES)))));
        adminSecret = admin().managementToken("the tests' own").secret();
        // A server starts before its token works, and by itself tries again only after 15 to 30 s.
        for (String name : servers) {
            processes.awaitStartup(
                    "the agent token of " + name,
                    () -> at(name).as(bootSecret)
                                    .call("GET", "acl/token/self?stale", null)
                                    .status()
                            == 200);
            forceSync(name);
        }
        return this;
    }

    /**
     * Waits until every agent has written its own catalog entry. A secondary's server may get its token before the
     * policy, and would then wait up to two minutes for its next sync, so it is asked for one until it has succeeded.
     */
    public RealConsul joined(String... datacenters) {
        List<String> queries = datacenters.length == 0
                ? List.of("")
                : Stream.of(datacenters).map(name -> "?dc=" + name).toList();
        for (String name : servers) {
            if (!this.datacenters.get(name).equals("dc1")) {
                processes.awaitStartup("the first sync of " + name, () -> {
                    forceSync(name);
                    return at(name).get("catalog/node/" + name)
                            .at("/Node/TaggedAddresses")
                            .has("lan");
                });
            }
        }
        processes.awaitStartup(
                "every agent in the catalog",
                () -> listsAll(
                                "catalog/nodes",
                                queries,
                                node -> node.path("TaggedAddresses").has("lan"))
                        && listsAll(
                                "health/state/passing",
                                queries,
                                check -> check.path("CheckID").asText().equals("serfHealth")));
        return this;
    }

    /** Nodes of two datacenters may have one name, so each agent needs an entry of its own. */
    private boolean listsAll(String path, List<String> queries, Predicate<JsonNode> test) {
        List<String> missing = processes.names().stream()
                .map(name -> nodeNames.getOrDefault(name, name))
                .collect(toCollection(ArrayList::new));
        queries.stream()
                .flatMap(query -> admin().get(path + query).valueStream())
                .filter(test)
                .forEach(entry -> missing.remove(entry.path("Node").asText()));
        return missing.isEmpty();
    }

    /** Waits until the gossip has told one agent of another, which may be after the servers have heard. */
    public RealConsul heardOf(String listener, String name) {
        processes.awaitStartup(
                name + " among the members of " + listener,
                () -> at(listener)
                        .get("agent/members")
                        .valueStream()
                        .anyMatch(member -> member.path("Name").asText().equals(name)
                                && member.path("Status").asInt() == 1));
        return this;
    }

    public void restartPanicked() {
        processes.restartPanicked();
    }

    public long pid(String name) {
        return processes.pid(name);
    }

    /** An address for an agent that has no configuration yet. */
    public String reserve(String name) {
        addresses.put(name, network + (addresses.size() + 1));
        return address(name);
    }

    /** Starts an agent from a folder that Keyturn wrote, and nothing else but its data directory and its address. */
    public RealConsul startFrom(String name, Path config) {
        assertThat(Io.read(config.resolve("00-keyturn.json"))).contains("\"disable_update_check\" : true");
        processes.start(name, "agent", "-config-dir=" + config, "-data-dir=" + name, "-bind=" + address(name));
        return this;
    }

    /** Starts {@code consul watch} on a key, over plain HTTP, since it ignores its TLS flags. It reads its token once, and stops with the cluster. */
    public void watchKey(String address, String key, Path tokenFile, String handler) {
        processes.start(
                "watch",
                "watch",
                "-type=key",
                "-key=" + key,
                "-http-addr=" + address,
                "-token-file=" + tokenFile,
                handler);
    }

    /** Starts an agent again that was killed. */
    public void start(String name) {
        processes.restart(name);
    }

    public void kill(String name) {
        processes.kill(name);
    }

    /** Stops a client, which leaves the cluster first. The API's route for that may close the connection before it answers. */
    public void leave(String client) {
        processes.stop(client);
    }

    public String address(String name) {
        return addresses.get(name);
    }

    public String url(String name) {
        return "https://" + address(name) + ":" + httpsPort;
    }

    @Override
    public Path file(String name) {
        return processes.file(name);
    }

    public Path caFile() {
        return file("consul-agent-ca.pem");
    }

    /** The API of the first agent that still runs, with a management token that no test rotates. */
    @Override
    public RawConsul admin() {
        return at(addresses.keySet().stream()
                .filter(processes.names()::contains)
                .findFirst()
                .orElseThrow());
    }

    @Override
    public RawConsul at(String name) {
        return apis.computeIfAbsent(
                        name,
                        key -> new RawConsul(
                                url(name),
                                Tls.read(caFile()),
                                Tls.identity(file("dc1-cli-consul-0.pem"), file("dc1-cli-consul-0-key.pem")),
                                ""))
                .as(adminSecret)
                .afterMakingToken(secret -> awaitReplication(secret, datacenters.getOrDefault(name, "dc1")));
    }

    /** A follower refuses a token until its own copy of the state has it. */
    private void awaitReplication(String secret, String datacenter) {
        List<String> peers = servers.stream()
                .filter(name -> datacenter.equals(datacenters.get(name)))
                .toList();
        if (peers.size() > 1) {
            peers.stream()
                    .filter(processes.names()::contains)
                    .forEach(name -> await().pollDelay(Duration.ZERO)
                            .ignoreExceptions()
                            .until(() -> at(name).as(secret)
                                            .call("GET", "acl/token/self?stale", null)
                                            .status()
                                    == 200));
        }
    }

    @Override
    public boolean isCurrent() {
        return ConsulRelease.isAtLeast(1, 15);
    }

    /** Asks for the servers' addresses. A token that may not read them gets NXDOMAIN, and one that does not exist SERVFAIL. */
    @Override
    public boolean answersDns(String name) {
        byte[] query = "id\1\0\0\1\0\0\0\0\0\0\6consul\7service\6consul\0\0\1\0\1".getBytes(ISO_8859_1);
        return Io.get(() -> {
            try (DatagramSocket socket = new DatagramSocket()) {
                socket.setSoTimeout(30_000);
                socket.connect(InetAddress.getByName(address(name)), dnsPort);
                socket.send(new DatagramPacket(query, query.length));
                byte[] reply = new byte[512];
                socket.receive(new DatagramPacket(reply, reply.length));
                return (reply[3] & 0xf) != SERVFAIL;
            }
        });
    }

    @Override
    public void withConfiguredSidecar(String name, String service, Runnable action) {
        String settings = Io.read(file(name + "-own.hcl"));
        Io.write(
                file(name + "-own.hcl"),
                settings + "service { name = \"" + service + "\", port = 1, connect { sidecar_service {} } }\n");
        try {
            at(name).put("agent/reload", "");
            action.run();
        } finally {
            Io.write(file(name + "-own.hcl"), settings);
            at(name).put("agent/reload", "");
        }
    }

    /** A new token that these agents have in their agent slot. */
    public RawConsul.Token agentToken(String description, String... names) {
        RawConsul.Token token = admin().token(description, AGENT_RULES + "\nkey_prefix \"\" { policy = \"read\" }");
        Stream.of(names).forEach(name -> setSlot(name, "agent", token.secret()));
        return token;
    }

    /** Gives every agent its first token again, whatever a test has left there. */
    public void resetSlots() {
        for (String name : processes.names()) {
            setSlot(name, "agent", bootSecret);
            setSlot(name, "default", "");
        }
    }

    /** Keeps these agents syncing every few seconds, until it is closed. */
    public Repeating keepSyncing(String... names) {

        AtomicBoolean set = new AtomicBoolean();
        return new Repeating(Duration.ofMillis(1500), () -> {
            String token = set.getAndSet(!set.get()) ? "" : "anonymous";
            Stream.of(names).forEach(name -> setSlot(name, "default", token));
        });
    }

    /** Takes every service and check off the agent and out of the catalog, whatever token it has. */
    public void clearRegistrations(String name) {
        RawConsul agent = at(name);
        await().atMost(Duration.ofSeconds(30)).pollDelay(Duration.ZERO).until(() -> {
            List<JsonNode> checks = Stream.concat(
                            agent.get("agent/checks").valueStream(),
                            admin().get("health/node/" + name).valueStream())
                    .filter(check -> !check.path("CheckID").asText().equals("serfHealth"))
                    .toList();
            List<String> services = Stream.of(
                            agent.get("agent/services"),
                            admin().get("catalog/node/" + name).path("Services"))
                    .flatMap(JsonNode::propertyStream)
                    .map(Map.Entry::getKey)
                    .filter(id -> !id.equals("consul"))
                    .distinct()
                    .toList();
            // Registering each again with a live token first keeps the agent from retrying a dead one for ever.
            services.forEach(id -> agent.put("agent/service/register", Map.of("ID", id, "Name", "leaving")));
            checks.forEach(check -> agent.put(
                    "agent/check/register",
                    Map.of(
                            "ID",
                            check.path("CheckID"),
                            "Name",
                            "leaving",
                            "ServiceID",
                            check.path("ServiceID"),
                            "TTL",
                            "1m")));
            checks.forEach(check -> agent.call(
                    "PUT", "agent/check/deregister/" + check.path("CheckID").asText(), ""));
            services.forEach(id -> agent.call("PUT", "agent/service/deregister/" + id, ""));
            return services.isEmpty() && checks.isEmpty();
        });
    }

    @Override
    public void close() {
        processes.close();
    }

    private RealConsul agent(String name, String datacenter, String role, String settings) {
        String address = reserve(name);
        datacenters.put(name, datacenter);
        Io.write(
                file(name + ".hcl"),
                ports
                        + ConsulRelease.trusting("consul-agent-ca.pem")
                        + """
                node_name = "%1$s"
                data_dir = "%1$s"
                datacenter = "%2$s"
                primary_datacenter = "dc1"
                bind_addr = "%3$s"
                client_addr = "%3$s"
                %4$s = ["%5$s1"]
                retry_interval = "200ms"
                retry_interval_wan = "200ms"
                disable_update_check = true
                disable_anonymous_signature = true
                performance { raft_multiplier = 3 }
                session_ttl_min = "1s"
                                max_query_time = "2s"
                                default_query_time = "2s"
                acl { enabled = true, default_policy = "deny", enable_token_persistence = true, token_ttl = "2s", policy_ttl = "1s" %6$s }
                """.formatted(
                                name,
                                datacenter,
                                address,
                                datacenter.equals("dc1")
                                        ? "retry_join"
                                        : role.contains("server = true") ? "retry_join_wan" : "# retry_join",
                                network,
                                role.startsWith("auto_config") ? "" : ", tokens { agent = \"" + bootSecret + "\" }"));
        Io.write(file(name + "-role.hcl"), role + "\n");
        Io.write(file(name + "-own.hcl"), settings + "\n");
        processes.start(
                name,
                "agent",
                "-config-file",
                name + ".hcl",
                "-config-file",
                name + "-role.hcl",
                "-config-file",
                name + "-own.hcl");
        return this;
    }

    private static String certificate(String stem) {
        return ConsulRelease.certificate(stem + ".pem", stem + "-key.pem");
    }

    /** What {@code consul validate} says of a configuration file that it accepts. */
    public String validate(Path config) {
        Path rest = Io.write(file("validate.hcl"), "data_dir = \"unused\"\nbind_addr = \"127.0.0.1\"\n");
        return processes.run("validate", config.toString(), rest.toString());
    }
}
