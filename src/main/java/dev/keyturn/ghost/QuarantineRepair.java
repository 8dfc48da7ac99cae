package dev.keyturn.ghost;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentInfo;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.ServiceApi;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes a service critical in the catalog, so that it gets no traffic and no work, until it is released. */
final class QuarantineRepair extends RepairAction {
    static final String OWN_CHECK = "keyturn-quarantine:";
    /** This text ends the notes of a check that was made critical in the catalog, and keeps its earlier status. */
    static final Pattern BORROWED = Pattern.compile(" \\[quarantined by Keyturn, was (\\w+)]$");

    private static final String REASON = "Quarantined by Keyturn";

    private final List<CatalogComparison> open;
    private final List<CatalogComparison> onAgent;
    private final Optional<AclToken> ownToken;

    QuarantineRepair(ConsulCluster whole, Repair.Request request, Duration patience) {
        super(whole, request, patience);
        if (registration().service() == null || main().inCatalog() == null) {
            throw new KeyturnException(
                    ErrorCode.NOTHING_TO_QUARANTINE,
                    registration().words() + " gets no traffic from the catalog",
                    "remove it, or register it again");
        }
        if (main().onAgent() != null && ServiceApi.isAwkward(id)) {
            throw new KeyturnException(
                    ErrorCode.UNADDRESSABLE_ID,
                    "the agent could not be told to end a quarantine of " + id
                            + ", because that ID has \"//\", or a part that is \".\" or \"..\"",
                    "remove it, or register it again");
        }
        open = sides.stream()
                .filter(each -> each.inCatalog() != null && !holds(each.inCatalog()))
                .toList();
        requireOwnRights(open);
        if (isAgentMissing()) {
            open.stream()
                    .map(CatalogComparison::either)
                    .filter(each -> each.checks().stream().allMatch(HealthCheck::isMaintenance))
                    .findFirst()
                    .ifPresent(this::requireAddedCheckToLast);
        }
        onAgent = open.stream().filter(each -> each.onAgent() != null).toList();
        Set<String> names = rightsFor(onAgent).stream().map(Permission::segment).collect(toSet());
        ownToken = onAgent.isEmpty() || !mayWriteAcls()
                ? Optional.empty()
                : AclToken.forServices(quarantineDescription(id), names);
    }

    /** No agent is newer than its servers, so the one that answers stands for the one that does not. */
    private void requireAddedCheckToLast(Registration unchecked) {
        if (cluster.answeringAgent().map(AgentInfo::deregistersWithOwnToken).orElse(true)) {
            throw new KeyturnException(
                    ErrorCode.AGENT_UNREACHABLE,
                    unchecked.words() + " has no check to make critical, and " + node
                            + ", which cannot be reached, would remove an added one at its next sync",
                    "reach that agent ('keyturn cluster check' shows why it fails), or take the service out of the catalog with the action remove");
        }
    }

    static boolean holds(Registration listed) {
        return listed.checks().stream().anyMatch(QuarantineRepair::isMark);
    }

    static boolean isMark(HealthCheck check) {
        return check.notes().equals(REASON) || BORROWED.matcher(check.notes()).find();
    }

    /** Returns the status that a check in the catalog had before a quarantine borrowed it. */
    static String statusWithout(HealthCheck listed) {
        Matcher borrowed = BORROWED.matcher(listed.notes());
        return borrowed.find() ? borrowed.group(1) : listed.status();
    }

    @Override
    List<String> steps() {
        List<String> steps = new ArrayList<>();
        ownToken.ifPresent(
                token -> steps.add(
                        "Create a token that may write only this service, since the agent keeps on its disk the one that starts maintenance. Releasing or removing the service deletes it."));
        onAgent.forEach(each -> steps.add(
                inMaintenance(each)
                        ? "Add a critical check to " + each.either().words() + " on " + node
                                + ", which outlasts the maintenance that it is in."
                        : "Put " + each.either().words() + " into maintenance mode on " + node + "."));
        inCatalog()
                .forEach(each -> steps.add("Make a check of " + each.words() + " critical in the catalog"
                        + (onAgent.isEmpty() ? "." : " too, which holds even if the agent drops the service.")));
        steps.add(
                open.isEmpty()
                        ? "Nothing changes: it is quarantined already."
                        : "Wait until the catalog shows it as critical, so that it gets no traffic.");
        return steps;
    }

    @Override
    List<String> warnings() {
        if (member == null) {
            return List.of(
                    "This node has no agent. Whatever runs its checks, such as consul-esm, may end the quarantine, or deregister the service for being critical.");
        }
        if (isOutOfReach()) {
            return List.of(
                    "The agent cannot be reached. If the service's token still works, the agent ends the quarantine at its next sync.");
        }
        return onAgent.isEmpty() || ownToken.isPresent() || cluster.shields(member)
                ? List.of()
                : List.of("The agent keeps Keyturn's own token on its disk until the release.");
    }

    @Override
    String carryOut() {
        if (agent != null && !onAgent.isEmpty()) {
            Secret token = ownToken.map(this::issue).orElseGet(this::lentToken);
            for (CatalogComparison each : onAgent) {
                if (inMaintenance(each)) {
                    agent.api().services().registerCritical(OWN_CHECK + each.id(), each.id(), REASON, token);
                } else {
                    agent.api().services().startMaintenance(each.id(), REASON, token);
                }
                awaitHeld("the agent's critical check", each);
            }
        }
        inCatalog().forEach(this::borrowCheck);
        open.forEach(each -> awaitHeld(each.either().words() + " as critical", each));
        return "The catalog shows " + words() + " as critical.";
    }

    private void awaitHeld(String expected, CatalogComparison side) {
        verify(expected, () -> listed(side.id()).map(QuarantineRepair::holds).orElse(true));
    }

    private static boolean inMaintenance(CatalogComparison side) {
        return requireNonNull(side.onAgent()).checks().stream().anyMatch(HealthCheck::isMaintenance);
    }

    /** An agent that reaps a ghost removes the quarantine's check, whose token works, and leaves the rest as it was. */
    private List<Registration> inCatalog() {
        return open.stream()
                .filter(each -> !onAgent.contains(each)
                        || each.either().checks().stream().anyMatch(check -> !check.isMaintenance()))
                .map(CatalogComparison::either)
                .toList();
    }

    /** A check that the service already has stays as it is written, where an added one might be swept away by the agent. */
    private void borrowCheck(Registration listed) {
        Optional<HealthCheck> check =
                listed.checks().stream().filter(each -> !each.isMaintenance()).findFirst();
        String checkId = check.map(HealthCheck::id).orElse(OWN_CHECK + listed.id());
        String notes = check.map(HealthCheck::notes).orElse("") + " [quarantined by Keyturn, was "
                + check.map(HealthCheck::status).orElse("absent") + "]";
        cluster.edits().setCheck(node, listed.id(), checkId, "critical", notes);
    }

    private Secret issue(AclToken token) {
        TokenWithSecret whole = new TokenWithSecret(token, Secret.randomUuid());
        cluster.acl().create(whole);
        awaitAccepted(whole.secret());
        return whole.secret();
    }
}
