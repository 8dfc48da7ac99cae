package dev.keyturn.cert.inventory.check;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Finding.Code;
import dev.keyturn.cert.inventory.Finding.Severity;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.InventoryItem.Kind;
import dev.keyturn.cert.inventory.InventoryItem.Link;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.pki.path.GoPathRules;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.path.PathBuilder.Verdict;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.Der;
import java.time.Duration;
import java.time.Instant;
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

    private final ScanCollector survey;
    private final Instant now;
    private final boolean trustStated;
    private final PathBuilder chains;

    CertificateChecks(ScanCollector survey, boolean trustStated) {
        this.survey = survey;
        this.now = survey.horizon.now();
        this.trustStated = trustStated;
        this.chains = survey.paths();
    }

    List<InventoryItem> items() {
        List<Cert> all = survey.certificates();
        List<Verdict> verdicts = all.parallelStream().map(this::judge).toList();
        UnusedCas spares = new UnusedCas(verdicts, survey);
        Map<X500Principal, List<Cert>> namesakes =
                all.stream().filter(Cert::isAuthority).collect(Collectors.groupingBy(Cert::subject));
        namesakes.values().removeIf(CertificateChecks::canBeToldApart);
        return verdicts.parallelStream()
                .map(verdict -> item(verdict, spares, namesakes.keySet()))
                .toList();
    }

    private Verdict judge(Cert cert) {
        survey.cancellation.check();
        return isForServers(cert) ? chains.of(cert) : chains.byStandard(cert);
    }

    private static boolean canBeToldApart(List<Cert> namesakes) {
        return namesakes.stream().map(each -> each.key().id()).distinct().count() < 2
                || namesakes.stream()
                        .noneMatch(each -> each.extensions().keyId().isEmpty());
    }

    private InventoryItem item(Verdict verdict, UnusedCas spares, Set<X500Principal> ambiguous) {
        Cert cert = verdict.certificate();
        ScanCollector.Seen known = survey.known(cert);
        boolean spiffe = cert.extensions().uris().stream().anyMatch(uri -> uri.startsWith("spiffe://"));
        boolean shortLived = Duration.between(cert.notBefore(), cert.notAfter()).compareTo(SHORT_LIFE) <= 0;
        Kind leafKind = requireNonNullElse(known.automatic, spiffe || shortLived) ? Kind.AUTOMATIC : Kind.CERTIFICATE;
        InventoryItem item = new InventoryItem(
                cert.sha256(),
                cert.isAuthority() ? Kind.AUTHORITY : leafKind,
                cert.name(),
                Cert.text(cert.subject()),
                Cert.text(cert.issuer()),
                cert.notBefore(),
                cert.notAfter(),
                cert.base64(),
                standing(verdict, known),
                List.copyOf(known.sightings),
                List.of());

        Optional<Finding> unsupported = unsupported(verdict);
        List<Finding> findings = new ArrayList<>(known.findings);
        Stream.concat(dates(item, verdict, known.automatic == null && !spiffe).stream(), unsupported.stream())
                .forEach(each -> findings.add(spares.mayEnd(verdict) ? ofSpare(each, known) : each));
        trust(verdict, known)
                .filter(each -> unsupported.isEmpty() || !verdict.meetsStandard())
                .ifPresent(each -> findings.add(spares.isSuperseded(verdict) ? ofSpare(each, known) : each));
        known.jobs.forEach(job -> findings.addAll(job.checkPath(cert, chains)));
        if (!survey.isCluster() && cert.isAuthority() && cert.notAfter().isBefore(now) && hasLiveTwin(cert)) {
            String remedy = "take it out of the file or chain; the same CA has a certificate that is still valid";
            findings.replaceAll(each -> each.code().as(each.severity(), each.message(), remedy));
        }
        findings.addAll(incomplete(verdict, known));
        findings.addAll(strength(cert));
        if (cert.isAuthority() && ambiguous.contains(cert.subject())) {
            findings.add(Code.AMBIGUOUS_CA.warning(
                    "another CA has the same subject and another key, and no key identifier tells them apart; OpenSSL clients such as curl and psql try only the first in a bundle",
                    "give a new CA a subject of its own, and key identifiers"));
        }
        return item.with(item.sightings(), findings.stream().distinct());
    }

    private InventoryItem.Standing standing(Verdict verdict, ScanCollector.Seen known) {
        Cert cert = verdict.certificate();
        List<Link> above =
                new ArrayList<>(verdict.path().stream().skip(1).map(Link::to).toList());
        String issuerName = cert.issuer().equals(cert.subject())
                ? cert.name()
                : above.isEmpty() ? Der.shortName(cert.issuer()) : above.get(0).name();
        if (known.unseenIssuerEnd != null && !verdict.anchored()) {
            above.add(new Link("", Der.shortName(verdict.top().issuer()), known.unseenIssuerEnd));
        }
        List<String> signers = chains.issuersOf(cert).stream().map(Cert::sha256).toList();
        return new InventoryItem.Standing(
                verdict.trusted(),
                above,
                signers,
                cert.isAuthority() ? cert.key().id() : "",
                issuerName);
    }

    /** A guess means that nothing but a short life could suggest that it is renewed automatically. */
    private List<Finding> dates(InventoryItem item, Verdict verdict, boolean guess) {
        List<Finding> findings = new ArrayList<>();
        Cert early = verdict.path().stream()
                .filter(each -> now.isBefore(each.notBefore()))
                .findFirst()
                .orElse(null);
        if (early != null) {
            String subject = early.equals(verdict.certificate()) ? "it" : "'" + early.name() + "', on its path,";
            findings.add(Code.NOT_YET_VALID.critical(
                    subject + " is not valid until " + PlainText.time(early.notBefore()),
                    "check the clocks of this machine and of the CA, or wait until then"));
        }
        boolean expired = item.notAfter().isBefore(now);
        String expires = "it expires in " + Durations.roughly(Duration.between(now, item.end()));
        if (item.limit().isPresent()) {
            String limit = "'" + item.limit().get().name() + "'";
            String remedy = "renew " + limit + ", or issue this one again under a CA that lasts";
            findings.add(Code.OUTLIVES_ISSUER.warning(
                    "it says " + PlainText.time(item.notAfter()) + ", but stops working with " + limit + " on "
                            + PlainText.time(item.end()),
                    remedy));
            String subject = (expired ? "it has expired, and " : "") + limit + ", on its path,";
            survey.horizon.ofEnd(subject, item.end(), remedy).ifPresent(findings::add);
        } else if (item.kind() != Kind.AUTOMATIC || expired) {
            String remedy = switch (item.kind()) {
                case AUTHORITY -> "roll over to a new CA, and issue again what this one signed";
                case AUTOMATIC -> "find out why it was not renewed, and restart its owner";
                default -> "issue it again, and reload whatever serves it";
            };
            survey.horizon.ofEnd("it", item.end(), remedy).ifPresent(findings::add);
        } else if (survey.horizon.isOverdue(verdict.certificate().notBefore(), item.notAfter())) {
            findings.add(Code.EXPIRING.critical(
                    "it is past 90% of its life and has not been renewed; " + expires,
                    "check its owner's log and token; an auto_encrypt client may need a restart"));
        } else if (guess) {
            String message = expires + ", and is so short-lived that it is taken to be renewed automatically";
            findings.add(Code.EXPIRING.as(Severity.INFO, message, "renew it if it is not"));
        }
        return findings;
    }

    /** A CA that no certificate of the cluster depends on may run out. Consul's old roots and cross-signatures are meant to. */
    private static Finding ofSpare(Finding finding, ScanCollector.Seen known) {
        boolean filed = known.sightings.stream()
                .anyMatch(each -> each.how() != Sighting.How.PUBLISHED && each.how() != Sighting.How.SERVED);
        Severity most = filed || known.automatic == null ? Severity.WARNING : Severity.INFO;
        String message = finding.message() + "; no certificate that was seen depends on it";
        String remedy = filed
                ? "take it out of the bundle once nothing else needs it"
                : "nothing, unless services still have leaves from it";
        return new Finding(finding.code(), finding.severity().atMost(most), message, remedy);
    }

    /** A file's name only hints at its job, which is not enough to hold it to the servers' rules. */
    private boolean isForServers(Cert cert) {
        return survey.isCluster()
                || survey.known(cert).jobs.stream()
                        .anyMatch(job -> job.isForCluster() && job.severity() == Severity.CRITICAL);
    }

    private Optional<Finding> unsupported(Verdict verdict) {
        Cert cert = verdict.certificate();
        boolean certain = isForServers(cert);
        return GoPathRules.objection(verdict.path())
                // For a certificate of some other program, weak-hash says enough.
                .filter(why -> certain || !cert.signature().contains("SHA1"))
                .filter(why -> !verdict.anchored()
                        || (chains.byStandard(cert).trusted()
                                && !chains.of(cert).trusted()))
                .map(why -> Code.UNSUPPORTED.as(
                        Severity.criticalIf(certain),
                        "current Consul and CockroachDB refuse it: " + why,
                        "issue it again without that, with an RSA or P-256 key and SHA-256"));
    }

    private Optional<Finding> trust(Verdict verdict, ScanCollector.Seen known) {
        if (verdict.certificate().hasEmptyIssuer()) {
            String remedy =
                    "give the CA a subject; some Consul versions leave that of a secondary datacenter's intermediate empty";
            return Optional.of(Code.EMPTY_ISSUER.critical(
                    "its issuer is empty, so Java and many other clients cannot even read it", remedy));
        }
        if (verdict.defect().isEmpty()) {
            return Optional.empty();
        }
        String message = "it is not trusted: " + verdict.defect();
        if (verdict.anchored()) {
            return Optional.of(Code.UNTRUSTED.critical(message, "issue it again under a CA that may sign it"));
        }
        if (known.unseenIssuerEnd != null) {
            return Optional.of(Code.UNTRUSTED.warning(
                    "its path could not be checked, because Keyturn does not have the nodes' own CA",
                    "add ca.crt to the cluster's CA file"));
        }
        String remedy = survey.isCluster()
                ? "issue it under the cluster's CA, or add its CA to the cluster's CA file"
                : verdict.top().isSelfIssued()
                        ? "if that root is yours, trust it (--trust F)"
                        : "add the missing intermediate, or name its root (--trust F)";
        return Optional.of(Code.UNTRUSTED.as(Severity.criticalIf(trustStated), message, remedy));
    }

    /** A client has only its roots and what the port sends, whatever other targets add here. A cluster's nodes have bundles. */
    private List<Finding> incomplete(Verdict verdict, ScanCollector.Seen known) {
        List<Cert> path = verdict.path();
        if (survey.isCluster() || !verdict.trusted() || path.size() < 3) {
            return List.of();
        }
        List<Finding> findings = new ArrayList<>();
        known.servedWith.forEach((port, sent) -> {
            String missing = path.subList(1, path.size() - 1).stream()
                    .filter(each -> !sent.contains(each))
                    .map(each -> "'" + each.name() + "'")
                    .collect(joining(" and "));
            if (!missing.isEmpty() && !survey.asClientSees(path.get(0), sent).trusted()) {
                findings.add(Code.INCOMPLETE_CHAIN.as(
                        Severity.criticalIf(trustStated),
                        port + " sends it without " + missing + ", so a client that has only the root cannot verify it",
                        "append that to the certificate's file, and reload"));
            }
        });
        return findings;
    }

    private boolean hasLiveTwin(Cert authority) {
        return Stream.concat(survey.anchors.stream(), survey.seen.keySet().stream())
                .anyMatch(each -> each.isAuthority() && each.isValidAt(now) && each.isTwinOf(authority));
    }

    private static List<Finding> strength(Cert cert) {
        List<Finding> findings = new ArrayList<>(0);
        if (cert.key().isWeak()) {
            findings.add(
                    Code.WEAK_KEY.warning("its key is only " + cert.key(), "issue it again with RSA 2048 or P-256"));
        }
        String signature = cert.signature();
        if (signature.startsWith("MD") || signature.contains("SHA1")) {
            String signed = "it is signed with " + (signature.startsWith("MD") ? signature.substring(0, 3) : "SHA-1");
            if (cert.isAuthority() && cert.isSelfIssued()) {
                String message = signed + ", which does not matter for a root's own signature";
                findings.add(Code.WEAK_HASH.as(Severity.INFO, message, "nothing"));
            } else {
                String message = signed + ", which current clients refuse";
                findings.add(Code.WEAK_HASH.warning(message, "issue it again with SHA-256"));
            }
        }
        return findings;
    }
}
