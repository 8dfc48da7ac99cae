package dev.keyturn.token.trial;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.cluster.live.Agent;
import dev.keyturn.consul.agent.LoggedRefusal;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Damage;
import dev.keyturn.token.journal.RotationRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Looks after the tokens that agents answer DNS with. A server logs nothing when a query fails, so the log is no help
 * there. The default slot can be read through the API, and the dns slot only from a disk.
 */
record DnsWatch(RotationRun run, LogWatch logs) {
    private static final List<Permission> DNS_RIGHTS =
            List.of(Permission.read("node", ""), Permission.read("service", ""));

    /** Returns what would break for certain: the agents that still have an outgoing token in one of the two slots. */
    List<Damage> stillHolding(LeftoverTokenScan disks, Set<String> excused) {
        Set<String> outgoing =
                run.party().stream().map(each -> each.outgoing().accessor()).collect(toSet());
        return FanOut.flatMap(logs.agents(), agent -> {
                    List<Damage> found = new ArrayList<>();
                    if (agent.api()
                            .defaultToken()
                            .filter(token -> outgoing.contains(token.accessor()))
                            .isPresent()) {
                        found.add(damage(agent, AgentSlot.DEFAULT));
                    }
                    if (disks.slot(agent.node(), AgentSlot.DNS)
                            .filter(run::isOutgoing)
                            .isPresent()) {
                        found.add(damage(agent, AgentSlot.DNS));
                    }
                    return found;
                })
                .stream()
                .filter(each -> !excused.containsAll(each.keys()))
                .toList();
    }

    /** Returns the agents whose DNS could fail unnoticed. The outgoing token must still exist. */
    List<String> unseen(LeftoverTokenScan disks) {
        List<String> silent = logs.agents().stream()
                .filter(agent -> !agent.info().logsFailedDns()
                        && agent.info().servesDns()
                        && agent.info().slots().contains(AgentSlot.DNS)
                        && (disks.slot(agent.node(), AgentSlot.DNS).isEmpty()
                                || !agent.info().persistsTokens())
                        && run.party().stream()
                                .flatMap(each -> each.now().deliveries().stream())
                                .noneMatch(each -> each.holder().equals(Holder.agent(agent.name(), AgentSlot.DNS))))
                .map(Agent::name)
                .toList();
        return silent.isEmpty()
                        || run.cluster()
                                        .acl()
                                        .allowedToAny(run.outgoingSecrets(), DNS_RIGHTS)
                                        .size()
                                < DNS_RIGHTS.size()
                ? List.of()
                : silent;
    }

    private static Damage damage(Agent agent, AgentSlot slot) {
        return new Damage(
                Set.of("slot " + agent.name() + " " + slot.word(), Damage.logKey(agent.name(), LoggedRefusal.DNS)),
                "the " + slot.word() + " token of " + agent.name(),
                List.of(Holder.agent(agent.name(), slot)));
    }
}
