package dev.keyturn.cert.renewal;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.Plan;
import dev.keyturn.store.Transaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Gives some nodes new keys and certificates from the CA that they have, or their previous ones back. */
public final class Renewal {
    private Renewal() {}

    public static CertPlan plan(PlanDraft draft) {
        draft.request.caution().ifPresent(draft::warn);
        List<CertNode> sites = select(draft);
        List<InspectedNode> changing = new ArrayList<>();
        List<CertNode> nodes = new ArrayList<>();
        List<Plan.Step> steps = new ArrayList<>();
        for (InspectedNode found : draft.inspect(sites)) {
            Map<CertNode.Leaf, RenewedCertificate> successors = successors(found, draft);
            if (!successors.isEmpty()) {
                // The CA files are only read, to check each new chain.
                List<String> caFiles = found.site().caFiles();
                CertNode site = found.choose(successors::containsKey, path -> false, draft);
                nodes.add(
                        site.with(site.leaves(), found.bundles().keySet().containsAll(caFiles) ? caFiles : List.of()));
                changing.add(found);
                successors.forEach((leaf, successor) -> steps.add(step(site, leaf, successor, draft)));
            }
        }
        if (nodes.isEmpty()
                && draft.blockers().stream().allMatch(blocker -> blocker.code().canBeAccepted())) {
            draft.block(
                    ErrorCode.NO_FILE_CERTIFICATE,
                    draft.request.certificate() == null
                            ? "none of those nodes has a certificate file to renew"
                            : "none of those nodes has that certificate",
                    "'keyturn cert scan' shows which has which");
        }
        draft.checkConflicts(sites);
        draft.checkHealth(changing);
        return draft.finish(nodes, steps, List.of(), List.of());
    }

    /** Returns a successor for each certificate of the node that was asked for, and that Keyturn can sign. */
    private static Map<CertNode.Leaf, RenewedCertificate> successors(InspectedNode found, PlanDraft draft) {
        CertNode site = found.site();
        String only = draft.request.certificate();
        List<CertNode.Leaf> wanted = site.leaves().stream()
                .filter(leaf -> only == null
                        ? leaf.role() != CertNode.Role.CLIENT
                        : leaf.first().startsWith(only))
                .toList();
        if (wanted.isEmpty()) {
            String none = site.automatic()
                    ? "Consul itself renews the certificate of %s."
                    : "Keyturn has found no certificate to renew on %s.";
            draft.warn(site.name(), only == null ? none : "That certificate is not on %s.");
        }
        List<Cert> roots = Stream.concat(found.trusted(), draft.fleet.savedRoots().stream())
                .distinct()
                .toList();
        Map<CertNode.Leaf, RenewedCertificate> successors = new LinkedHashMap<>();
        for (CertNode.Leaf leaf : wanted) {
            List<Cert> chain = found.chain(leaf);
            Optional<Authority> signer = draft.authorities().signerOf(chain, roots, draft.clock.instant());
            String issuer = "'" + Certificates.shortName(chain.get(0).issuer()) + "'";
            if (signer.isPresent()) {
                successors.put(
                        leaf,
                        new RenewedCertificate(
                                chain.get(0), signer.get(), draft.request, draft.preferences, draft.clock));
            } else if (leaf.role() == CertNode.Role.NODE || only != null) {
                draft.block(
                        ErrorCode.NO_AUTHORITY,
                        "Keyturn cannot sign as " + issuer + ", which issued " + leaf.fileName(),
                        "import that CA with its key or a sign command ('keyturn ca import'); if it has expired or its key is lost, roll it over ('keyturn ca rotate')");
            } else {
                draft.warn(
                        site.name(),
                        "On %s, " + leaf.fileName() + " stays as it is: Keyturn cannot sign as " + issuer + ".");
            }
        }
        return successors;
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
                chain -> run.authorities().signerOf(chain, roots, run.clock.instant()),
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
                run.warn("The previous certificate of " + site.name() + " has expired, and is not put back.");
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

    /** Any node counts, since several may share a file. */
    private static boolean wasIssued(CertRun run, List<Cert> chain) {
        return run.now().nodes().stream()
                .anyMatch(node -> node.issued().contains(chain.get(0).sha256()));
    }

    private static List<CertNode> select(PlanDraft draft) {
        ClusterNodes.Census census = draft.census;
        if (draft.request.nodes().stream().anyMatch(Renewal::isGlob)) {
            draft.fleet.blindSpot().ifPresent(gap -> draft.skip(new NotChecked("nodes", gap.message())));
        }
        Set<CertNode> chosen = new HashSet<>();
        for (NodePattern pattern : draft.request.nodes()) {
            List<CertNode> matching = census.select(pattern);
            chosen.addAll(matching);
            if (matching.isEmpty()) {
                draft.block(
                        ErrorCode.UNKNOWN_NODE,
                        "no node that can be seen matches '" + pattern + "'"
                                + census.gaps().stream()
                                        .findFirst()
                                        .map(gap -> "; " + gap.source() + ": " + gap.message())
                                        .orElse(""),
                        census.sites().isEmpty()
                                ? "'keyturn cluster check' tests the connection"
                                : "these can be seen: " + CertNode.names(census.sites()));
            } else if (isGlob(pattern)) {
                census.gaps().forEach(draft::skip);
            }
        }
        draft.checkLeftOut();
        return draft.sites().stream().filter(chosen::contains).toList();
    }

    private static boolean isGlob(NodePattern pattern) {
        return pattern.text().matches(".*[*?].*");
    }

    private static Plan.Step step(CertNode site, CertNode.Leaf leaf, RenewedCertificate successor, PlanDraft draft) {
        Authority authority = successor.authority();
        CertificateProfile profile = successor.profile(leaf);
        authority.objectionTo(profile).ifPresent(why -> draft.block(ErrorCode.NO_AUTHORITY, why, Authority.UNFIT_HINT));
        Instant end = successor.end();
        if (end.equals(authority.end())) {
            draft.warn(
                    site.name(),
                    "The new certificate of %s will end with its CA, at " + PlainText.time(end)
                            + ". Only a rollover gives it longer.");
        }
        if (profile.losesNamesOf(successor.present())) {
            draft.warn(
                    site.name(),
                    "The certificate of %s has names that are no DNS name, address or URI. The new one will lack them.");
        }
        if (site.byHand()) {
            draft.warn(site.name(), "Keyturn has no host access to %s. The new key is made here, and will travel.");
        }
        if (!site.server() && leaf.role() == CertNode.Role.NODE) {
            successor.request().moreHosts().stream()
                    .filter(name -> name.matches("(server\\.|\\*).*|.*\\.server\\..*"))
                    .forEach(name -> draft.block(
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
                        + authority.name() + "'"
                        + (authority.keyPem() == null
                                ? ", whose sign command decides how long it lasts; Keyturn asks for one"
                                : "")
                        + " until " + RenewedCertificate.day(end) + ". "
                        + (site.byHand() ? "Watch" : "Reload, and check")
                        + (leaf.ports().isEmpty()
                                ? " nothing: no port serves it."
                                : " " + String.join(", ", leaf.ports()) + "."));
    }
}
