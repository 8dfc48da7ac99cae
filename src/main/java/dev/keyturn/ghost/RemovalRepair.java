package dev.keyturn.ghost;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Cancellation;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Service;
import dev.keyturn.consul.service.ServiceApi;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Takes a registration out of both agent and catalog. An agent deregisters with the token that registered, and retries
 * a dead one for ever, so a stand-in with Keyturn's token takes the ghost's place first.
 */
final class RemovalRepair implements RepairAction {
    static final String STALLS =
            "For an alias check of another node, the agent stalls for up to a minute, and takes no TTL report meanwhile.";

    private static final String CARRIER = "keyturn-removal";
    private static final String GUARD = "keyturn-removal:";

    private final RepairTarget target;
    private final List<AclToken> quarantineTokens;
    private final String what;

    RemovalRepair(RepairTarget target) {
        this.target = target;
        target.main();
        this.what = target.sides.stream().map(each -> each.either().words()).collect(joining(" and "));
        target.requireOwnRights(target.sides);
        this.quarantineTokens = target.quarantineTokens();
    }

    @Override
    public List<String> steps() {

        List<String> steps = new ArrayList<>();
        if (target.agent != null) {
            steps.add("Register a " + (target.registration().service() == null ? "" : "critical ") + "stand-in for "
                    + what + " on " + target.node + ", so that the dead token is no longer in use there.");
            steps.add(
                    isAwkwardService()
                            ? "Have the agent remove it. Consul may not take this ID in a URL, and then that takes about 90 seconds."
                            : "Deregister it on the agent.");
        }
        steps.add("Deregister " + what + " from the catalog, and wait until it is gone.");
        if (isAgentlessEsm()) {
            steps.add("Deregister its node, which consul-esm made for it alone.");
        }
        quarantineTokens.forEach(token -> steps.add("Delete its quarantine's own token, " + token.accessor() + "."));
        return steps;
    }

    @Override
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        CatalogComparison main = target.main();
        if (target.isAgentMissing()) {
            warnings.add("The agent " + (target.isOutOfReach() ? "cannot be reached" : "is down")
                    + " and keeps its own copy. If that copy's token works, the agent registers it again.");
        } else if (target.member == null && main.either().isPassing() && !isAgentlessEsm()) {
            warnings.add(
                    "It is listed as passing, and there is no agent to compare that with. It may well be a healthy external service.");
        } else if (main.onAgent() != null) {
            if (main.onAgent().checks().stream().anyMatch(HealthCheck::isAlias)) {
                warnings.add(STALLS);
            }
            if (main.agrees() && main.onAgent().isPassing()) {
                warnings.add(
                        "Its agent has it as passing, so it may be alive and in use. A ghost that is alive can be registered again instead.");
            }
            warnings.add(
                    "This cannot be undone: only its owner, or the agent's configuration file, can register it again.");
        }
        return warnings;
    }

    @Override
    public String carryOut() {
        ConsulCluster cluster = target.cluster;
        Agent agent = target.agent;
        if (agent != null) {
            // All stand-ins first, since deregistering a service takes its sidecar along.
            target.sides.forEach(each -> standIn(agent.api().services(), each));
            target.sides.forEach(each -> deregister(agent.api().services(), each.either()));
            if (isAwkwardService()) {
                Cancellation.never()
                        .waitUntil(
                                ServiceApi.REAPING, () -> target.sides.stream().allMatch(this::isOffAgent));
            }
        }
        for (CatalogComparison each : target.sides) {
            if (each.either().service() == null) {
                cluster.edits()
                        .deregisterCheck(
                                target.node, each.either().checks().get(0).id());
            } else {
                cluster.edits().deregisterService(target.node, each.id());
            }
            target.verify(
                    "that " + each.either().words() + " is gone",
                    () -> target.listed(each.id()).isEmpty() && isOffAgent(each));
        }
        if (isAgentlessEsm()) {
            cluster.edits().deregisterNode(target.node);
        }
        quarantineTokens.forEach(token -> cluster.acl().delete(token.accessor()));
        return (agent == null ? "The catalog no longer has " : "Neither the agent nor the catalog has ") + what + " on "
                + target.node + ".";
    }

    private boolean isOffAgent(CatalogComparison side) {
        return target.agent == null
                || target.agent.api().registrations().find(side.id()).isEmpty();
    }

    private boolean isAwkwardService() {
        return target.registration().service() != null && ServiceApi.isAwkward(target.id);
    }

    private boolean isAgentlessEsm() {
        return target.member == null
                && target.node.matches("([^/]+/)?" + Pattern.quote(target.id + ":node"))
                && target.registration().isEsm();
    }

    private void standIn(ServiceApi api, CatalogComparison ghost) {
        Service service = ghost.either().service();

        if (service != null) {
            List<String> checks = ghost.checks().map(HealthCheck::id).toList();
            api.registerStandIn(service, checks, GUARD + service.id(), target.token());
        } else {
            api.registerStandIn(ghost.either().checks().get(0), target.token());
        }
    }

    private void deregister(ServiceApi api, Registration ghost) {
        if (ghost.service() == null) {
            api.removeStandIn(ghost.checks().get(0), CARRIER, target.token());
        } else {
            api.removeStandIn(ghost.service(), GUARD + ghost.id(), target.token());
        }
    }
}
