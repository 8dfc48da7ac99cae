package dev.keyturn.token.delivery;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.disk.AgentReload;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.token.inventory.TokenUses;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.RotationRun;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * A proxy that has no token of its own watches service-defaults with the agent token that it was registered under, and
 * stops following them once that token is deleted. Only a reload makes it take the new one.
 */
record ProxyReload(ConsulCluster cluster, Agent agent) {
    private static final String PURPOSE = "its proxies to take the new agent token";

    void check(PlanFindings findings) {
        Optional<AgentDisk> disk = disk();
        if (!tokenless(disk).isEmpty()) {
            new AgentReload(cluster, agent, disk.orElse(null)).blockers(PURPOSE).forEach(findings::add);
            findings.reloadedForProxies.add(agent.name());
        }
    }

    /** Reloads the agent if it has to be, once its slot has been set. */
    DeliveryOutcome after(DeliveryOutcome set, RotationRun run) {
        Optional<AgentDisk> disk = disk();
        List<String> proxies = tokenless(disk);
        if (proxies.isEmpty()) {
            return set;
        }
        if (!agent.info().persistsTokens()
                && disk.filter(each -> TokenUses.inSlot(each, AgentSlot.AGENT)
                                .equals(run.incoming().secret()))
                        .isEmpty()) {
            // A reload would take the new token away from the agent again.
            run.warn("Put " + run.now().incoming().words() + " into the configuration of " + agent.name()
                    + " and reload it. Until then " + PlainText.few(proxies) + " may not follow service-defaults.");
            return set;
        }
        run.reload(new AgentReload(cluster, agent, disk.orElse(null)), PURPOSE);
        return DeliveryOutcome.of(set.result(), set.detail() + "; reloaded for " + PlainText.few(proxies));
    }

    /** Returns the IDs of the agent's proxies, less those that its disk shows to have a token. The API does not tell. */
    private List<String> tokenless(Optional<AgentDisk> disk) {
        if (!agent.info().followsServiceDefaults()) {
            return List.of();
        }
        List<String> proxies = agent.api().proxies();
        Set<String> withToken = proxies.isEmpty()
                ? Set.of()
                : disk.map(ProxyReload::servicesWithToken).orElse(Set.of());
        return proxies.stream().filter(id -> !withToken.contains(id)).toList();
    }

    private static Set<String> servicesWithToken(AgentDisk disk) {
        Set<String> ids = new HashSet<>();
        try {
            for (StoredRegistration stored : disk.data().definitions()) {
                if (!stored.isCheck() && !stored.token().isEmpty()) {
                    ids.add(stored.id());
                }
            }
            disk.configuration().own().values().forEach(file -> ids.addAll(file.servicesWithToken()));
        } catch (KeyturnException e) {
            Logger.getLogger(ProxyReload.class.getName()).log(Level.INFO, "the proxies' tokens were not read", e);
        }
        return ids;
    }

    private Optional<AgentDisk> disk() {
        try {
            return Optional.of(agent.node()).filter(cluster.hosts()::covers).map(node -> new AgentDisk(cluster, node));
        } catch (KeyturnException e) {
            return Optional.empty();
        }
    }
}
