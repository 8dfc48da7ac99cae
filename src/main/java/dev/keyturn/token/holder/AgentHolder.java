package dev.keyturn.token.holder;

import dev.keyturn.consul.config.AgentSlot;
import java.util.List;
import java.util.Set;
import javafx.stage.Stage;

/** One token slot of some agents, written {@code agent@NODES[:SLOT]}. */
public final class AgentHolder extends Holder {
    AgentHolder(Parts parts) {
        super(parts, Set.of());
    }

    static String checkedSlot(String typed) {
        return (typed.isEmpty() ? AgentSlot.AGENT : AgentSlot.named(typed)).word();
    }

    public AgentSlot slot() {
        return AgentSlot.named(argument());
    }

    @Override
    public Stage stage() {
        return Stage.NODES;
    }

    @Override
    public String step(List<String> nodes) {
        String proof = switch (slot()) {
            case AGENT ->
                "As proof, each must erase a keyturn-probe marker from its node metadata. Whatever the slot holds now is overwritten.";
            case DEFAULT -> "As proof, each must serve a request without a token as the new one.";
            case REPLICATION ->
                "As proof, a secondary datacenter must then copy an empty keyturn-probe policy from the primary.";
            default -> "Consul offers no proof for this slot.";
        };
        return "Set the " + slot().word() + " token of " + String.join(", ", nodes)
                + (nodes.size() > 1 ? ": one agent first, then the rest. " : ". ") + proof;
    }

    /** A registration that brings no token gets the agent's default one. */
    @Override
    public boolean mayFeedRegistrations(String node, Set<String> agentFiles) {
        return slot() == AgentSlot.DEFAULT;
    }
}
