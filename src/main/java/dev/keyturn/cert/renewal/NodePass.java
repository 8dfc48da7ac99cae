package dev.keyturn.cert.renewal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.NodeProgress;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.nodes.NodeCertificates;
import dev.keyturn.net.FanOut;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Brings every node to a goal, one at a time, with the cluster healthy before and after each.
 *
 * @param earlier the goal is that of an earlier step, which is only checked again
 */
public record NodePass(CertRun run, CertGoal goal, boolean earlier) {
    /** Throws the reason to pause. */
    public void carryOut() {
        List<CertNode> sites = run.now().sites().stream()
                .filter(site -> !(earlier && site.byHand() && new ManualInstall(run, site, goal).isFurther()))
                .toList();
        for (CertNode site : sites) {
            run.cancellation.check();
            onNode(site, () -> bring(site));
        }
        List<CertNode> awaited = new ArrayList<>(sites.stream()
                .filter(site -> site.byHand() && run.now().node(site).unsettled())
                .toList());
        if (!run.cancellation.waitUntil(requireNonNullElse(run.patience(), Duration.ZERO), () -> {
            awaited.removeIf(site -> new ManualInstall(run, site, goal).tickOff());
            if (!awaited.isEmpty()) {
                run.doing("Waiting for you to install the files of " + CertNode.names(awaited) + ".");
            }
            return awaited.isEmpty();
        })) {
            throw new KeyturnException(
                    ErrorCode.AWAITING_NODES,
                    "the files of " + CertNode.names(awaited) + " are in "
                            + Path.of(requireNonNull(run.now().request().out()), goal.name())
                            + ", to be installed by hand",
                    "follow the instructions in each node's folder, then resume");
        }
    }

    /** Before the end, every node must still show the goal: one may have been changed back while the others had their turn. */
    public void lookAgain() {
        run.doing("Looking at every node once more.");
        FanOut.forEach(
                run.now().sites(),
                site -> onNode(site, () -> {
                    NodeCertificates view = run.look(site).requireAll(site);
                    if (!goal.unmetBy(site, view).isEmpty()
                            || !goal.isListedBy(site, view).orElse(true)
                            || !(site.byHand() || new CertInstallation(run, site, goal).hasItsFiles())) {
                        throw new KeyturnException(
                                ErrorCode.NOT_SERVED,
                                site.name() + " no longer has what it was given",
                                "find out what changed its files, such as a playbook; a resume gives them to it again");
                    }
                }));
    }

    private void bring(CertNode site) {
        NodeProgress before = run.now().node(site);
        boolean changed = false;
        // The cluster cannot be healthy until enough of its expired nodes have had their turn.
        Runnable gate = run.now().rescues(site) ? () -> {} : this::awaitHealth;
        if (site.byHand()) {
            new ManualInstall(run, site, goal).offer();
        } else {
            changed = new CertInstallation(run, site, goal).carryOut(gate);
        }
        if (earlier && !run.now().node(site).unsettled()) {
            // Its result is about the step at hand.
            boolean stands = !changed && before.isSettled();
            run.note(
                    site, node -> stands ? node.with(before.result(), before.detail()) : node.with(Result.PENDING, ""));
        }
        if (changed) {
            gate.run();
        }
    }

    /** Gives each node that an interrupted change has left without an answer its old files. */
    public static void rescue(CertRun run) {
        run.now().sites().forEach(site -> CertInstallation.rescue(run, site));
    }

    /** Throws unless every node answers on all its ports. */
    public static void requireAllUp(CertRun run, ClusterNodes.Census census) {
        FanOut.forEach(run.now().sites(), site -> {
            run.look(site).requireAll(site);
            if (site.ports().isEmpty() && census.down().containsKey(site.name())) {
                throw new KeyturnException(ErrorCode.NODE_DOWN, site.name() + " is down", CertNode.DOWN_HINT);
            }
        });
    }

    static String describe(Cert leaf) {
        return "a certificate from '" + Certificates.shortName(leaf.issuer()) + "' until "
                + PlainText.time(leaf.notAfter());
    }

    private void awaitHealth() {
        CertRotation rotation = run.now();
        Map<String, String> troubles = new TreeMap<>();
        if (!run.cancellation.waitUntil(run.fleet().waits.health(), () -> {
            troubles.clear();
            troubles.putAll(run.fleet().troubles());
            // What has been seen healthy is taken for granted no more.
            if (!troubles.keySet().containsAll(run.now().tolerated()) && !troubles.containsKey(ClusterNodes.WHOLE)) {
                run.note(edit -> edit.tolerated.retainAll(troubles.keySet()));
            }
            troubles.keySet().removeAll(run.now().tolerated());
            rotation.allSites().stream()
                    .filter(rotation.request()::leavesOut)
                    .forEach(site -> troubles.remove(site.name()));

            if (!troubles.isEmpty()) {
                run.doing("Waiting for the cluster to be healthy.");
            }
            return troubles.isEmpty();
        })) {
            throw new KeyturnException(
                    ErrorCode.CLUSTER_UNHEALTHY,
                    "the cluster is not healthy: " + inWords(troubles),
                    "fix that, then resume");
        }
    }

    private void onNode(CertNode site, Runnable work) {
        try {
            work.run();
        } catch (KeyturnException e) {
            if (!(e instanceof Cancellation.CancelledException) && e.code() != ErrorCode.CLUSTER_UNHEALTHY) {
                run.note(site, node -> node.with(Result.FAILED, e.getMessage()));
            }
            throw e;
        }
    }

    static String inWords(Map<String, String> troubles) {
        List<String> words = new ArrayList<>();
        troubles.forEach(
                (node, trouble) -> words.add(node.equals(ClusterNodes.WHOLE) ? trouble : node + ": " + trouble));
        return PlainText.few(words);
    }
}
