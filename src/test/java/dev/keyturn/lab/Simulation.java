package dev.keyturn.lab;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.demo.SimulatedCall;
import dev.keyturn.demo.SimulatedCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A simulated cluster with the same three agents as the shared real one. */
public final class Simulation implements ConsulLab, AfterEachCallback {
    public final SimulatedCluster cluster = new SimulatedCluster();
    public final RawConsul admin;
    public final Secret agentSecret;

    private final Path folder = Io.get(() -> Files.createTempDirectory("keyturn-simulation"));
    private final Map<String, RawConsul> apis = new ConcurrentHashMap<>();

    public Simulation() {
        this(true);
    }

    public static Simulation withoutTls() {
        return new Simulation(false);
    }

    private Simulation(boolean tls) {
        cluster.addPolicy("agents", RealConsul.AGENT_RULES);
        agentSecret = cluster.addToken(
                Map.of("Description", "agents", "Policies", List.of(Map.of("Name", "agents"))), Duration.ZERO);
        for (String name : List.of("s1", "c1", "c2")) {
            if (tls) {
                cluster.addAgent(name, name.equals("s1"), agentSecret);
            } else {
                cluster.addPlainAgent(name, name.equals("s1"), agentSecret);
            }
            cluster.keepDataIn(name, file(name));
        }
        admin = at("s1");
    }

    /** Saves the cluster on that workstation, where time passes at once from now on. */
    public void connect(Admin workstation) {
        workstation.workspace().clusters().add(saved(), false);
        cluster.follow(workstation.clock);
        workstation.ticker = new SkippingTicker(cluster::syncAll);
    }

    /** Changes each agent's DebugConfig, as another release or configuration would. */
    public void editSelf(BiConsumer<String, ObjectNode> edit) {
        cluster.inject((call, server) -> {
            SimulatedCall.Reply reply = server.apply(call);
            if (!call.path().equals("agent/self") || reply.status() != 200) {
                return reply;
            }
            ObjectNode self = (ObjectNode) Io.get(() -> RawConsul.JSON.readTree(reply.body()));
            edit.accept(call.node(), self.withObjectProperty("DebugConfig"));
            return new SimulatedCall.Reply(200, self.toString());
        });
    }

    @Override
    public RawConsul admin() {
        return admin;
    }

    @Override
    public RawConsul at(String node) {
        return apis.computeIfAbsent(
                node,
                name -> new RawConsul(
                        cluster.endpoint(name).toString(),
                        List.of(cluster.authority()),
                        null,
                        cluster.management().reveal()));
    }

    @Override
    public boolean isCurrent() {
        return true;
    }

    @Override
    public Path file(String name) {
        return folder.resolve(name);
    }

    @Override
    public boolean answersDns(String node) {
        return cluster.answersDns(node);
    }

    @Override
    public void withConfiguredSidecar(String node, String service, Runnable action) {
        cluster.configureService(node, Map.of("Name", service, "Connect", Map.of("SidecarService", Map.of())));
        action.run();
    }

    public SavedConsul saved() {
        return cluster.describe("simulated", cluster.management());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        cluster.close();
        Io.deleteTree(folder);
    }
}
