package dev.keyturn.cert.renewal;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.journal.CertPlan;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cluster.route.StolenNodes;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.net.FanOut;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.store.Sections;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;

/** A plan in the making: what was asked for, the cluster's nodes, and what planning has turned up. It is safe for many threads. */
public final class PlanDraft {
    public final ClusterNodes fleet;
    public final ClusterNodes.Census census;
    public final CertRequest request;
    public final Sections preferences;
    public final Clock clock;
    private final Set<Blocker> blockers = Collections.synchronizedSet(new LinkedHashSet<>());
    private final Map<String, Set<String>> warnings = new LinkedHashMap<>();
    private final Set<NotChecked> unchecked = Collections.synchronizedSet(new LinkedHashSet<>());
    private final Map<String, Blocker> down = new ConcurrentHashMap<>();
    private final Set<String> tolerated = new HashSet<>();

    public PlanDraft(
            ClusterNodes fleet, ClusterNodes.Census census, CertRequest request, Sections preferences, Clock clock) {
        this.fleet = fleet;
        this.census = census;
        List<NodePattern> stolen = StolenNodes.of(preferences, fleet.saved.name()).nodes().stream()
                .filter(node -> !census.matching(node).isEmpty())
                .toList();
        this.request = request.leavingOut(stolen);
        stolen.forEach(node -> warn(node.text(), "The key of %s was stolen, so it is left out."));
        this.preferences = preferences;
        this.clock = clock;
    }

    public void block(ErrorCode code, String message, String remedy) {
        add(new Blocker(code, message, remedy));
    }

    public void add(Blocker blocker) {
        blockers.add(blocker);
    }

    /** The check of the cluster's health will not name that node again. */
    public void blockAsDown(CertNode site, String detail) {
        Blocker blocker = new Blocker(ErrorCode.NODE_DOWN, site.name() + " is down" + detail, CertNode.DOWN_HINT);
        down.put(site.name(), blocker);
        add(blocker);
    }

    public void warn(String warning) {
        warn("", warning);
    }

    /** Adds a warning that is said once, with the names of all its nodes for {@code %s}. */
    public synchronized void warn(String node, String warning) {
        warnings.computeIfAbsent(warning, text -> new TreeSet<>()).add(node);
    }

    public void skip(NotChecked what) {
        unchecked.add(what);
    }

    public boolean hasSkipped() {
        return !unchecked.isEmpty();
    }

    public List<Blocker> blockers() {
        return blockers.stream()
                .sorted(Comparator.comparing(Blocker::code).thenComparing(Blocker::message))
                .toList();
    }

    public Authorities authorities() {
        return preferences.get(Authorities.SECTION);
    }

    /** Returns the nodes that have not been left out. */
    public List<CertNode> sites() {
        return census.sites().stream().filter(site -> !request.leavesOut(site)).toList();
    }

    /** Looks at these nodes. One that cannot be looked at is left out, with its blocker. */
    public List<InspectedNode> inspect(List<CertNode> sites) {
        return new SharedKeys(this).mark(FanOut.present(sites, site -> new NodeInspection(this, site).run()));
    }

    /** Returns a draft for a look whose findings are no part of this plan. */
    PlanDraft aside() {
        return new PlanDraft(fleet, census, request, preferences, clock);
    }

    /** Returns the nodes in the order that brings a cluster back soonest: servers that nobody accepts any more come first. While a server has expired, a node that is down does not hold the others up. */
    public List<InspectedNode> inspectToRenew(List<CertNode> sites) {
        Predicate<InspectedNode> urgent = node -> node.site().server() && node.hasExpired(clock.instant());
        List<InspectedNode> found = inspect(sites);
        if (found.stream().anyMatch(urgent)) {
            down.forEach((name, blocker) -> {
                blockers.remove(blocker);
                skip(new NotChecked(name, blocker.message() + "; run this again once it is up"));
            });
        }
        return found.stream()
                .sorted(Comparator.comparing(urgent.negate()::test))
                .toList();
    }

    /** Blocks the plan if the census may have missed a node. */
    public void checkGaps() {
        for (NotChecked gap : census.gaps()) {
            block(
                    ErrorCode.NODE_DOWN,
                    "not every node can be seen; " + gap.source() + ": " + gap.message(),
                    "a node that is missed would be locked out, so fix that first");
        }
    }

    /** Blocks the plan if a node that is to be left out is unknown. */
    public void checkLeftOut() {
        for (NodePattern pattern : request.without()) {
            if (census.matching(pattern).isEmpty()) {
                block(ErrorCode.UNKNOWN_NODE, "no node matches '" + pattern + "'", "correct the nodes to leave out");
            }
        }
    }

    /** Blocks the plan if unfinished work on these nodes must end first. */
    public void checkConflicts(List<CertNode> sites) {
        blockers.addAll(new CertRotations(preferences).conflicts(fleet.saved.name(), request.kind(), sites));
    }

    /** Blocks the plan on what is unhealthy, unless an expired certificate on one of these nodes may be why. */
    public void checkHealth(List<InspectedNode> nodes) {
        Map<String, String> troubles = fleet.troubles();
        tolerated.addAll(troubles.keySet());
        troubles.keySet().removeAll(down.keySet());
        census.sites().stream().filter(request::leavesOut).map(CertNode::name).forEach(troubles::remove);
        if (troubles.isEmpty()) {
            return;
        }
        String words = NodePass.inWords(troubles);
        if (nodes.stream().anyMatch(node -> node.hasExpired(clock.instant()))
                || new OwnCertificate(preferences, fleet.saved.name(), clock.instant(), clock)
                        .step()
                        .isPresent()) {
            warn("The cluster is not healthy, as may be expected with an expired certificate: " + words + ".");
        } else {
            block(ErrorCode.CLUSTER_UNHEALTHY, "the cluster is not healthy: " + words, "fix that first");
        }
    }

    public synchronized CertPlan finish(
            List<CertNode> nodes, List<Plan.Step> steps, List<Cert> old, List<String> barred) {
        List<String> worded = new ArrayList<>();
        warnings.forEach((text, names) -> worded.add(
                names.contains("") ? text : text.replaceFirst("%s", Matcher.quoteReplacement(PlainText.few(names)))));
        return new CertPlan(
                fleet.saved.name(),
                request,
                nodes,
                steps,
                worded,
                blockers(),
                List.copyOf(unchecked),
                Set.copyOf(tolerated),
                old,
                barred,
                List.of());
    }

    /** Blocks the plan if it would carry the CA of a stolen key back to nodes that have dropped it. */
    public void checkThefts(List<Cert> old) {
        new CertRotations(preferences)
                .thefts(fleet.saved.name()).stream()
                        .filter(theft -> theft.finished()
                                && old.stream()
                                        .anyMatch(ca -> ca.hasTwinIn(theft.cas().old())))
                        .findFirst()
                        .ifPresent(theft -> block(
                                ErrorCode.NO_AUTHORITY,
                                "a node still has a certificate from the CA of the key that was stolen from "
                                        + theft.request().stolen(),
                                "leave that node out (--without NODES), and admit it again with a join token"));
    }
}
