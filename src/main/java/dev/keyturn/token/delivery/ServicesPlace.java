package dev.keyturn.token.delivery;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.disk.AgentReload;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.ghost.Reregistration;
import dev.keyturn.token.inventory.TokenUses;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.RotationRun;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The services, sidecars and checks that one agent has registered with the token. */
record ServicesPlace(NodeTarget target) implements Place {
    private static final String RELOAD_PURPOSE = "what its configuration registers";

    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        TokenUses holdings;
        AgentDisk disk;
        try {
            disk = target.disk();
            holdings = TokenUses.read(disk, outgoing.secret());
        } catch (KeyturnException e) {
            findings.blockOnHost(target.name(), e);
            return;
        }
        if (outgoing.secret().isEmpty()) {
            findings.block(
                    ErrorCode.HOLDER_LACKS_SECRET,
                    "nothing on " + target.name() + " is registered with a token that works no longer",
                    "name the token that its services have now (--replacing TOKEN)");
            return;
        }
        findings.moved.put(target.name(), holdings);
        stalling(holdings.stored()).ifPresent(findings::add);
        List<Permission> rights = holdings.stored().stream()
                .flatMap(each -> each.rights(target.name()).stream())
                .distinct()
                .toList();
        Set<Permission> allowed = target.working(outgoing, incoming)
                .map(token -> target.cluster().acl().allowedOrAll(token, rights))
                .orElseGet(() -> Set.copyOf(rights));
        rights.stream()
                .filter(right -> !allowed.contains(right))
                .forEach(right -> findings.block(
                        ErrorCode.TOKEN_LACKS_RIGHTS,
                        "the token has lost " + right + ", which it registered on " + target.name()
                                + ", so that is a ghost already",
                        "give the token that right, or repair it first (keyturn ghosts scan)"));
        try {
            Agent agent = target.agent();
            if (!holdings.configured().isEmpty()) {
                new AgentReload(target.cluster(), agent, disk)
                        .blockers(RELOAD_PURPOSE)
                        .forEach(findings::add);
                checkCommand(agent, findings);
            }
        } catch (KeyturnException e) {
            findings.blockOnAgent(target.name(), e);
        }
    }

    @Override
    public DeliveryOutcome deliver(RotationRun run, boolean touchedBefore) {
        Agent agent;
        AgentDisk disk;
        Reregistration move;
        List<String> configured;
        try {
            agent = target.agent();
            NodeTarget.awaitAccepted(agent, run);
            disk = target.disk();
            configured = configuredWith(disk, run.incoming().secret());
            move = new Reregistration(
                    run.cluster(),
                    agent,
                    disk,
                    // What an earlier try has moved is not proven yet.
                    each -> each.token().equals(run.outgoing().secret())
                            || (touchedBefore
                                    && !each.aliasesAnotherNode()
                                    && each.token().equals(run.incoming().secret())),
                    run.incoming().secret());
            move.requireRights(run.now().incoming().words());
            // What a revoked token registered is frozen already, which is worse.
            if (!run.now().terms().revoked()) {
                Blocker.requireAccepted(
                        stalling(move.chosen()).stream().toList(),
                        run.now().terms().accepted());
            }
        } catch (KeyturnException e) {
            return DeliveryOutcome.failed(e, DeliveryOutcome.Effect.NOTHING_WRITTEN);
        }
        String reloaded = "";
        if (!configured.isEmpty()) {
            run.reload(new AgentReload(run.cluster(), agent, disk), RELOAD_PURPOSE);
            reloaded = "reloaded the agent for " + PlainText.few(configured) + ", from its configuration";
        }
        Reregistration.Outcome outcome = move.run(run.pace().proof(), run.cancellation);
        if (outcome.moved().isEmpty()) {
            List<String> done =
                    TokenUses.words(disk.data().registeredWith(run.incoming().secret()));
            return DeliveryOutcome.of(
                    Result.DELIVERED,
                    !reloaded.isEmpty()
                            ? reloaded
                            : done.isEmpty()
                                    ? "nothing there is registered with "
                                            + run.now().outgoing().words()
                                    : run.now().incoming().words() + " has " + PlainText.few(done) + " already");
        }
        String moved = "moved " + PlainText.few(TokenUses.words(outcome.moved()));
        if (!outcome.followed()) {
            throw new KeyturnException(
                    ErrorCode.UNPROVEN,
                    agent.name() + " took the registrations but did not sync them within "
                            + Durations.format(run.pace().proof()),
                    "check the agent's log");
        }
        if (!move.canProve()) {
            return DeliveryOutcome.of(
                    Result.DELIVERED,
                    moved + "; unproven, because not all of them can be marked and seen in the catalog"
                            + (reloaded.isEmpty() ? "" : "; " + reloaded));
        }
        return reloaded.isEmpty()
                ? DeliveryOutcome.of(
                        Result.PROVEN,
                        moved + "; the agent synced them with "
                                + run.now().incoming().words() + ", as markers in the catalog showed")
                : DeliveryOutcome.of(Result.DELIVERED, moved + "; " + reloaded);
    }

    @Override
    public Set<Secret> tokens() {
        return target.disk().data().definitions().stream()
                .map(StoredRegistration::token)
                .collect(toSet());
    }

    private Optional<Blocker> stalling(List<StoredRegistration> moved) {
        return moved.stream()
                .filter(StoredRegistration::aliasesAnotherNode)
                .findFirst()
                .map(check -> AgentReload.stalling(target.name(), "takes " + check.words() + " again"));
    }

    private static List<String> configuredWith(AgentDisk disk, Secret token) {
        return disk.configuration().own().values().stream()
                .flatMap(file -> file.registeredWith(token).stream())
                .map(AgentConfig.Configured::words)
                .distinct()
                .toList();
    }

    private void checkCommand(Agent agent, PlanFindings findings) {
        try {
            target.cluster().hosts().reloadCommand(NodeAddress.of(agent.node()));
        } catch (KeyturnException e) {
            findings.blockOnHost(target.name(), e);
        }
    }
}
