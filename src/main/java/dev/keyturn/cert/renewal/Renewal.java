package dev.keyturn.cert.renewal;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.CertTimeouts;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.nodes.PlanReview;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.Plan;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Transaction;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Gives some nodes new keys and certificates from the CA that they have, or their previous ones back. */
public final class Renewal {
    private Renewal() {}

    public static CertPlan plan(
            ClusterNodes fleet, CertRequest request, Sections preferences, CertTimeouts waits, Clock clock) {
        PlanReview review = new PlanReview();
        request.caution().ifPresent(review::warn);
        ClusterNodes.Census census = fleet.census(request.nodes());
        if (request.nodes().stream().anyMatch(pattern -> pattern.text().matches(".*[*?].*"))) {
            fleet.blindSpot().ifPresent(gap -> review.skip(new NotChecked("nodes", gap.message())));
        }
        List<CertNode> sites = select(census, request, review);
        List<InspectedNode> nodes = new ArrayList<>();
        List<Plan.Step> steps = new ArrayList<>();
        for (InspectedNode found : NodeInspection.of(sites, fleet, census, request, waits, review)) {
            CertNode site = found.site();
            List<Cert> roots = Stream.concat(
                            found.bundles().values().stream().flatMap(List::stream), fleet.savedRoots().stream())
                    .distinct()
                    .toList();
            Function<CertNode.Leaf, Optional<Authority>> signer = leaf -> CertGoal.sameSigner(
                    preferences.get(Authorities.SECTION), found.chain(leaf), roots, clock.instant());
            List<CertNode.Leaf> wanted = site.leaves().stream()
                    .filter(leaf -> request.certificate() == null
                            ? leaf.role() != CertNode.Role.CLIENT
                            : leaf.first().startsWith(request.certificate()))
                    .toList();
            wanted.stream()
                    .filter(leaf -> signer.apply(leaf).isEmpty())
                    .forEach(leaf -> cannotSign(found, leaf, request, review));
            if (wanted.isEmpty()) {
                review.warn(
                        site.name(),
                        request.certificate() != null
                                ? "That certificate is not on %s."
                                : site.automatic()
                                        ? "Consul itself renews the certificate of %s."
                                        : "There is no certificate on %s.");
            }
            InspectedNode node = found.choose(
                    leaf -> wanted.contains(leaf) && signer.apply(leaf).isPresent(), path -> false, review);
            if (!node.site().leaves().isEmpty()) {
                // The CA files are only read, to check each new chain.
                nodes.add(new InspectedNode(
                        site.with(
                                node.site().leaves(),
                                site.caFiles().stream()
                                        .filter(path -> found.bundles().keySet().containsAll(site.caFiles()))
                                        .toList()),
                        found.view(),
                        found.chains(),
                        found.bundles(),
                        found.obstacles(),
                        found.hiddenFiles()));
                node.site()
                        .leaves()
                        .forEach(leaf -> steps.add(step(
                                node,
                                leaf,
                                new RenewedCertificate(
                                        preferences, request, signer.apply(leaf).orElseThrow(), clock),
                                review)));
            }
        }
        if (nodes.isEmpty()
                && review.blockers().stream().allMatch(blocker -> blocker.code().canBeAccepted())) {
            review.block(
                    ErrorCode.NO_FILE_CERTIFICATE,
                    request.certificate() == null
                            ? "none of those nodes has a certificate file to renew"
                            : "none of those nodes has that certificate",
                    "'keyturn cert scan' shows which has which");
        }
        new CertRotations(preferences)
                .conflicts(fleet.name(), request.kind(), sites)
                .forEach(review::add);
        Set<String> tolerated = NodePass.checkHealth(
                fleet, request, census, nodes.stream().anyMatch(node -> node.hasExpired(clock.instant())), review);
        return new CertPlan(
                fleet.name(),
                request,
                nodes,
                steps,
                review.warnings(),
                review.blockers(),
                review.unchecked(),
                tolerated,
                List.of(),
                List.of());
    }

    public static Consumer<Transaction> drive(CertRun run) {
        run.recount();
        NodePass.rescue(run);
        NodePass pass = new NodePass(run, run.now().reverse() ? backward(run) : forward(run), false);
        pass.carryOut();
        pass.lookAgain();
        return draft -> {};
    }

    private static CertGoal forward(CertRun run) {
        CertRotation rotation = run.now();
        List<Cert> roots = run.fleet().savedRoots();
        Set<CertNode.Leaf> byHand = rotation.sites().stream()
                .filter(CertNode::byHand)
                .flatMap(site -> site.leaves().stream())
                .collect(toSet());
        return new CertGoal(
                "",
                List.of(),
                List.of(),
                List.of(),
                // By hand, a later certificate from any source will do.
                (leaf, chain) -> wasIssued(run, chain)
                        || (byHand.contains(leaf)
                                && chain.get(0).notAfter().isAfter(leaf.firstEnd())
                                && chain.get(0).isValidAt(run.clock.instant())
                                && PathBuilder.leadsTo(chain, roots)
                                && rotation.request().moreHosts().stream().allMatch(chain.get(0)::names)),
                chain -> CertGoal.sameSigner(run.authorities(), chain, roots, run.clock.instant()),
                new CertRotations(run.preferences)
                        .rollover(rotation.cluster())
                        .map(rollover -> rollover.cas().bridge())
                        .orElse(List.of()),
                false);
    }

    private static CertGoal backward(CertRun run) {
        Instant now = run.clock.instant();
        for (CertNode site : run.now().sites()) {
            if (site.leaves().stream().anyMatch(leaf -> leaf.firstEnd().isBefore(now))) {
                run.note(edit -> edit.warnings.add(
                        "The previous certificate of " + site.name() + " has expired, and is not put back."));
            }
        }
        return new CertGoal(
                "undo",
                List.of(),
                List.of(),
                List.of(),
                (leaf, chain) -> !wasIssued(run, chain) || leaf.firstEnd().isBefore(now),
                chain -> Optional.empty(),
                List.of(),
                true);
    }

    /** For any node, since several may share a file. */
    private static boolean wasIssued(CertRun run, List<Cert> chain) {
        return run.now().nodes().stream()
                .anyMatch(node -> node.issued().contains(chain.get(0).sha256()));
    }

    private static List<CertNode> select(ClusterNodes.Census census, CertRequest request, PlanReview review) {
        Set<CertNode> chosen = new HashSet<>();
        for (NodePattern pattern : request.nodes()) {
            List<CertNode> matching = census.select(pattern);
            chosen.addAll(matching);
            if (matching.isEmpty()) {
                review.block(
                        ErrorCode.UNKNOWN_NODE,
                        "no node that can be seen matches '" + pattern + "'"
                                + census.gaps().stream()
                                        .findFirst()
                                        .map(gap -> "; " + gap.source() + ": " + gap.message())
                                        .orElse(""),
                        census.sites().isEmpty()
                                ? "'keyturn cluster check' tests the connection"
                                : "these can be seen: "
                                        + PlainText.few(census.sites().stream()
                                                .map(CertNode::name)
                                                .toList()));
            } else if (pattern.text().matches(".*[*?].*")) {
                census.gaps().forEach(review::skip);
            }
        }
        request.without().stream()
                .filter(pattern -> census.select(pattern).isEmpty())
                .forEach(pattern -> review.block(
                        ErrorCode.UNKNOWN_NODE, "no node matches '" + pattern + "'", "correct the nodes to leave out"));
        return census.sites().stream()
                .filter(site -> chosen.contains(site) && !request.leavesOut(site))
                .toList();
    }

    private static void cannotSign(InspectedNode node, CertNode.Leaf leaf, CertRequest request, PlanReview review) {
        String issuer = "'" + Certificates.shortName(node.chain(leaf).get(0).issuer()) + "'";
        if (leaf.role() == CertNode.Role.NODE || request.certificate() != null) {
            review.block(
                    ErrorCode.NO_AUTHORITY,
                    "Keyturn cannot sign as " + issuer + ", which issued " + leaf.fileName(),
                    "import that CA with its key or a sign command ('keyturn ca import'); if it has expired or its key is lost, roll it over ('keyturn ca rotate')");
        } else {
            review.warn(
                    node.site().name(),
                    "On %s, " + leaf.fileName() + " stays as it is: Keyturn cannot sign as " + issuer + ".");
        }
    }

    private static Plan.Step step(
            InspectedNode node, CertNode.Leaf leaf, RenewedCertificate successor, PlanReview review) {
        CertNode site = node.site();
        Cert present = node.chain(leaf).get(0);
        CertificateProfile profile = successor.profile(leaf, present);
        successor
                .authority()
                .objectionTo(profile)
                .ifPresent(why -> review.block(ErrorCode.NO_AUTHORITY, why, Authority.UNFIT_HINT));
        Instant end = successor.end(present);
        if (end.equals(successor.authority().end())) {
            review.warn(
                    site.name(),
                    "The new certificate of %s will end with its CA, at " + PlainText.time(end)
                            + ". Only a rollover gives it longer.");
        }
        if (profile.losesNamesOf(present)) {
            review.warn(
                    site.name(),
                    "The certificate of %s has names that are no DNS name, address or URI. The new one will lack them.");
        }
        if (site.byHand()) {
            review.warn(site.name(), "Keyturn has no host access to %s. The new key is made here, and will travel.");
        }
        if (!site.server() && leaf.role() == CertNode.Role.NODE) {
            successor.request().moreHosts().stream()
                    .filter(name -> name.matches("(server\\.|\\*).*|.*\\.server\\..*"))
                    .forEach(name -> review.block(
                            ErrorCode.SERVER_NAME,
                            "with the name " + name + ", the client " + site.name() + " could pass for a server",
                            "add that name only in a renewal of servers"));
        }
        return new Plan.Step(
                site.name(),
                (site.byHand()
                                ? "Export a new " + leaf.fileName() + " and its key"
                                : "Replace " + leaf.certificate() + " and " + leaf.key())
                        + (profile.names().isEmpty() ? "" : ", for " + String.join(", ", profile.names())) + ", from '"
                        + successor.authority().certificate().name() + "'"
                        + (successor.authority().keyPem() == null
                                ? ", whose sign command decides how long it lasts; Keyturn asks for one"
                                : "")
                        + " until " + RenewedCertificate.day(end) + ". "
                        + (site.byHand() ? "Watch" : "Reload, and check")
                        + (leaf.ports().isEmpty()
                                ? " nothing: no port serves it."
                                : " " + String.join(", ", leaf.ports()) + "."));
    }
}
