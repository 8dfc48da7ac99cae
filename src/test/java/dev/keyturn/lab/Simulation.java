package dev.keyturn.lab;

import dev.keyturn.base.Secret;
import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.practice.SimulatedCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A simulated cluster with the same three agents as the shared real one. */
public final class Simulation implements AfterEachCallback {
    public final SimulatedCluster cluster = new SimulatedCluster();
    public final RawConsul admin;
    public final Secret agentSecret;

    public Simulation() {
        cluster.addPolicy("agents", RealConsul.AGENT_RULES);
        agentSecret = cluster.addToken(
                Map.of("Description", "agents", "Policies", List.of(Map.of("Name", "agents"))), Duration.ZERO);
        List.of("s1", "c1", "c2").forEach(name -> cluster.addAgent(name, name.equals("s1"), agentSecret));
        admin = new RawConsul(
                cluster.endpoint("s1").toString(),
                List.of(cluster.authority()),
                null,
                cluster.management().reveal());
    }

    public SavedCluster saved() {
        return cluster.describe("simulated", cluster.management());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        cluster.close();
    }
}
