package dev.keyturn.rotation;

import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.Agent;
import dev.keyturn.cluster.AgentDisk;
import dev.keyturn.cluster.AgentReload;
import dev.keyturn.cluster.Machine;
import dev.keyturn.consul.AgentConfig;
import dev.keyturn.consul.Definition;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.ghosts.Reregistration;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.procedure.Result;
import dev.keyturn.tokens.Holdings;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The services, sidecars and checks that one agent has registered with the token. */
record ServicesPlace(NodeTarget target) implements Place {
    private static final String RELOAD_PURPOSE = "what its configuration registers";

    @Override
    public void check(WholeToken outgoing, Secret incoming, Findings findings) {
        Holdings holdings;
        AgentDisk disk;
        try {
            disk = target.disk();
            holdings = Holdings.read(disk, outgoing.secret());
        } catch (KeyturnException e) {
            findings.blockOnHost(target.name(), e);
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
    public Outcome deliver(Run run, boolean touchedBefore) {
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
                    disk.data(),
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
            return Outcome.failed(e, Outcome.Effect.NOTHING_WRITTEN);
        }
        String reloaded = "";
        if (!configured.isEmpty()) {
            run.reload(new AgentReload(run.cluster(), agent, disk), RELOAD_PURPOSE);
            reloaded = "reloaded the agent for " + PlainText.few(configured) + ", from its configuration";
        }
        if (move.chosen().isEmpty()) {
            List<String> done =
                    Holdings.words(disk.data().registeredWith(run.incoming().secret()));
            return Outcome.of(
                    Result.DELIVERED,
                    !reloaded.isEmpty()
                            ? reloaded
                            : done.isEmpty()
                                    ? "nothing there is registered with "
                                            + run.now().outgoing().words()
                                    : run.now().incoming().words() + " has " + PlainText.few(done) + " already");
        }
        String moved = "moved " + PlainText.few(Holdings.words(move.chosen()));
        if (!move.run(run.pace().proof(), run.cancellation)) {
            throw new KeyturnException(
                    ErrorCode.UNPROVEN,
                    agent.name() + " took the registrations but did not sync them within "
                            + Durations.format(run.pace().proof()),
                    "check the agent's log");
        }
        if (!move.canProve()) {
            return Outcome.of(
                    Result.DELIVERED,
                    moved + "; unproven, because not all of them can be marked and seen in the catalog"
                            + (reloaded.isEmpty() ? "" : "; " + reloaded));
        }
        return reloaded.isEmpty()
                ? Outcome.of(
                        Result.PROVEN,
                        moved + "; the agent synced them with "
                                + run.now().incoming().words() + ", as markers in the catalog showed")
                : Outcome.of(Result.DELIVERED, moved + "; " + reloaded);
    }

    private Optional<Blocker> stalling(List<Definition> moved) {
        return moved.stream()
                .filter(Definition::aliasesAnotherNode)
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

    private void checkCommand(Agent agent, Findings findings) {
        try {
            target.cluster().hosts().reloadCommand(Machine.of(agent.node()));
        } catch (KeyturnException e) {
            findings.blockOnHost(target.name(), e);
        }
    }
}
