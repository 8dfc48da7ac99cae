package dev.keyturn.cert.renewal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.nodes.NodeCertificates;
import dev.keyturn.cert.nodes.PlanReview;
import dev.keyturn.net.FanOut;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
                run.doing("Waiting for you to install the files of " + names(awaited) + ".");
            }
            return awaited.isEmpty();
        })) {
            throw new KeyturnException(
                    ErrorCode.AWAITING_NODES,
                    "the files of " + names(awaited) + " are in "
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
                    NodeCertificates view = NodeCertificates.of(
                                    site.ports(), run.fleet().hosts(), run.waits.prober())
                            .requireAll(site);
                    if (!goal.isServedBy(site, view)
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
        if (site.byHand()) {
            new ManualInstall(run, site, goal).offer();
        } else {
            changed = new CertInstallation(run, site, goal).carryOut(this::awaitHealth);
        }
        if (earlier && !run.now().node(site).unsettled()) {
            // Its result is about the step at hand.
            boolean stands = !changed && before.isSettled();
            run.note(edit -> edit.node(
                    site,
                    node -> stands ? node.with(before.result(), before.detail()) : node.with(Result.PENDING, "")));
        }
        if (changed) {
            awaitHealth();
        }
    }

    /** Gives each node that an interrupted change has left without an answer its old files. */
    public static void rescue(CertRun run) {
        run.now().sites().forEach(site -> CertInstallation.rescue(run, site));
    }

    /** Throws unless every node answers on all its ports. */
    public static void requireAllUp(CertRun run, ClusterNodes.Census census) {
        FanOut.forEach(run.now().sites(), site -> {
            NodeCertificates.of(site.ports(), run.fleet().hosts(), run.waits.prober())
                    .requireAll(site);
            if (site.ports().isEmpty() && census.down().containsKey(site.name())) {
                throw new KeyturnException(ErrorCode.NODE_DOWN, site.name() + " is down", CertNode.DOWN_HINT);
            }
        });
    }

    /** Blocks a plan on what is unhealthy, unless an expired certificate may be why. Returns all of it, by node. */
    public static Set<String> checkHealth(
            ClusterNodes fleet, CertRequest request, ClusterNodes.Census census, boolean expiry, PlanReview review) {
        Map<String, String> troubles = fleet.troubles();
        Set<String> leftOut = census.sites().stream()
                .filter(request::leavesOut)
                .map(CertNode::name)
                .collect(toSet());
        List<String> words = troubles.entrySet().stream()
                .filter(each -> !leftOut.contains(each.getKey())
                        && review.blockers().stream()
                                .noneMatch(blocker -> blocker.code() == ErrorCode.NODE_DOWN
                                        && blocker.message().startsWith(each.getKey() + " ")))
                .map(NodePass::inWords)
                .toList();
        if (!words.isEmpty() && expiry) {
            review.warn("The cluster is not healthy, as may be expected with an expired certificate: "
                    + PlainText.few(words) + ".");
        } else if (!words.isEmpty()) {
            review.block(
                    ErrorCode.CLUSTER_UNHEALTHY,
                    "the cluster is not healthy: " + PlainText.few(words),
                    "mend that first");
        }
        return Set.copyOf(troubles.keySet());
    }

    static String describe(Cert leaf) {
        return "a certificate from '" + Certificates.shortName(leaf.issuer()) + "' until "
                + PlainText.time(leaf.notAfter());
    }

    private void awaitHealth() {
        CertRotation rotation = run.now();
        Map<String, String> troubles = new TreeMap<>();
        if (!run.cancellation.waitUntil(run.waits.health(), () -> {
            troubles.clear();
            troubles.putAll(run.fleet().troubles());
            // What has been seen healthy is taken for granted no more.
            if (!troubles.keySet().containsAll(run.now().tolerated()) && !troubles.containsKey(ClusterNodes.WHOLE)) {
                run.note(edit -> edit.tolerated.retainAll(troubles.keySet()));
            }
            troubles.keySet().removeAll(run.now().tolerated());
            rotation.nodes().stream()
                    .map(NodeProgress::site)
                    .filter(rotation.request()::leavesOut)
                    .forEach(site -> troubles.remove(site.name()));

            if (!troubles.isEmpty()) {
                run.doing("Waiting for the cluster to be healthy.");
            }
            return troubles.isEmpty();
        })) {
            throw new KeyturnException(
                    ErrorCode.CLUSTER_UNHEALTHY,
                    "the cluster is not healthy: "
                            + PlainText.few(troubles.entrySet().stream()
                                    .map(NodePass::inWords)
                                    .toList()),
                    "mend that, then resume");
        }
    }

    private void onNode(CertNode site, Runnable work) {
        try {
            work.run();
        } catch (KeyturnException e) {
            if (!(e instanceof Cancellation.CancelledException) && e.code() != ErrorCode.CLUSTER_UNHEALTHY) {
                run.note(edit -> edit.node(site, node -> node.with(Result.FAILED, e.getMessage())));
            }
            throw e;
        }
    }

    private static String names(List<CertNode> sites) {
        return PlainText.few(sites.stream().map(CertNode::name).toList());
    }

    private static String inWords(Map.Entry<String, String> trouble) {
        return (trouble.getKey().equals(ClusterNodes.WHOLE) ? "" : trouble.getKey() + ": ") + trouble.getValue();
    }
}
