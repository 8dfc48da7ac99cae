package dev.keyturn.token.delivery;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRun;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** One token slot of one agent. */
final class AgentPlace implements Place {

    private final ConsulCluster cluster;
    private final NodeTarget target;
    private final Delivery delivery;
    private final AgentSlot slot;

    AgentPlace(NodeTarget target, Delivery delivery, AgentSlot slot) {
        this.cluster = target.cluster();
        this.target = target;
        this.delivery = delivery;
        this.slot = slot;
    }

    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        String name = target.name();
        List<Permission> lacking = cluster.lacking(List.of(nodeWrite()));
        if (!cluster.lackingAt(target.node(), List.of(Permission.write("agent", name)))
                .isEmpty()) {
            findings.blockOnRights(
                    cluster.shields(target.node()) ? "the token for client agents" : "Keyturn's token",
                    "agent:write on " + name);
            return;
        }
        if (slot == AgentSlot.AGENT) {
            if (target.working(outgoing, incoming)
                    .filter(token -> !mayWriteNode(cluster.acl(), token))
                    .isPresent()) {
                findings.block(
                        ErrorCode.AGENT_LACKS_RIGHTS,
                        "the token lacks node:write on " + name + ", so that agent could not sync with it",
                        "leave " + name
                                + " out, or give the token that right first; an agent's present token cannot be read, so it could not be put back");
            }
            if (!lacking.isEmpty()) {
                findings.warn("Delivery to " + name + " will be unproven: Keyturn's token lacks node:write on it.");
            }
        }
        try {
            checkAgent(target.agent(), outgoing, incoming, findings);
        } catch (KeyturnException e) {
            findings.blockOnAgent(name, e);
        }
    }

    private void checkAgent(Agent agent, TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        String name = agent.name();
        if (!agent.info().slots().contains(slot)) {
            findings.block(
                    ErrorCode.SLOT_UNSUPPORTED,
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
        SlotContent content = new SlotContent(target, agent, slot);
        Optional<Secret> present = content.read();
        present.filter(secret -> content.isOther(secret, outgoing.secret(), incoming))
                .ifPresent(other -> findings.add(content.blocker(other)));
        if (present.isEmpty()) {
            findings.unreadSlots.add(delivery.holder());
        }
        if (slot == AgentSlot.AGENT && agent.info().renewsWithBootToken()) {
            findings.renewingWithBootToken.add(name);
        }
    }

    private Blocker wouldForget(Agent agent) {
        String file = "--to file@" + agent.name() + ":PATH";
        return slot == AgentSlot.AGENT && agent.info().autoConfig()
                ? new Blocker(
                        ErrorCode.AGENT_WOULD_FORGET,
                        agent.name() + " would go back to the token from auto_config at its next restart",
                        "put its present token into a config file as acl.tokens.agent, and add that file: " + file)
                : new Blocker(
                        ErrorCode.AGENT_WOULD_FORGET,
                        agent.name() + " would forget the new token at its next reload",
                        "set acl.enable_token_persistence on it, or add its config file: " + file);
    }

    @Override
    public DeliveryOutcome deliver(RotationRun run, boolean touchedBefore) {
        Secret incoming = run.incoming().secret();
        Agent agent;
        Secret displaced;
        try {
            agent = target.agent();
            if (run.now().reverse() && delivery.displaced() != null) {
                return putBack(agent, run, delivery.displaced());
            }
            requireUsable(agent, incoming, run);
            displaced = journalOtherToken(agent, run).orElse(run.outgoing().secret());
        } catch (KeyturnException e) {
            return DeliveryOutcome.failed(e, DeliveryOutcome.Effect.NOTHING_WRITTEN);
        }
        DeliveryOutcome outcome;
        try {
            outcome = switch (slot) {
                case AGENT ->
                    cluster.lacking(List.of(nodeWrite())).isEmpty()
                            ? new SyncProof(run, agent).setAndProve(touchedBefore)
                            : setUnproven(agent, incoming, "unproven, because Keyturn's token lacks node:write on it");
                case DEFAULT -> proveByReading(agent, run);
                default -> setUnproven(agent, incoming, "Consul neither shows this slot nor proves its use");
            };
            warnOfWhatIsLeft(agent, run);
        } catch (Cancellation.CancelledException e) {
            throw e;
        } catch (KeyturnException e) {
            return takeBack(agent, run, displaced, e);
        }
        return slot == AgentSlot.AGENT ? new ProxyReload(cluster, agent).after(outcome, run) : outcome;
    }

    private void requireUsable(Agent agent, Secret incoming, RotationRun run) {
        if (slot != AgentSlot.REPLICATION || !run.now().terms().revoked()) {
            NodeTarget.awaitAccepted(agent, run);
        }

        if (slot == AgentSlot.AGENT && !mayWriteNode(cluster.acl(), incoming)) {
            throw new KeyturnException(
                    ErrorCode.AGENT_LACKS_RIGHTS,
                    run.now().incoming().words() + " lacks node:write on " + agent.name() + ", so it was not set",
                    "fix its policy");
        }
    }

    /** Returns the token that is about to be overwritten, if it is neither of the two. Throws unless that has been accepted. */
    private Optional<Secret> journalOtherToken(Agent agent, RotationRun run) {
        SlotContent content = new SlotContent(target, agent, slot);
        Optional<Secret> seen = content.read();
        Optional<Secret> other = seen.filter(present ->
                content.isOther(present, run.outgoing().secret(), run.incoming().secret()));
        if (other.isEmpty() && !run.now().hasOldToken() && !run.now().reverse()) {
            // With no old token to deliver, only this lets a rollback put the slot back.
            seen.filter(present -> !present.equals(run.incoming().secret()))
                    .ifPresent(present ->
                            run.commit(edit -> edit.delivery(delivery.begun().displacing(present))));
        }
        other.ifPresent(present -> {
            if (!run.now().terms().accepted().contains(ErrorCode.SLOT_HOLDS_OTHER_TOKEN)) {
                throw new KeyturnException(
                        ErrorCode.SLOT_HOLDS_OTHER_TOKEN,
                        content.blocker(present).message(),
                        "confirm this holder to leave it so");
            }
            if (!run.now().reverse()) {
                run.commit(edit -> edit.delivery(delivery.begun().displacing(present)));
            }
        });
        return other.or(() -> Optional.ofNullable(delivery.displaced()));
    }

    private DeliveryOutcome putBack(Agent agent, RotationRun run, Secret own) {
        if (holds(run.outgoing().secret()).orElse(true)) {
            agent.api().setToken(slot, own);
        }
        DeliveryOutcome outcome = DeliveryOutcome.of(
                Result.DELIVERED, "it has what it had before the rotation, which was not the old token");
        return slot == AgentSlot.AGENT ? new ProxyReload(cluster, agent).after(outcome, run) : outcome;
    }

    /** A plan blocks on both of these. What comes here has accepted that, or is a rollback or a revocation. */
    private void warnOfWhatIsLeft(Agent agent, RotationRun run) {
        Rotation rotation = run.now();
        Predicate<Holder.Kind> alsoThere = kind -> rotation.deliveries().stream()
                .anyMatch(each -> each.holder().kind() == kind && target.id().equals(each.node()));
        if (slot == AgentSlot.AGENT
                && agent.info().renewsWithBootToken()
                && !alsoThere.test(Holder.Kind.RUN)
                && !alsoThere.test(Holder.Kind.RESTART)) {
            run.warn(
                    rotation.reverse()
                            ? "If " + agent.name()
                                    + " was restarted since the rotation, restart it again: it renews its certificate with the token that it started with."
                            : restartWarning(agent));
        }
        if (rotation.terms().revoked() && !agent.info().keeps(slot) && !alsoThere.test(Holder.Kind.FILE)) {
            run.record(edit -> edit.unchecked.add(
                    new NotChecked(agent.name(), wouldForget(agent).message())));
        }
    }

    @Override
    public Optional<Boolean> holds(Secret secret) {
        return slot == AgentSlot.DEFAULT || cluster.hosts().covers(target.node())
                ? new SlotContent(target, target.agent(), slot).read().map(secret::equals)
                : Optional.empty();
    }

    @Override
    public Set<Secret> tokens() {
        return new SlotContent(target, target.agent(), slot).read().map(Set::of).orElse(Set.of());
    }

    private DeliveryOutcome proveByReading(Agent agent, RotationRun run) {
        agent.api().setToken(slot, run.incoming().secret());
        String accessor = run.incoming().accessor();
        if (!run.cancellation.waitUntil(
                run.pace().proof(),
                () -> agent.api()
                        .defaultToken()
                        .filter(token -> token.accessor().equals(accessor))
                        .isPresent())) {
            throw new KeyturnException(
                    ErrorCode.UNPROVEN, agent.name() + " took the token but does not use it", "check the agent's log");
        }
        return DeliveryOutcome.of(
                Result.PROVEN,
                "a request without a token was served as "
                        + run.now().incoming().words());
    }

    private DeliveryOutcome setUnproven(Agent agent, Secret incoming, String why) {
        agent.api().setToken(slot, incoming);
        return DeliveryOutcome.of(Result.DELIVERED, "set; " + why);
    }

    private DeliveryOutcome takeBack(Agent agent, RotationRun run, Secret previous, KeyturnException why) {
        try {
            if (run.now().terms().revoked()
                    || (run.now().hasOldToken()
                            ? cluster.acl().token(run.outgoing().accessor()).isEmpty()
                            : previous.isEmpty())) {
                return DeliveryOutcome.failed(why, DeliveryOutcome.Effect.WRITTEN);
            }
            agent.api().setToken(slot, previous);
            String message = why.getMessage() + "; " + agent.name() + " was given "
                    + (previous.equals(run.outgoing().secret())
                            ? run.now().outgoing().words()
                            : "its own token") + " again";
            return DeliveryOutcome.failed(
                    new KeyturnException(why.code(), message, why.hint()), DeliveryOutcome.Effect.TAKEN_BACK);
        } catch (KeyturnException e) {
            return DeliveryOutcome.failed(why, DeliveryOutcome.Effect.WRITTEN);
        }
    }

    /** Returns true also where Consul will not say; the sync then decides. */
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
