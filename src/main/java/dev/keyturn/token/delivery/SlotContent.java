package dev.keyturn.token.delivery;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.token.inventory.TokenUses;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;

/** What one slot of an agent has now. The API shows the default slot, and the disk of an agent that persists its tokens shows any. */
record SlotContent(NodeTarget target, Agent agent, AgentSlot slot) {
    /** Returns empty if it cannot be read. An empty secret stands for no token or, in the default slot, for none that works. */
    Optional<Secret> read() {
        if (slot == AgentSlot.DEFAULT) {
            return Optional.of(agent.api().defaultSecret());
        }
        try {
            return agent.info().persistsTokens() && target.cluster().hosts().covers(agent.node())
                    ? Optional.of(TokenUses.inSlot(target.disk(), slot))
                    : Optional.empty();
        } catch (KeyturnException e) {
            Logger.getLogger(SlotContent.class.getName()).log(Level.INFO, "the slot was not read", e);
            return Optional.empty();
        }
    }

    /**
     * Returns whether setting the slot would change more than which of the two tokens it has. An empty default slot counts, since
     * anyone who reaches the agent would gain the token's rights, but not one whose token may be the outgoing one, revoked.
     */
    boolean isOther(Secret present, Secret outgoing, Secret incoming) {
        if (!present.isEmpty()) {
            return !present.equals(outgoing) && !present.equals(incoming);
        }
        return slot == AgentSlot.DEFAULT
                && (target.cluster().acl().exists(outgoing) || !agent.api().hasDeadDefaultToken());
    }

    Blocker blocker(Secret other) {
        Optional<AclToken> token = other.isEmpty()
                ? Optional.empty()
                : target.cluster().only(target.id().datacenter()).acl().resolve(other);
        return new Blocker(
                ErrorCode.SLOT_HOLDS_OTHER_TOKEN,
                "the " + slot.word() + " slot of " + agent.name() + " has "
                        + token.map(each -> "another token, " + each.accessor()).orElse("no working token"),
                "leave it out"
                        + (slot == AgentSlot.DEFAULT
                                ? "; anyone who reaches that agent's API gets the rights of its default token"
                                : ""));
    }
}
