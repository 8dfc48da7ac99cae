package dev.keyturn.rotation;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.Agent;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.consul.AclApi;
import dev.keyturn.consul.AclToken;
import dev.keyturn.consul.AgentSlot;
import dev.keyturn.consul.CatalogApi;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.procedure.Result;
import dev.keyturn.tokens.Holder;
import java.util.List;
import java.util.Optional;

/** One token slot of one agent. */
final class AgentPlace implements Place {
    private static final int PROOF_TRIES = 4;

    private final ConsulCluster cluster;
    private final NodeTarget target;
    private final AgentSlot slot;

    AgentPlace(NodeTarget target, AgentSlot slot) {
        this.cluster = target.cluster();
        this.target = target;
        this.slot = slot;
    }

    @Override
    public void check(WholeToken outgoing, Secret incoming, Findings findings) {
        String name = target.name();
        List<Permission> lacking = cluster.lacking(List.of(nodeWrite()));
        if (!cluster.lackingAt(target.node(), List.of(Permission.write("agent", name)))
                .isEmpty()) {
            findings.block(
                    Blocker.Code.KEYTURN_LACKS_RIGHTS,
                    (cluster.shields(target.node()) ? "the token for client agents" : "Keyturn's token")
                            + " lacks agent:write on " + name,
                    "add that to its policy, or connect with another token");
            return;
        }
        if (slot == AgentSlot.AGENT) {
            if (!mayWriteNode(cluster.acl(), outgoing.secret())) {
                findings.block(
                        Blocker.Code.AGENT_LACKS_RIGHTS,
                        "the token lacks node:write on " + name + ", so that agent could not sync with it",
                        "leave " + name
                                + " out, or give the token that right first; an agent's present token cannot be read, so it could not be put back");
            }
            if (!lacking.isEmpty()) {
                findings.warn("Delivery to " + name + " will be unproven: Keyturn's token lacks node:write on it.");
            }
        }
        try {
            checkAgent(target.agent(), outgoing, findings);
        } catch (KeyturnException e) {
            findings.blockOnAgent(name, e);
        }
    }

    private void checkAgent(Agent agent, WholeToken outgoing, Findings findings) {
        String name = agent.name();
        if (!agent.info().slots().contains(slot)) {
            findings.block(
                    Blocker.Code.SLOT_UNSUPPORTED,
                    name + " runs Consul " + agent.info().version() + ", which has no " + slot.word() + " slot",
                    "leave it out");
        }
        if (agent.info().keeps(slot)) {
            findings.overriding.add(name);
        } else {
            findings.forgetful.put(Holder.agent(name, slot), wouldForget(agent));
        }
        if (slot == AgentSlot.AGENT) {
            new ProxyReload(cluster, agent).check(findings);
        }
        if (slot == AgentSlot.DEFAULT) {
            Optional<AclToken> present = agent.api().defaultToken();
            if (present.filter(token -> token.accessor().equals(outgoing.accessor()))
                    .isEmpty()) {
                findings.block(
                        Blocker.Code.SLOT_HOLDS_OTHER_TOKEN,
                        "the default slot of " + name + " has "
                                + present.map(token -> "another token, " + token.accessor())
                                        .orElse("no working token"),
                        "leave it out; anyone who reaches that agent's API gets the rights of its default token");
            }
        }
        if (slot == AgentSlot.AGENT && agent.info().renewsWithBootToken()) {
            findings.warn(restartWarning(agent));
        }
    }

    private Blocker wouldForget(Agent agent) {
        String file = "--to file@" + agent.name() + ":PATH";
        return slot == AgentSlot.AGENT && agent.info().autoConfig()
                ? new Blocker(
                        Blocker.Code.AGENT_WOULD_FORGET,
                        agent.name() + " would go back to the token from auto_config at its next restart",
                        "put its present token into a config file as acl.tokens.agent, and add that file: " + file)
                : new Blocker(
                        Blocker.Code.AGENT_WOULD_FORGET,
                        agent.name() + " would forget the new token at its next reload",
                        "set acl.enable_token_persistence on it, or add its config file: " + file);
    }

    @Override
    public Outcome deliver(Run run, boolean touchedBefore) {
        Secret incoming = run.incoming().secret();
        Agent agent;
        try {
            agent = target.agent();
            requireUsable(agent, incoming, run);
        } catch (KeyturnException e) {
            return Outcome.failed(e, Outcome.Effect.NOTHING_WRITTEN);
        }
        Outcome outcome;
        try {
            outcome = switch (slot) {
                case AGENT -> proveBySync(agent, run, touchedBefore);
                case DEFAULT -> proveByReading(agent, run);
                default -> setUnproven(agent, incoming, "Consul neither shows this slot nor proves its use");
            };
            if (slot == AgentSlot.AGENT && agent.info().renewsWithBootToken()) {
                run.warn(
                        run.now().reverse()
                                ? "If " + agent.name()
                                        + " was restarted since the rotation, restart it again: it renews its certificate with the token that it started with."
                                : restartWarning(agent));
            }
        } catch (Cancellation.CancelledException e) {
            throw e;
        } catch (KeyturnException e) {
            return takeBack(agent, run, e);
        }
        return slot == AgentSlot.AGENT ? new ProxyReload(cluster, agent).after(outcome, run) : outcome;
    }

    private void requireUsable(Agent agent, Secret incoming, Run run) {
        if (slot != AgentSlot.REPLICATION || !run.now().terms().revoked()) {
            NodeTarget.awaitAccepted(agent, run);
        }
        if (slot == AgentSlot.DEFAULT && !run.now().terms().accepted().contains(Blocker.Code.SLOT_HOLDS_OTHER_TOKEN)) {
            agent.api()
                    .defaultToken()
                    .filter(present -> !run.now().involves(present.accessor()))
                    .ifPresent(other -> {
                        throw new KeyturnException(
                                Blocker.Code.SLOT_HOLDS_OTHER_TOKEN.word(),
                                "the default slot of " + agent.name() + " has since been given another token, "
                                        + other.accessor(),
                                "confirm this holder to leave it so");
                    });
        }
        if (slot == AgentSlot.AGENT && !mayWriteNode(cluster.acl(), incoming)) {
            throw new KeyturnException(
                    "agent-lacks-rights",
                    run.now().incoming().words() + " lacks node:write on " + agent.name() + ", so it was not set",
                    "mend its policy");
        }
    }

    /**
     * A change of token makes the agent sync, which erases a marker from its catalog entry if the token may write
     * it. Any sync erases the marker, so it only counts if it was still there once the slot had been set.
     */
    private Outcome proveBySync(Agent agent, Run run, boolean touchedBefore) {
        CatalogApi catalog = cluster.catalog();
        String key = run.now().markerKey();
        Secret incoming = run.incoming().secret();
        if (!cluster.lacking(List.of(nodeWrite())).isEmpty()) {
            return setUnproven(agent, incoming, "unproven, because Keyturn's token lacks node:write on it");
        }
        for (int attempt = 0; attempt < PROOF_TRIES; attempt++) {
            cluster.edits().mark(agent.name(), key);
            if (touchedBefore || attempt > 0) {
                // Setting the value that the slot already has starts no sync.
                agent.api()
                        .setToken(
                                slot,
                                run.now().terms().revoked()
                                        ? Secret.of("")
                                        : run.outgoing().secret());
            }
            agent.api().setToken(slot, incoming);
            if (catalog.isMarked(agent.name(), key)) {
                if (run.cancellation.waitUntil(run.pace().proof(), () -> !catalog.isMarked(agent.name(), key))) {
                    return Outcome.of(
                            Result.PROVEN,
                            "it synced with " + run.now().incoming().words() + ", erasing a catalog marker");
                }
                throw new KeyturnException(
                        "unproven",
                        agent.name() + " did not sync within "
                                + Durations.format(run.pace().proof()) + " of getting the token",
                        "check the token's rights on the node, and the agent's log");
            }
        }
        return Outcome.of(Result.DELIVERED, "set, but unproven: the agent syncs too often to tell which token it used");
    }

    private Outcome proveByReading(Agent agent, Run run) {
        agent.api().setToken(slot, run.incoming().secret());
        String accessor = run.incoming().accessor();
        if (!run.cancellation.waitUntil(
                run.pace().proof(),
                () -> agent.api()
                        .defaultToken()
                        .filter(token -> token.accessor().equals(accessor))
                        .isPresent())) {
            throw new KeyturnException(
                    "unproven", agent.name() + " took the token but does not use it", "check the agent's log");
        }
        return Outcome.of(
                Result.PROVEN,
                "a request without a token was served as "
                        + run.now().incoming().words());
    }

    private Outcome setUnproven(Agent agent, Secret incoming, String why) {
        agent.api().setToken(slot, incoming);
        return Outcome.of(Result.DELIVERED, "set; " + why);
    }

    private Outcome takeBack(Agent agent, Run run, KeyturnException why) {
        try {
            if (run.now().terms().revoked()
                    || cluster.acl().token(run.outgoing().accessor()).isEmpty()) {
                return Outcome.failed(why, Outcome.Effect.WRITTEN);
            }
            agent.api().setToken(slot, run.outgoing().secret());
            String message = why.getMessage() + "; " + agent.name() + " was given "
                    + run.now().outgoing().words() + " again";
            return Outcome.failed(new KeyturnException(why.code(), message, why.hint()), Outcome.Effect.TAKEN_BACK);
        } catch (KeyturnException e) {
            return Outcome.failed(why, Outcome.Effect.WRITTEN);
        }
    }

    /** True also where Consul will not say; the sync then decides. */
    private boolean mayWriteNode(AclApi acl, Secret token) {
        return acl.allowed(token, List.of(nodeWrite()))
                .map(allowed -> !allowed.isEmpty())
                .orElse(true);
    }

    private Permission nodeWrite() {
        return Permission.write("node", target.name());
    }

    private static String restartWarning(Agent agent) {
        return "Restart " + agent.name()
                + " after the rotation, before its certificate runs out: auto_encrypt in Consul "
                + agent.info().version() + " renews with the token that the agent started with.";
    }
}
