package dev.keyturn.cert.inventory.check;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.path.GoPathRules;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;

/** Works out each certificate's path, and the findings that follow from the certificates themselves. */
final class CertificateChecks {
    /** This is Consul's default of 72 hours, with room for backdating. */
    private static final Duration SHORT_LIFE = Duration.ofHours(73);

    private final Map<Cert, ScanCollector.Seen> seen;
    private final ExpiryThresholds horizon;
    private final boolean trustStated;
    private final boolean cluster;
    private final Set<Cert> anchors;
    private final PathBuilder chains;

    CertificateChecks(
            Map<Cert, ScanCollector.Seen> seen,
            Set<Cert> anchors,
            ExpiryThresholds horizon,
            boolean trustStated,
            boolean cluster) {
        this.seen = seen;
        this.horizon = horizon;
        this.trustStated = trustStated;
        this.cluster = cluster;
        this.anchors = anchors;
        this.chains = new PathBuilder(seen.keySet(), anchors, horizon.now());
    }

    List<InventoryItem> items(Cancellation cancellation) {
        List<PathBuilder.Verdict> verdicts = List.copyOf(seen.keySet()).parallelStream()
                .map(each -> {
                    cancellation.check();
                    return isForServers(requireNonNull(seen.get(each))) ? chains.of(each) : chains.byStandard(each);
                })
                .toList();
        UnusedCas spares = new UnusedCas(verdicts, seen, anchors, horizon.now(), cluster);
        Map<X500Principal, List<Cert>> namesakes =
                seen.keySet().stream().filter(Cert::isAuthority).collect(Collectors.groupingBy(Cert::subject));
        namesakes
                .values()
                .removeIf(all ->
                        all.stream().map(each -> each.key().id()).distinct().count() < 2
                                || all.stream()
                                        .noneMatch(each ->
                                                each.extensions().keyId().isEmpty()));
        return verdicts.parallelStream()
                .map(verdict -> item(verdict, spares, namesakes))
                .toList();
    }

    private InventoryItem item(
            PathBuilder.Verdict verdict, UnusedCas spares, Map<X500Principal, List<Cert>> namesakes) {
        Cert cert = verdict.path().get(0);
        ScanCollector.Seen known = requireNonNull(seen.get(cert));
        List<InventoryItem.Link> above = new ArrayList<>(
                verdict.path().stream().skip(1).map(InventoryItem.Link::to).toList());
        String issuerName = cert.issuer().equals(cert.subject())
                ? cert.name()
                : verdict.path().size() > 1 ? verdict.path().get(1).name() : Certificates.shortName(cert.issuer());
        if (known.unseenIssuerEnd != null && !verdict.anchored()) {
            above.add(new InventoryItem.Link(
                    "", Certificates.shortName(verdict.top().issuer()), known.unseenIssuerEnd));
        }
        boolean spiffe = cert.extensions().uris().stream().anyMatch(uri -> uri.startsWith("spiffe://"));
        boolean shortLived = Duration.between(cert.notBefore(), cert.notAfter()).compareTo(SHORT_LIFE) <= 0;
        boolean automatic = !cert.isAuthority() && requireNonNullElse(known.automatic, spiffe || shortLived);
        List<Finding> findings = new ArrayList<>(known.findings);
        InventoryItem item = new InventoryItem(
                cert.sha256(),
                cert.isAuthority()
                        ? InventoryItem.Kind.AUTHORITY
                        : automatic ? InventoryItem.Kind.AUTOMATIC : InventoryItem.Kind.CERTIFICATE,
                cert.name(),
                Cert.text(cert.subject()),
                Cert.text(cert.issuer()),
                cert.notBefore(),
                cert.notAfter(),
                cert.base64(),
                new InventoryItem.Standing(
                        verdict.trusted(),
                        above,
                        chains.issuersOf(cert).stream().map(Cert::sha256).toList(),
                        cert.isAuthority() ? cert.key().id() : "",
                        issuerName),
                List.copyOf(known.sightings),
                findings);

        List<Finding> dates = dates(item, verdict, automatic && known.automatic == null && !spiffe);
        findings.addAll(
                spares.mayEnd(verdict)
                        ? dates.stream().map(each -> ofSpare(each, known)).toList()
                        : dates);
        Optional<Finding> unsupported = unsupported(verdict, known);
        unsupported
                .map(each -> spares.mayEnd(verdict) ? ofSpare(each, known) : each)
                .ifPresent(findings::add);
        trust(verdict, known)
                .filter(each -> unsupported.isEmpty() || !verdict.meetsStandard())
                .map(each -> spares.isSuperseded(verdict) ? ofSpare(each, known) : each)
                .ifPresent(findings::add);
        known.jobs.forEach(job -> findings.addAll(job.checkPath(cert, chains)));
        if (!cluster && cert.isAuthority() && cert.notAfter().isBefore(horizon.now()) && hasLiveTwin(cert)) {
            findings.replaceAll(each -> new Finding(
                    each.code(),
                    each.severity(),
                    each.message(),
                    "take it out of the file or chain; the same CA has a certificate that is still valid"));
        }
        findings.addAll(incomplete(verdict, known));
        findings.addAll(strength(cert));
        if (cert.isAuthority() && namesakes.containsKey(cert.subject())) {
            findings.add(new Finding(
                    Finding.Code.AMBIGUOUS_CA,
                    Finding.Severity.WARNING,
                    "another CA has the same subject and another key, and no key identifier tells them apart; OpenSSL clients such as curl and psql try only the first in a bundle",
                    "give a new CA a subject of its own, and key identifiers"));
        }
        List<Finding> sorted =
                findings.stream().distinct().sorted(Finding.WORST_FIRST).toList();
        findings.clear();
        findings.addAll(sorted);
        return item;
    }

    /** A guess says that only its short life suggests that it is renewed automatically. */
    private List<Finding> dates(InventoryItem item, PathBuilder.Verdict verdict, boolean guess) {
        List<Finding> findings = new ArrayList<>();
        verdict.path().stream()
                .filter(each -> horizon.now().isBefore(each.notBefore()))
                .findFirst()
                .ifPresent(early -> findings.add(new Finding(
                        Finding.Code.NOT_YET_VALID,
                        Finding.Severity.CRITICAL,
                        (early.equals(verdict.path().get(0)) ? "it" : "'" + early.name() + "', on its path,")
                                + " is not valid until " + PlainText.time(early.notBefore()),
                        "check the clocks of this machine and of the CA, or wait until then")));
        Optional<InventoryItem.Link> limit = item.limit();
        if (limit.isPresent()) {
            String remedy = "renew '" + limit.get().name() + "', or issue this one again under a CA that lasts";
            findings.add(new Finding(
                    Finding.Code.OUTLIVES_ISSUER,
                    Finding.Severity.WARNING,
                    "it says " + PlainText.time(item.notAfter()) + ", but stops working with '"
                            + limit.get().name() + "' on " + PlainText.time(item.end()),
                    remedy));
            horizon.ofEnd(
                            item.notAfter().isBefore(horizon.now())
                                    ? "it has expired, and '" + limit.get().name() + "', on its path,"
                                    : "'" + limit.get().name() + "', on its path,",
                            item.end(),
                            remedy)
                    .ifPresent(findings::add);
        } else if (item.kind() != InventoryItem.Kind.AUTOMATIC
                || item.notAfter().isBefore(horizon.now())) {
            horizon.ofEnd(
                            "it",
                            item.end(),
                            item.kind() == InventoryItem.Kind.AUTHORITY
                                    ? "roll over to a new CA, and issue again what this one signed"
                                    : item.kind() == InventoryItem.Kind.AUTOMATIC
                                            ? "find out why it was not renewed, and restart its owner"
                                            : "issue it again, and reload whatever serves it")
                    .ifPresent(findings::add);
        } else if (horizon.isOverdue(requireNonNull(item.notBefore()), item.notAfter())) {
            findings.add(new Finding(
                    Finding.Code.EXPIRING,
                    Finding.Severity.CRITICAL,
                    "it is past 90% of its life and has not been renewed; it expires in "
                            + Durations.roughly(Duration.between(horizon.now(), item.end())),
                    "check its owner's log and token; an auto_encrypt client may need a restart"));
        } else if (guess) {
            findings.add(new Finding(
                    Finding.Code.EXPIRING,
                    Finding.Severity.INFO,
                    "it expires in " + Durations.roughly(Duration.between(horizon.now(), item.end()))
                            + ", and is so short-lived that it is taken to be renewed automatically",
                    "renew it if it is not"));
        }
        return findings;
    }

    /** A CA that no certificate of the cluster depends on may run out. Consul's old roots and cross-signatures are meant to. */
    private static Finding ofSpare(Finding finding, ScanCollector.Seen known) {
        boolean filed = known.sightings.stream()
                .anyMatch(each -> each.how() != Sighting.How.PUBLISHED && each.how() != Sighting.How.SERVED);
        return new Finding(
                finding.code(),
                finding.severity()
                        .atMost(filed || known.automatic == null ? Finding.Severity.WARNING : Finding.Severity.INFO),
                finding.message() + "; no certificate that was seen depends on it",
                filed
                        ? "take it out of the bundle once nothing else needs it"
                        : "nothing, unless services still have leaves from it");
    }

    /** A file's name only hints at its job, which is not enough to hold it to the servers' rules. */
    private boolean isForServers(ScanCollector.Seen known) {
        return cluster
                || known.jobs.stream()
                        .anyMatch(job -> job.isForCluster() && job.severity() == Finding.Severity.CRITICAL);
    }

    private Optional<Finding> unsupported(PathBuilder.Verdict verdict, ScanCollector.Seen known) {
        Cert cert = verdict.path().get(0);
        boolean certain = isForServers(known);
        return GoPathRules.objection(verdict.path())
                // For a certificate of some other program, weak-hash says enough.
                .filter(why -> certain || !cert.signature().contains("SHA1"))
                .filter(why -> !verdict.anchored()
                        || (chains.byStandard(cert).trusted()
                                && !chains.of(cert).trusted()))
                .map(why -> new Finding(
                        Finding.Code.UNSUPPORTED,
                        certain ? Finding.Severity.CRITICAL : Finding.Severity.WARNING,
                        "current Consul and CockroachDB refuse it: " + why,
                        "issue it again without that, with an RSA or P-256 key and SHA-256"));
    }

    private Optional<Finding> trust(PathBuilder.Verdict verdict, ScanCollector.Seen known) {
        Cert cert = verdict.path().get(0);
        if (cert.hasEmptyIssuer()) {
            return Optional.of(
                    new Finding(
                            Finding.Code.EMPTY_ISSUER,
                            Finding.Severity.CRITICAL,
                            "its issuer is empty, so Java and many other clients cannot even read it",
                            "give the CA a subject; some Consul versions leave that of a secondary datacenter's intermediate empty"));
        }
        if (verdict.defect().isEmpty()) {
            return Optional.empty();
        }
        if (known.unseenIssuerEnd != null && !verdict.anchored()) {
            return Optional.of(new Finding(
                    Finding.Code.UNTRUSTED,
                    Finding.Severity.WARNING,
                    "its path could not be checked, because Keyturn does not have the nodes' own CA",
                    "add ca.crt to the cluster's CA file"));
        }
        return Optional.of(new Finding(
                Finding.Code.UNTRUSTED,
                trustStated || verdict.anchored() ? Finding.Severity.CRITICAL : Finding.Severity.WARNING,
                "it is not trusted: " + verdict.defect(),
                verdict.anchored()
                        ? "issue it again under a CA that may sign it"
                        : cluster
                                ? "issue it under the cluster's CA, or add its CA to the cluster's CA file"
                                : verdict.top().isSelfIssued()
                                        ? "if that root is yours, trust it (--trust F)"
                                        : "add the missing intermediate, or name its root (--trust F)"));
    }

    /** A client has only its roots and what the port sends, whatever other targets add here. A cluster's nodes have bundles. */
    private List<Finding> incomplete(PathBuilder.Verdict verdict, ScanCollector.Seen known) {
        List<Cert> path = verdict.path();
        if (cluster || !verdict.trusted() || path.size() < 3) {
            return List.of();
        }
        List<Cert> between = path.subList(1, path.size() - 1);
        return known.servedWith.entrySet().stream()
                .filter(port -> !port.getValue().containsAll(between)
                        && !new PathBuilder(port.getValue(), anchors, horizon.now())
                                .byStandard(path.get(0))
                                .trusted())
                .map(port -> new Finding(
                        Finding.Code.INCOMPLETE_CHAIN,
                        trustStated ? Finding.Severity.CRITICAL : Finding.Severity.WARNING,
                        port.getKey() + " sends it without "
                                + between.stream()
                                        .filter(each -> !port.getValue().contains(each))
                                        .map(each -> "'" + each.name() + "'")
                                        .collect(joining(" and "))
                                + ", so a client that has only the root cannot verify it",
                        "append that to the certificate's file, and reload"))
                .toList();
    }

    private boolean hasLiveTwin(Cert authority) {
        return Stream.concat(anchors.stream(), seen.keySet().stream())
                .anyMatch(each -> each.isAuthority() && each.isValidAt(horizon.now()) && each.isTwinOf(authority));
    }

    private static List<Finding> strength(Cert cert) {
        List<Finding> findings = new ArrayList<>(0);
        if (cert.key().isWeak()) {
            findings.add(new Finding(
                    Finding.Code.WEAK_KEY,
                    Finding.Severity.WARNING,
                    "its key is only " + cert.key(),
                    "issue it again with RSA 2048 or P-256"));
        }
        if (cert.signature().startsWith("MD") || cert.signature().contains("SHA1")) {
            boolean root = cert.isAuthority() && cert.isSelfIssued();
            findings.add(new Finding(
                    Finding.Code.WEAK_HASH,
                    root ? Finding.Severity.INFO : Finding.Severity.WARNING,
                    "it is signed with "
                            + (cert.signature().startsWith("MD")
                                    ? cert.signature().substring(0, 3)
                                    : "SHA-1")
                            + (root
                                    ? ", which does not matter for a root's own signature"
                                    : ", which current clients refuse"),
                    root ? "nothing" : "issue it again with SHA-256"));
        }
        return findings;
    }
}
