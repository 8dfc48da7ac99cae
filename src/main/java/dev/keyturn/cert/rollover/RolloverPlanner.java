package dev.keyturn.cert.rollover;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.CertTimeouts;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.nodes.PlanReview;
import dev.keyturn.cert.renewal.CertGoal;
import dev.keyturn.cert.renewal.CertPlan;
import dev.keyturn.cert.renewal.CertRequest;
import dev.keyturn.cert.renewal.CertRotations;
import dev.keyturn.cert.renewal.InspectedNode;
import dev.keyturn.cert.renewal.NodeInspection;
import dev.keyturn.cert.renewal.NodePass;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.cockroach.CertFile;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.Plan;
import dev.keyturn.store.Sections;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans the rollover of a file CA. It changes nothing. */
public record RolloverPlanner(
        ClusterNodes fleet, CertRequest request, Sections preferences, CertTimeouts waits, Clock clock) {
    public CertPlan plan() {
        PlanReview review = new PlanReview();
        ClusterNodes.Census census = fleet.census(List.of());
        fleet.blindSpot().ifPresent(review::add);
        census.gaps().forEach(gap -> review.add(gap(gap)));
        // A node that is ready alone has the quorum to itself, and so no peer that is down.
        census.cautions().forEach(caution -> {
            if (census.sites().size() > 1) {
                review.skip(new NotChecked("nodes", caution));
            } else {
                review.warn(caution);
            }
        });
        warnOfLeftOut(census, review);
        checkQuorum(census, request, review);
        request.caution().ifPresent(review::warn);
        List<InspectedNode> found = NodeInspection.of(
                census.sites().stream().filter(site -> !request.leavesOut(site)).toList(),
                fleet,
                census,
                request,
                waits,
                review);
        List<Cert> old = oldOf(found);
        Optional<Authority> next = Optional.ofNullable(request.authority())
                .map(typed -> authorities().choose(typed, null));
        if (next.isEmpty()) {
            Authority.requireName(Rollover.nameFor(fleet.name(), request));
        }
        next.ifPresent(authority -> checkChosen(authority, old, found, review));
        if (old.isEmpty() && review.blockers().isEmpty()) {
            review.block(
                    ErrorCode.NO_FILE_CERTIFICATE,
                    "no node has a certificate from a CA that Keyturn can see",
                    "give Keyturn host access, or the nodes' CA file");
        }
        List<InspectedNode> nodes = old.isEmpty()
                ? List.of()
                : found.stream()
                        .map(node -> choose(node, old, List.of(), review))
                        .toList();
        boolean bridged = CrossSignedCa.isPossible(authorities(), old, next.orElse(null), clock.instant());
        if (!bridged && !old.isEmpty()) {
            review.warn(
                    "The old CA cannot cross-sign the new one, so the rollover also pauses before step 3, until outside clients trust both.");
        }
        if (!old.isEmpty() && OwnTls.anchorsIn(fleet.savedRoots(), old).isEmpty()) {
            review.warn("Keyturn verifies this cluster by another CA, which stays as it is.");
        }
        checkLifetime(
                next.map(each -> Duration.between(clock.instant(), each.end()))
                        .orElse(requireNonNullElse(request.authorityLifetime(), Authority.LIFETIME)),
                review);
        List<String> barred = AbsentJoiners.sort(
                preferences,
                fleet.name(),
                found,
                census.cautions().isEmpty() && review.unchecked().isEmpty(),
                clock.instant(),
                review);
        new CertRotations(preferences)
                .conflicts(fleet.name(), request.kind(), List.of())
                .forEach(review::add);
        Set<String> tolerated = NodePass.checkHealth(
                fleet, request, census, found.stream().anyMatch(node -> node.hasExpired(clock.instant())), review);
        return new CertPlan(
                fleet.name(),
                request,
                nodes,
                nodes.isEmpty() ? List.of() : steps(nodes, old, next, bridged, barred),
                review.warnings(),
                review.blockers(),
                review.unchecked(),
                tolerated,
                old,
                barred);
    }

    static void checkQuorum(ClusterNodes.Census census, CertRequest request, PlanReview review) {
        for (List<CertNode> servers : census.sites().stream()
                .filter(CertNode::server)
                .collect(Collectors.groupingBy(site -> site.machine().id().datacenter()))
                .values()) {
            List<String> lost = servers.stream()
                    .filter(request::leavesOut)
                    .map(CertNode::name)
                    .toList();
            if (2 * lost.size() >= servers.size()) {
                review.block(
                        ErrorCode.CLUSTER_UNHEALTHY,
                        "with " + PlainText.few(lost) + " locked out, the other servers would have no quorum",
                        "leave fewer out, or first remove from the cluster those that are gone");
            }
        }
    }

    static Blocker gap(NotChecked gap) {
        return new Blocker(
                ErrorCode.NODE_DOWN,
                "not every node can be seen; " + gap.source() + ": " + gap.message(),
                "a node that is missed would be locked out, so mend that first");
    }

    /** The node with the files that have to do with these CAs. */
    InspectedNode choose(InspectedNode found, List<Cert> old, List<Cert> fresh, PlanReview review) {
        CertNode site = found.site();
        List<Cert> known = Stream.concat(old.stream(), fresh.stream()).toList();
        InspectedNode node = found.withNamesakesOf(known, fleet::isListedInstead)
                .choose(
                        leaf -> PathBuilder.leadsTo(withIntermediates(found.chain(leaf)), known),
                        path -> !found.bundles().containsKey(path)
                                || found.bundles().get(path).stream()
                                        .anyMatch(ca -> known.stream().anyMatch(ca::isTwinOf)),
                        review);
        if (!site.byHand() && node.site().caFiles().isEmpty()) {
            review.block(
                    ErrorCode.FILE_UNUSABLE,
                    "no CA file of " + site.name() + " has the cluster's CA",
                    "give it one, or leave that node out (--without NODES)");
        }
        if (found.hiddenFiles()) {
            review.block(
                    ErrorCode.NO_HOST_ACCESS,
                    site.name() + " dials with a certificate that no port shows",
                    "give Keyturn host access to it ('keyturn host add')");
        }
        if (site.byHand()) {
            review.warn(
                    site.name(),
                    "Keyturn has no host access to %s. Each step exports their files, with keys that are made here and will travel.");
        }
        if (node.site().caFiles().stream().anyMatch(path -> path.endsWith(CertFile.TENANT_CA.fileName()))) {
            review.warn(
                    site.name(),
                    site.byHand()
                            ? "If ca-client-tenant.crt on %s has the old CA, change it at each step as you change ca.crt. Keyturn does not reissue tenants' certificates."
                            : "The old CA is in ca-client-tenant.crt on %s too, and step 5 removes it there. Keyturn does not reissue tenants' certificates, so give their SQL servers new ones at step 4.");
        }
        if (site.automatic()) {
            review.warn(
                    site.name(),
                    "Consul gives %s the servers' CAs too, so the old one is trusted there until the next automatic renewal or restart.");
        }
        if (node.site().listsOthers() || found.view().lists(known).isEmpty()) {
            Optional<CertNode.Leaf> witness = node.site().witness();
            if (witness.isEmpty()) {
                review.warn(
                        site.name(),
                        "No handshake can show which CAs %s has loaded. A reload without an error counts as delivered.");
            } else if (CertGoal.sameSigner(authorities(), found.chain(witness.get()), known, clock.instant())
                    .isEmpty()) {
                review.block(
                        ErrorCode.TRUST_UNPROVABLE,
                        "no port of " + site.name()
                                + " lists its CAs, and the proof would take a fresh certificate from the old CA",
                        "import the old CA with its key or a sign command ('keyturn ca import')");
            }
        }
        return node;
    }

    /** Those in the nodes' files that their own certificates lead to. Keyturn's copy stands in where no file can be read. */
    private List<Cert> oldOf(List<InspectedNode> nodes) {
        List<Cert> inFiles = nodes.stream()
                .flatMap(node -> node.bundles().values().stream())
                .flatMap(List::stream)
                .distinct()
                .toList();
        List<List<Cert>> chains = nodes.stream()
                .flatMap(node -> node.site().leaves().stream()
                        .filter(leaf -> leaf.role() == CertNode.Role.NODE)
                        .map(node::chain))
                .distinct()
                .map(chain -> Stream.concat(withIntermediates(chain).stream(), inFiles.stream())
                        .toList())
                .toList();
        return (inFiles.isEmpty() ? fleet.savedRoots() : inFiles)
                .stream()
                        .filter(ca -> ca.isAuthority()
                                && chains.stream().anyMatch(chain -> PathBuilder.leadsTo(chain, List.of(ca))))
                        .toList();
    }

    private List<Cert> withIntermediates(List<Cert> chain) {
        return Stream.concat(chain.stream(), authorities().all().stream().flatMap(each -> each.chain().stream()))
                .toList();
    }

    private void checkChosen(Authority next, List<Cert> old, List<InspectedNode> nodes, PlanReview review) {
        String name = "'" + next.certificate().name() + "'";
        if (!next.end().isAfter(clock.instant())) {
            review.block(ErrorCode.NO_AUTHORITY, name + " has expired", "choose another, or have a new one made");
        } else if (PathBuilder.leadsTo(next.chain(), old)) {
            review.block(
                    ErrorCode.NO_AUTHORITY,
                    name + " is the CA that is to be removed, or lies below it",
                    "choose another, or renew the nodes ('keyturn cert renew')");
        } else if (Stream.concat(
                        old.stream(),
                        nodes.stream()
                                .flatMap(node -> node.bundles().values().stream())
                                .flatMap(List::stream))
                .anyMatch(ca -> ca.subject().equals(next.top().subject()) && !ca.equals(next.top()))) {
            review.block(
                    ErrorCode.NO_AUTHORITY,
                    name
                            + " has the subject of a CA that the nodes trust, so neither a handshake nor OpenSSL could tell them apart",
                    "choose another, or have a new one made");
        }
        nodes.stream()
                .flatMap(node -> node.site().leaves().stream()
                        .filter(leaf -> PathBuilder.leadsTo(withIntermediates(node.chain(leaf)), old)))
                .map(CertNode.Leaf::planned)
                .distinct()
                .flatMap(profile -> next.objectionTo(profile).stream())
                .findFirst()
                .ifPresent(why -> review.block(ErrorCode.NO_AUTHORITY, why, Authority.UNFIT_HINT));
        if (next.keyPem() == null) {
            review.warn("The sign command of " + name + " decides how long the new certificates last.");
        }
    }

    private static void checkLifetime(Duration left, PlanReview review) {
        if (!left.isNegative() && left.toDays() < 1) {
            review.block(
                    ErrorCode.NO_AUTHORITY,
                    "the new CA would end within a day, and every node's certificate with it",
                    "give it a longer lifetime");
        } else if (!left.isNegative() && left.toDays() < 90) {
            review.warn("The new CA ends in " + PlainText.count(left.toDays(), "day")
                    + ", and every node's certificate with it.");
        }
    }

    private void warnOfLeftOut(ClusterNodes.Census census, PlanReview review) {
        for (NodePattern pattern : request.without()) {
            List<CertNode> sites = census.sites().stream()
                    .filter(site -> pattern.matches(site.machine().id()))
                    .toList();
            if (sites.isEmpty()) {
                review.block(
                        ErrorCode.UNKNOWN_NODE, "no node matches '" + pattern + "'", "correct the nodes to leave out");
            }
            sites.forEach(site -> review.warn(site.name(), "Without new files, %s will be locked out of the cluster."));
        }
    }

    private List<Plan.Step> steps(
            List<InspectedNode> nodes, List<Cert> old, Optional<Authority> next, boolean bridged, List<String> barred) {
        List<CertNode> sites = nodes.stream().map(InspectedNode::site).toList();
        String names =
                PlainText.few(old.stream().map(ca -> "'" + ca.name() + "'").toList());
        List<Plan.Step> steps = new ArrayList<>();
        BiConsumer<Integer, String> step = (number, text) -> steps.add(new Plan.Step("step " + number, text));
        step.accept(
                1,
                next.map(authority -> "Take '" + authority.certificate().name() + "' as the new CA")
                                .orElse("Create the CA '" + Rollover.nameFor(fleet.name(), request) + "', for "
                                        + Durations.format(
                                                requireNonNullElse(request.authorityLifetime(), Authority.LIFETIME)))
                        + (bridged ? ", and have the old one cross-sign it" : "") + ". Keyturn trusts both.");
        if (!barred.isEmpty()) {
            step.accept(
                    1,
                    "Revoke the join tokens " + PlainText.few(barred)
                            + ", whose keys are on no node and could otherwise renew under the new CA.");
        }
        step.accept(2, "Add it to every node's CA file, and reload one node at a time.");
        files(sites, CertNode::caFiles).forEach(line -> step.accept(2, line));
        step.accept(3, "Give every node a new key, and a certificate from it with the same names.");
        files(sites, site -> pairs(site, false)).forEach(line -> step.accept(3, line));
        step.accept(
                4,
                "Reissue the client certificates that Keyturn can reach. Pause until you say that outside clients have moved.");
        files(sites, site -> pairs(site, true)).forEach(line -> step.accept(4, line));
        step.accept(5, "Remove " + names + " from every CA file, and from Keyturn's trust.");
        return steps;
    }

    static List<String> pairs(CertNode site, boolean clients) {
        return site.leaves().stream()
                .filter(leaf -> (leaf.role() == CertNode.Role.CLIENT) == clients)
                .flatMap(leaf -> Stream.of(leaf.certificate(), leaf.key()))
                .toList();
    }

    /** One line for all the nodes that have the same paths. */
    static List<String> files(List<CertNode> sites, Function<CertNode, List<String>> paths) {
        return sites.stream()
                .filter(site -> !paths.apply(site).isEmpty())
                .collect(Collectors.groupingBy(
                        site -> site.byHand() ? "by hand" : String.join(", ", paths.apply(site)),
                        LinkedHashMap::new,
                        Collectors.mapping(CertNode::name, Collectors.toList())))
                .entrySet()
                .stream()
                .map(group -> PlainText.few(group.getValue()) + ": " + group.getKey())
                .toList();
    }

    private Authorities authorities() {
        return preferences.get(Authorities.SECTION);
    }
}
