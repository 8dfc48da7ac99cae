package dev.keyturn.ui.overview;

import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.ui.common.Concern;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.session.Navigation;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lists what makes a new cluster ready, each step with its button. */
final class SetupChecklist {
    private SetupChecklist() {}

    /** Returns nothing once every step is done. */
    static List<Concern> of(ViewContext desk, ReachTest reach, @Nullable TokenFacts tokens, Inventory inventory) {
        Session session = desk.session();
        Navigation go = desk.navigation();
        String cluster = session.cluster.get();
        Set<String> trusted = inventory.nodes().stream()
                .flatMap(node -> node.roots().stream())
                .collect(Collectors.toSet());
        List<Cert> saved = session.chosenCluster()
                .map(Cluster::caPem)
                .map(Certificates::split)
                .orElse(List.of());
        List<Concern> steps = new ArrayList<>();
        steps.add(step("connect", true, go::editCluster));
        steps.add(session.hosts.get().of(cluster).isEmpty() ? step("reach", false, go::addHostAccess) : reach.step());
        if (tokens != null) {
            steps.add(step("map", tokens.isMapped(), go::scanTokens));
        }
        steps.add(step(
                "ca",
                session.signers.get().stream()
                        .anyMatch(each -> cluster.equals(each.cluster())
                                || trusted.contains(each.certificate().sha256())
                                || each.certificate().hasTwinIn(saved)),
                go::importAuthority));
        return steps.stream().allMatch(step -> step.action().isEmpty()) ? List.of() : steps;
    }

    static Concern step(String key, boolean done, Runnable action) {
        return new Concern(
                done ? Tone.SUCCESS : Tone.NEUTRAL,
                Texts.get(done ? "setup.done" : "setup.open"),
                Texts.get("setup." + key),
                Texts.get("setup." + key + ".text"),
                done ? "" : Texts.get("setup." + key + ".action"),
                action);
    }
}
