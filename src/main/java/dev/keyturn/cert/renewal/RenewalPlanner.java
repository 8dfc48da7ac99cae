package dev.keyturn.cert.renewal;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.journal.CertPlan;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.consul.tls.ConsulTlsChecks;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.model.Plan;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Plans a renewal of some nodes' certificates. It changes nothing. */
public record RenewalPlanner(PlanDraft draft) {
    /** This warning takes the nodes' names. */
    public static final String KEY_STAYS =
            "The key file of %s serves other certificates too, so it stays, and only the certificate is new.";

    public CertPlan plan() {
        draft.request.caution().ifPresent(draft::warn);
        List<CertNode> sites = draft.request.due() == null ? select() : due(select());
        List<InspectedNode> changing = new ArrayList<>();
        List<CertNode> nodes = new ArrayList<>();
        List<Plan.Step> steps = new ArrayList<>();
        new OwnCertificate(draft.preferences, draft.fleet.saved.name(), horizon(), draft.clock)
                .step()
                .ifPresent(steps::add);
        for (InspectedNode found : draft.inspectToRenew(sites)) {
            Map<CertNode.Leaf, RenewedCertificate> successors = successors(found);
            if (!successors.isEmpty()) {
                // The CA files are only read, to check each new chain.
                List<String> caFiles = found.site().caFiles();
                CertNode site = found.choose(successors::containsKey, path -> false, draft);
                nodes.add(
                        site.with(site.leaves(), found.bundles().keySet().containsAll(caFiles) ? caFiles : List.of()));
                changing.add(found);
                successors.forEach((leaf, successor) -> steps.add(step(site, leaf, successor)));
            }
        }
        if (nodes.isEmpty()
                && draft.request.due() == null
                && draft.blockers().stream().allMatch(blocker -> blocker.code().canBeAccepted())) {
            draft.block(
                    ErrorCode.NO_FILE_CERTIFICATE,
                    draft.request.certificate() == null
                            ? "none of those nodes has a certificate file to renew"
                            : "none of those nodes has that certificate",
                    "'keyturn cert scan' shows which has which");
        }
        draft.checkConflicts(sites);
        if (!nodes.isEmpty()) {
            draft.checkHealth(changing);
        }
        return draft.finish(nodes, steps, List.of(), List.of());
    }

    private Instant horizon() {
        return draft.clock.instant().plus(requireNonNullElse(draft.request.due(), Duration.ZERO));
    }

    /** What would block a node counts only if something on it is due. */
    private List<CertNode> due(List<CertNode> sites) {
        return FanOut.filter(sites, site -> {
            PlanDraft aside = draft.aside();
            Optional<InspectedNode> found = new NodeInspection(aside, site).run();
            if (found.isPresent()) {
                return !wanted(found.get()).isEmpty();
            }
            boolean due = draft.fleet.look(draft.fleet.ports(site)).handshakes().values().stream()
                    .map(Handshake::leaf)
                    .anyMatch(leaf -> !ConsulTlsChecks.isAutomatic(leaf)
                            && !leaf.notAfter().isAfter(horizon()));
            if (!due) {
                aside.blockers().stream()
                        .limit(1)
                        .forEach(why -> draft.skip(new NotChecked(site.name(), why.message())));
            }
            return due;
        });
    }

    private List<CertNode.Leaf> wanted(InspectedNode found) {
        String only = draft.request.certificate();
        return found.site().leaves().stream()
                .filter(leaf -> only == null
                        ? leaf.role() != CertNode.Role.CLIENT
                        : leaf.first().startsWith(only))
                .filter(leaf -> draft.request.due() == null
                        || !found.endOf(found.chain(leaf), draft.clock.instant())
                                .isAfter(horizon()))
                .toList();
    }

    /** Returns a successor for each certificate of the node that was asked for, and that Keyturn can sign. */
    private Map<CertNode.Leaf, RenewedCertificate> successors(InspectedNode found) {
        CertNode site = found.site();
        String only = draft.request.certificate();
        Instant now = draft.clock.instant();
        List<CertNode.Leaf> wanted = wanted(found);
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
            Optional<Authority> signer = draft.authorities().signerOf(chain, roots, now);
            String issuer = "'" + Certificates.shortName(chain.get(0).issuer()) + "'";
            Optional<Cert> root = (found.bundles().isEmpty() ? roots.stream() : found.trusted())
                    .filter(ca -> draft.authorities().leadsTo(chain, List.of(ca)))
                    .max(Comparator.comparing(Cert::notAfter));
            if (leaf.role() == CertNode.Role.NODE
                    && root.filter(ca -> ca.notAfter().isBefore(now)).isPresent()) {
                draft.block(
                        ErrorCode.CA_EXPIRED,
                        "the CA '" + root.get().name() + "' expired at "
                                + PlainText.time(root.get().notAfter()),
                        "give it new dates with 'keyturn ca renew', which renews the nodes too");
            } else if (signer.isPresent()) {
                RenewedCertificate successor = new RenewedCertificate(
                        chain.get(0), signer.get(), draft.request, draft.preferences, draft.clock);
                Instant reach = root.map(Cert::notAfter)
                        .filter(signer.get().end()::isAfter)
                        .orElse(signer.get().end());
                if (draft.request.due() != null && !reach.isAfter(leaf.firstEnd())) {
                    draft.skip(new NotChecked(
                            site.name(),
                            leaf.fileName() + " ends with its CA, so only 'keyturn ca renew' gives it longer"));
                } else {
                    successors.put(leaf, successor);
                }
            } else if (leaf.role() == CertNode.Role.NODE || only != null) {
                draft.block(
                        ErrorCode.NO_AUTHORITY,
                        "Keyturn cannot sign as " + issuer + ", which issued " + leaf.fileName(),
                        "import that CA with its key or a sign command ('keyturn ca import'); if its key is lost, roll it over ('keyturn ca rotate')");
            } else {
                draft.warn(
                        site.name(),
                        "On %s, " + leaf.fileName() + " stays as it is: Keyturn cannot sign as " + issuer + ".");
            }
        }
        return successors;
    }

    private List<CertNode> select() {
        ClusterNodes.Census census = draft.census;
        if (draft.request.nodes().stream().anyMatch(RenewalPlanner::isGlob)) {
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

    private Plan.Step step(CertNode site, CertNode.Leaf leaf, RenewedCertificate successor) {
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
        if (leaf.keepsKey()) {
            draft.warn(site.name(), KEY_STAYS);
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
                                : "Replace " + leaf.certificate()
                                        + (leaf.keepsKey()
                                                ? ""
                                                : " and "
                                                        + (leaf.key().equals(leaf.certificate())
                                                                ? "the key in it"
                                                                : leaf.key())))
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
