package dev.keyturn.ghost;

import dev.keyturn.base.Cancellation;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Registrations;
import dev.keyturn.consul.service.Service;
import dev.keyturn.consul.service.ServiceApi;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Takes a registration out of both agent and catalog. An agent deregisters with the token that registered, and retries
 * a dead one for ever, so a stand-in with Keyturn's token takes the ghost's place first.
 */
final class RemovalRepair implements RepairAction {
    static final String STALLS =
            "For an alias check of another node, the agent stalls for up to a minute, and takes no TTL report meanwhile.";

    private static final String CARRIER = "keyturn-removal";
    private static final String GUARD = "keyturn-removal:";

    private final RepairTarget patient;
    private final List<AclToken> quarantineTokens;

    RemovalRepair(RepairTarget patient) {
        this.patient = patient;
        patient.main();
        patient.requireOwnRights(patient.sides().stream());
        this.quarantineTokens = ReleaseRepair.tokensOf(patient);
    }

    @Override
    public List<String> steps() {
        String what = RepairTarget.words(patient.sides());
        List<String> steps = new ArrayList<>();
        if (patient.agent() != null) {
            steps.add("Register a " + (patient.main().either().service() == null ? "" : "critical ") + "stand-in for "
                    + what + " on " + patient.node() + ", so that the dead token is no longer in use there.");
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
        CatalogComparison main = patient.main();
        if (patient.agent() == null && patient.member() != null) {
            warnings.add("The agent " + (patient.isOutOfReach() ? "cannot be reached" : "is down")
                    + " and keeps its own copy. If that copy's token works, the agent registers it again.");
        } else if (patient.member() == null && main.either().isPassing() && !isAgentlessEsm()) {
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
        ConsulCluster cluster = patient.cluster();
        Agent agent = patient.agent();
        if (agent != null) {
            // All stand-ins first, since deregistering a service takes its sidecar along.
            patient.sides().forEach(each -> standIn(agent.api().services(), each));
            patient.sides().forEach(each -> deregister(agent.api().services(), each.either()));
            if (isAwkwardService()) {
                Cancellation.never().waitUntil(ServiceApi.REAPING, () -> {
                    Registrations left = agent.api().registrations();
                    return patient.sides().stream()
                            .allMatch(each -> left.find(each.id()).isEmpty());
                });
            }
        }
        for (CatalogComparison each : patient.sides()) {
            if (each.either().service() == null) {
                cluster.edits()
                        .deregisterCheck(
                                patient.node(), each.either().checks().get(0).id());
            } else {
                cluster.edits().deregisterService(patient.node(), each.id());
            }
            patient.verify(
                    "that " + each.either().words() + " is gone",
                    () -> patient.listed(each.id()).isEmpty()
                            && (agent == null
                                    || agent.api()
                                            .registrations()
                                            .find(each.id())
                                            .isEmpty()));
        }
        if (isAgentlessEsm()) {
            cluster.edits().deregisterNode(patient.node());
        }
        quarantineTokens.forEach(token -> cluster.acl().delete(token.accessor()));
        return (agent == null ? "The catalog no longer has " : "Neither the agent nor the catalog has ")
                + RepairTarget.words(patient.sides()) + " on " + patient.node() + ".";
    }

    private boolean isAwkwardService() {
        return patient.main().either().service() != null && ServiceApi.isAwkward(patient.id());
    }

    private boolean isAgentlessEsm() {
        return patient.member() == null
                && patient.node().matches("([^/]+/)?" + Pattern.quote(patient.id() + ":node"))
                && patient.main().either().isEsm();
    }

    private void standIn(ServiceApi api, CatalogComparison ghost) {
        Service service = ghost.either().service();
        List<HealthCheck> checks = Stream.of(ghost.onAgent(), ghost.inCatalog())
                .filter(Objects::nonNull)
                .flatMap(each -> each.checks().stream())
                .toList();
        if (service != null) {
            api.registerStandIn(
                    service, checks.stream().map(HealthCheck::id).toList(), GUARD + service.id(), patient.token());
        } else {
            api.registerStandIn(ghost.either().checks().get(0), patient.token());
        }
    }

    private void deregister(ServiceApi api, Registration ghost) {
        if (ghost.service() == null) {
            api.removeStandIn(ghost.checks().get(0), CARRIER, patient.token());
        } else {
            api.removeStandIn(ghost.service(), GUARD + ghost.id(), patient.token());
        }
    }
}
