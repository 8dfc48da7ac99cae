package dev.keyturn.ghost;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Cancellation;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.ServiceApi;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Takes a registration out of both agent and catalog. An agent deregisters with the token that registered, and retries
 * a dead one for ever, so a stand-in with Keyturn's token takes the ghost's place first.
 */
final class RemovalRepair extends RepairAction {
    static final String STALLS =
            "For an alias check of another node, the agent stalls for up to a minute, and takes no TTL report meanwhile.";

    private final List<AclToken> quarantineTokens;
    private final String what;

    RemovalRepair(ConsulCluster whole, Repair.Request request, Duration patience) {
        super(whole, request, patience);
        main();
        this.what = sides.stream().map(each -> each.either().words()).collect(joining(" and "));
        requireOwnRights(sides);
        this.quarantineTokens = quarantineTokens();
    }

    @Override
    List<String> steps() {

        List<String> steps = new ArrayList<>();
        if (agent != null) {
            steps.add("Register a " + (registration().service() == null ? "" : "critical ") + "stand-in for " + what
                    + " on " + node + ", so that the dead token is no longer in use there.");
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
    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        CatalogComparison main = main();
        if (isAgentMissing()) {
            warnings.add("The agent " + (isOutOfReach() ? "cannot be reached" : "is down")
                    + " and keeps its own copy. If that copy's token works, the agent registers it again.");
        } else if (member == null && main.either().isPassing() && !isAgentlessEsm()) {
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
    String carryOut() {
        if (agent != null) {
            // All stand-ins first, since deregistering a service takes its sidecar along.
            for (CatalogComparison each : sides) {
                List<String> checks = each.checks().map(HealthCheck::id).toList();
                agent.api().services().registerStandIn(each.either(), checks, lentToken());
            }
            sides.forEach(each -> agent.api().services().removeStandIn(each.either(), lentToken()));
            if (isAwkwardService()) {
                Cancellation.never()
                        .waitUntil(ServiceApi.REAPING, () -> sides.stream().allMatch(this::isOffAgent));
            }
        }
        for (CatalogComparison each : sides) {
            if (each.either().service() == null) {
                cluster.edits()
                        .deregisterCheck(node, each.either().checks().get(0).id());
            } else {
                cluster.edits().deregisterService(node, each.id());
            }
            verify(
                    "that " + each.either().words() + " is gone",
                    () -> listed(each.id()).isEmpty() && isOffAgent(each));
        }
        if (isAgentlessEsm()) {
            cluster.edits().deregisterNode(node);
        }
        quarantineTokens.forEach(token -> cluster.acl().delete(token.accessor()));
        return (agent == null ? "The catalog no longer has " : "Neither the agent nor the catalog has ") + what + " on "
                + node + ".";
    }

    private boolean isOffAgent(CatalogComparison side) {
        return agent == null || agent.api().registrations().find(side.id()).isEmpty();
    }

    private boolean isAwkwardService() {
        return registration().service() != null && ServiceApi.isAwkward(id);
    }

    private boolean isAgentlessEsm() {
        return member == null
                && node.matches("([^/]+/)?" + Pattern.quote(id + ":node"))
                && registration().isEsm();
    }
}
