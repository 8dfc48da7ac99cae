package dev.keyturn.ui.overview;

import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.session.Navigation;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Lists what makes a new cluster ready, each step with its button. */
final class SetupChecklist {
    private SetupChecklist() {}

    /** Returns nothing once every step is done. */
    static List<Concern> of(ViewContext desk, boolean mapped, Inventory inventory) {
        Session session = desk.session();
        Navigation go = desk.navigation();
        String cluster = session.cluster.get();
        Set<String> trusted = inventory.nodes().stream()
                .flatMap(node -> node.roots().stream())
                .collect(Collectors.toSet());
        List<Concern> steps = new ArrayList<>();
        steps.add(step("connect", true, go::editCluster));
        steps.add(step("reach", !session.hosts.get().of(cluster).isEmpty(), go::addHostAccess));
        if (session.chosenConsul().isPresent()) {
            steps.add(step("map", mapped, go::scanTokens));
        }
        steps.add(step(
                "ca",
                session.signers.get().stream()
                        .anyMatch(each -> cluster.equals(each.cluster())
                                || trusted.contains(each.certificate().sha256())),
                go::importAuthority));
        return steps.stream().allMatch(step -> step.action().isEmpty()) ? List.of() : steps;
    }

    private static Concern step(String key, boolean done, Runnable action) {
        return new Concern(
                done ? Tone.SUCCESS : Tone.NEUTRAL,
                Texts.get(done ? "setup.done" : "setup.open"),
                Texts.get("setup." + key),
                Texts.get("setup." + key + ".text"),
                done ? "" : Texts.get("setup." + key + ".action"),
                action);
    }
}
