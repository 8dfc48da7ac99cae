package dev.keyturn.token.search;

import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenUses;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Turns what an agent's disk shows of a token into holders. */
final class AgentSightings {
    private AgentSightings() {}

    /** {@code exposure} tells who else can read the file at a path. */
    static List<Sighting> of(Node node, HolderSurvey.Disk disk, TokenUses uses, UnaryOperator<String> exposure) {
        String name = node.name();
        List<Sighting> found = new ArrayList<>();
        uses.slots()
                .forEach((slot, where) -> found.add(new Sighting(
                        Holder.agent(name, slot),
                        node,
                        Sighting.Origin.AGENT,
                        "its " + slot.word() + " token, " + where)));
        if (!uses.registrations().isEmpty()) {
            found.add(new Sighting(
                    Holder.services(name),
                    node,
                    Sighting.Origin.AGENT,
                    "it registered " + PlainText.atMost(20, uses.registrations())));
        }
        for (String path : uses.files()) {
            Sighting.Origin origin =
                    disk.configuration().own().containsKey(path) ? Sighting.Origin.AGENT : Sighting.Origin.ELSEWHERE;
            found.add(new Sighting(
                    Holder.on(name, Holder.Kind.FILE, path),
                    node,
                    origin,
                    HolderSurvey.IN_FILE,
                    "",
                    exposure.apply(path)));
        }
        if (uses.onCommandLine()) {
            found.add(new Sighting(
                    Holder.commandLineOf(name),
                    node,
                    Sighting.Origin.AGENT,
                    "the agent was started with the secret in an argument",
                    "",
                    "every user of that machine can see the arguments"));
        }
        return found;
    }

    static Sighting defaultSlot(Node node) {
        return new Sighting(
                Holder.agent(node.name(), AgentSlot.DEFAULT),
                node,
                Sighting.Origin.AGENT,
                "the agent uses it for requests that bring no token");
    }

    /** Stands for a consul-esm that has registered with the token, and whose unit was not seen. */
    static Sighting esm(Node node) {
        return new Sighting(
                Holder.restartOfEsm(node.name()),
                node,
                Sighting.Origin.READER,
                "consul-esm on " + node.name() + " has this token, and reads it only at its start");
    }
}
