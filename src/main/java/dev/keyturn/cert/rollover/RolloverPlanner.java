package dev.keyturn.cert.rollover;

import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.journal.CertPlan;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.renewal.InspectedNode;
import dev.keyturn.cert.renewal.PlanDraft;
import dev.keyturn.cert.renewal.RenewalPlanner;
import dev.keyturn.cockroach.CertFile;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.model.Plan;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans the rollover of a file CA. It changes nothing. */
public record RolloverPlanner(PlanDraft draft) {
    public CertPlan plan() {
        ClusterNodes fleet = draft.fleet;
        ClusterNodes.Census census = draft.census;
        CertRequest request = draft.request;
        Instant now = draft.clock.instant();
        fleet.blindSpot().ifPresent(draft::add);
        draft.checkGaps();
        // A node that is ready alone has the quorum to itself, and so no peer that is down.
        census.cautions().forEach(caution -> {
            if (census.sites().size() > 1) {
                draft.skip(new NotChecked("nodes", caution));
            } else {
                draft.warn(caution);
            }
        });
        draft.checkLeftOut();
        request.without().stream()
                .flatMap(pattern -> census.matching(pattern).stream())
                .forEach(site -> draft.warn(site.name(), "Without new files, %s will be locked out of the cluster."));
        checkQuorum();
        request.caution().ifPresent(draft::warn);
        List<InspectedNode> found = draft.inspect(draft.sites());
        List<Cert> old = oldOf(found);
        Optional<Authority> next = Optional.ofNullable(request.authority())
                .map(typed -> draft.authorities().choose(typed, null));
        if (next.isEmpty()) {
            Authority.requireName(Rollover.nameFor(fleet.saved.name(), request));
        }
        draft.checkThefts(old);
        next.ifPresent(authority -> checkChosen(authority, old, found));
        if (old.isEmpty() && draft.blockers().isEmpty()) {
            draft.block(
                    ErrorCode.NO_FILE_CERTIFICATE,
                    "no node has a certificate from a CA that Keyturn can see",
                    "give Keyturn host access, or the nodes' CA file");
        }
        List<CertNode> nodes = old.isEmpty() ? List.of() : choose(found, old);
        Authority trial =
                next.orElseGet(() -> Authority.create(null, "trial", Keys.generate(), Authority.LIFETIME, now));
        boolean bridged =
                CrossSignedCa.build(draft.authorities(), old, trial, now).isPresent();
        if (!bridged && !old.isEmpty()) {
            draft.warn(
                    "The old CA cannot cross-sign the new one, so the rollover also pauses before step 3, until outside clients trust both.");
        }
        if (!old.isEmpty() && OwnTls.anchorsIn(fleet.savedRoots(), old).isEmpty()) {
            draft.warn("Keyturn verifies this cluster by another CA, which stays as it is.");
        }
        checkLifetime(next.map(each -> Duration.between(now, each.end())).orElse(Rollover.lifetimeFor(request)));
        List<String> barred = AbsentJoiners.sort(found, draft);
        draft.checkConflicts(List.of());
        draft.checkHealth(found);
        return draft.finish(nodes, nodes.isEmpty() ? List.of() : steps(nodes, old, next, bridged, barred), old, barred);
    }

    void checkQuorum() {
        Map<String, List<CertNode>> datacenters = draft.census.sites().stream()
                .filter(CertNode::server)
                .collect(Collectors.groupingBy(site -> site.id().datacenter()));
        for (List<CertNode> servers : datacenters.values()) {
            List<CertNode> lost =
                    servers.stream().filter(draft.request::leavesOut).toList();
            if (2 * lost.size() >= servers.size()) {
                draft.block(
                        ErrorCode.CLUSTER_UNHEALTHY,
                        "with " + CertNode.names(lost) + " locked out, the other servers would have no quorum",
                        "leave fewer out, or first remove from the cluster those that are gone");
            }
        }
    }

    /** Returns the nodes with those of their files that have to do with these CAs. */
    List<CertNode> choose(List<InspectedNode> nodes, List<Cert> known) {
        return nodes.stream().map(node -> choose(node, known)).toList();
    }

    /** Returns the node with the files that have to do with these CAs, and reports what stands in the way of replacing them. */
    CertNode filesOf(InspectedNode found, List<Cert> known) {
        CertNode site = found.withNamesakesOf(known, draft.fleet::isListedInstead)
                .choose(
                        leaf -> draft.authorities().leadsTo(found.chain(leaf), known),
                        path -> !found.lacksAllOf(known, path),
                        draft);
        if (!site.byHand() && site.caFiles().isEmpty()) {
            draft.block(
                    ErrorCode.FILE_UNUSABLE,
                    "no CA file of " + site.name() + " has the cluster's CA",
                    "give it one, or leave that node out (--without NODES)");
        }
        if (found.hiddenFiles()) {
            draft.block(
                    ErrorCode.NO_HOST_ACCESS,
                    site.name() + " dials with a certificate that no port shows",
                    "give Keyturn host access to it ('keyturn host add')");
        }
        if (site.byHand()) {
            draft.warn(
                    site.name(),
                    "Keyturn has no host access to %s. Each step exports their files, with keys that are made here and will travel.");
        }
        if (site.leaves().stream().anyMatch(CertNode.Leaf::keepsKey)) {
            draft.warn(site.name(), RenewalPlanner.KEY_STAYS);
        }
        return site;
    }

    private CertNode choose(InspectedNode found, List<Cert> known) {
        CertNode site = filesOf(found, known);
        if (site.caFiles().stream().anyMatch(path -> path.endsWith(CertFile.TENANT_CA.fileName()))) {
            draft.warn(
                    site.name(),
                    site.byHand()
                            ? "If ca-client-tenant.crt on %s has the old CA, change it at each step as you change ca.crt. Keyturn does not reissue tenants' certificates."
                            : "The old CA is in ca-client-tenant.crt on %s too, and step 5 removes it there. Keyturn does not reissue tenants' certificates, so give their SQL servers new ones at step 4.");
        }
        if (site.automatic()) {
            draft.warn(
                    site.name(),
                    "Consul gives %s the servers' CAs too, so the old one is trusted there until the next automatic renewal or restart.");
        }
        if (site.listsOthers() || found.view().lists(known).isEmpty()) {
            Optional<CertNode.Leaf> witness = site.witness();
            if (witness.isEmpty()) {
                draft.warn(
                        site.name(),
                        "No handshake can show which CAs %s has loaded. A reload without an error counts as delivered.");
            } else if (draft.authorities()
                    .signerOf(found.chain(witness.get()), known, draft.clock.instant())
                    .isEmpty()) {
                draft.block(
                        ErrorCode.TRUST_UNPROVABLE,
                        "no port of " + site.name()
                                + " lists its CAs, and the proof would take a fresh certificate from the old CA",
                        "import the old CA with its key or a sign command ('keyturn ca import')");
            }
        }
        return site;
    }

    /** Returns the CAs in the nodes' files that their own certificates lead to. Keyturn's copy stands in where no file can be read. */
    List<Cert> oldOf(List<InspectedNode> nodes) {
        List<Cert> inFiles =
                nodes.stream().flatMap(InspectedNode::trusted).distinct().toList();
        List<List<Cert>> chains = nodes.stream()
                .flatMap(node -> node.site().leaves().stream()
                        .filter(leaf -> leaf.role() == CertNode.Role.NODE)
                        .map(node::chain))
                .distinct()
                .map(chain -> Stream.concat(chain.stream(), inFiles.stream()).toList())
                .toList();
        Authorities authorities = draft.authorities();
        List<Cert> old = new ArrayList<>(inFiles.isEmpty() ? draft.fleet.savedRoots() : inFiles);
        old.removeIf(ca ->
                !ca.isAuthority() || chains.stream().noneMatch(chain -> authorities.leadsTo(chain, List.of(ca))));
        return old;
    }

    private void checkChosen(Authority next, List<Cert> old, List<InspectedNode> nodes) {
        String name = "'" + next.name() + "'";
        if (!next.end().isAfter(draft.clock.instant())) {
            draft.block(ErrorCode.NO_AUTHORITY, name + " has expired", "choose another, or have a new one made");
        } else if (new CertRotations(draft.preferences)
                .thefts(draft.fleet.saved.name()).stream()
                        .anyMatch(theft ->
                                PathBuilder.leadsTo(next.chain(), theft.cas().old()))) {
            draft.block(
                    ErrorCode.NO_AUTHORITY,
                    name + " has signed a key that was stolen, and would let the thief in again",
                    "choose another, or have a new one made");
        } else if (PathBuilder.leadsTo(next.chain(), old)) {
            draft.block(
                    ErrorCode.NO_AUTHORITY,
                    name + " is the CA that is to be removed, or lies below it",
                    "choose another, or renew the nodes ('keyturn cert renew')");
        } else if (Stream.concat(old.stream(), nodes.stream().flatMap(InspectedNode::trusted))
                .anyMatch(ca -> ca.subject().equals(next.top().subject()) && !ca.equals(next.top()))) {
            draft.block(
                    ErrorCode.NO_AUTHORITY,
                    name
                            + " has the subject of a CA that the nodes trust, so neither a handshake nor OpenSSL could tell them apart",
                    "choose another, or have a new one made");
        }
        nodes.stream()
                .flatMap(node -> node.site().leaves().stream()
                        .filter(leaf -> draft.authorities().leadsTo(node.chain(leaf), old)))
                .map(CertNode.Leaf::planned)
                .distinct()
                .flatMap(profile -> next.objectionTo(profile).stream())
                .findFirst()
                .ifPresent(why -> draft.block(ErrorCode.NO_AUTHORITY, why, Authority.UNFIT_HINT));
        if (next.keyPem() == null) {
            draft.warn("The sign command of " + name + " decides how long the new certificates last.");
        }
    }

    private void checkLifetime(Duration left) {
        if (!left.isNegative() && left.toDays() < 1) {
            draft.block(
                    ErrorCode.NO_AUTHORITY,
                    "the new CA would end within a day, and every node's certificate with it",
                    "give it a longer lifetime");
        } else if (!left.isNegative() && left.toDays() < 90) {
            draft.warn("The new CA ends in " + PlainText.count(left.toDays(), "day")
                    + ", and every node's certificate with it.");
        }
    }

    private List<Plan.Step> steps(
            List<CertNode> sites, List<Cert> old, Optional<Authority> next, boolean bridged, List<String> barred) {

        String names = PlainText.few(old, ca -> "'" + ca.name() + "'");
        List<Plan.Step> steps = new ArrayList<>();
        BiConsumer<Integer, String> step = (number, text) -> steps.add(new Plan.Step("step " + number, text));
        step.accept(
                1,
                next.map(authority -> "Take '" + authority.name() + "' as the new CA")
                                .orElse("Create the CA '" + Rollover.nameFor(draft.fleet.saved.name(), draft.request)
                                        + "', for " + Durations.roughly(Rollover.lifetimeFor(draft.request)))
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

    static List<String> allFiles(CertNode site) {
        return Stream.of(site.caFiles(), pairs(site, false), pairs(site, true))
                .flatMap(List::stream)
                .toList();
    }

    private static List<String> pairs(CertNode site, boolean clients) {
        return site.leaves().stream()
                .filter(leaf -> (leaf.role() == CertNode.Role.CLIENT) == clients)
                .flatMap(leaf -> Stream.of(leaf.certificate(), leaf.keepsKey() ? leaf.certificate() : leaf.key()))
                .distinct()
                .toList();
    }

    /** Returns one line for all the nodes that have the same paths. */
    static List<String> files(List<CertNode> sites, Function<CertNode, List<String>> paths) {
        Map<String, List<CertNode>> alike = new LinkedHashMap<>();
        for (CertNode site : sites) {
            if (!paths.apply(site).isEmpty()) {
                String files = site.byHand() ? "by hand" : String.join(", ", paths.apply(site));
                alike.computeIfAbsent(files, any -> new ArrayList<>()).add(site);
            }
        }
        return alike.entrySet().stream()
                .map(group -> CertNode.names(group.getValue()) + ": " + group.getKey())
                .toList();
    }
}
