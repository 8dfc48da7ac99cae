package dev.keyturn.cert.inventory;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Worded;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thing that expires.
 *
 * @param id a certificate's SHA-256; for the other kinds, whatever tells one from another
 * @param detail a certificate's DER in base64, a token's accessor, or empty
 * @param notBefore null where only the end is known
 * @param standing null unless it is a certificate whose path could be judged
 */
public record InventoryItem(
        String id,
        Kind kind,
        String name,
        @Nullable String subject,
        @Nullable String issuer,
        @Nullable Instant notBefore,
        Instant notAfter,
        String detail,
        @Nullable Standing standing,
        List<Sighting> sightings,
        List<Finding> findings) {
    public static final Comparator<InventoryItem> SOONEST_FIRST = Comparator.comparing(InventoryItem::end)
            .thenComparing(InventoryItem::name)
            .thenComparing(InventoryItem::id);

    /** Tells what sort of thing expires. */
    public enum Kind implements Worded {
        AUTHORITY,
        CERTIFICATE,
        /** It is a short-lived certificate that its owner renews by itself. */
        AUTOMATIC,
        /** It is a certificate that is known only from what a node says of it. */
        REPORTED,
        TOKEN,
        LICENCE;

        public boolean isCertificate() {
            return this != TOKEN && this != LICENCE;
        }
    }

    /** A certificate on a path. The ID is empty for one that is only reported. */
    public record Link(String id, String name, Instant notAfter) {
        public static Link to(Cert certificate) {
            return new Link(certificate.sha256(), certificate.name(), certificate.notAfter());
        }
    }

    /**
     * Tells how a certificate stands among the others.
     *
     * @param above its best path, from its issuer up
     * @param signers the IDs of all that could be its issuer, such as a root and its cross-signed copy
     * @param twins equal for the certificates that stand for one CA
     */
    public record Standing(boolean trusted, List<Link> above, List<String> signers, String twins, String issuerName) {}

    /** Returns when it stops working: its own end, or that of a certificate above it. */
    public Instant end() {
        return limit().map(Link::notAfter).orElse(notAfter);
    }

    /** Returns the certificate above it that ends before it does. */
    public Optional<Link> limit() {
        Link first = null;
        for (Link link : standing == null ? List.<Link>of() : standing.above) {
            if (link.notAfter.isBefore(first == null ? notAfter : first.notAfter)) {
                first = link;
            }
        }
        return Optional.ofNullable(first);
    }

    /**
     * Returns whether it stops working by then if nobody acts. An automatic certificate is renewed by then, unless it is
     * overdue or a CA on its path ends.
     */
    public boolean stopsBy(Instant time) {
        boolean renewed = kind == Kind.AUTOMATIC
                && findings.stream()
                        .noneMatch(each -> each.severity() == Finding.Severity.CRITICAL && each.isAboutTheEnd());
        return renewed
                ? standing != null && standing.above.stream().anyMatch(link -> !link.notAfter.isAfter(time))
                : !end().isAfter(time);
    }

    /** Returns the name under which the views group it, which is empty if it has no issuer. */
    public String issuerName() {
        return standing != null ? standing.issuerName : requireNonNullElse(issuer, "");
    }

    public boolean isSelfIssued() {
        return subject != null && subject.equals(issuer);
    }

    public boolean hasCertificate() {
        return kind.isCertificate() && kind != Kind.REPORTED;
    }

    public Optional<Cert> certificate() {
        return hasCertificate() ? Cert.parse(Base64.getDecoder().decode(detail)) : Optional.empty();
    }

    /** Returns the first finding, since they are kept worst first. */
    public Optional<Finding> worst() {
        return findings.isEmpty() ? Optional.empty() : Optional.of(findings.get(0));
    }

    /** Returns whether it has a finding that is more than information. */
    public boolean isPressing() {
        return has(Finding.Severity.CRITICAL) || has(Finding.Severity.WARNING);
    }

    public boolean has(Finding.Severity severity) {
        return !findings.isEmpty() && findings.get(0).severity() == severity;
    }

    /**
     * Returns the clusters and nodes, files or addresses that it was seen at. Where nodes have it, their cluster alone is
     * left out.
     */
    public List<String> owners() {
        boolean onNodes = sightings.stream().anyMatch(each -> !each.node().isEmpty());
        return sightings.stream()
                .filter(each ->
                        !onNodes || !each.node().isEmpty() || each.cluster().isEmpty())
                .map(Sighting::owner)
                .distinct()
                .toList();
    }

    /** Returns a copy with these sightings, and with these findings in their order, worst first. */
    public InventoryItem with(List<Sighting> where, Stream<Finding> found) {
        return with(this, where, found);
    }

    /** Merges two scans' views of one thing. It stands as it does in the one where it stands worse. */
    public InventoryItem merged(InventoryItem other) {
        InventoryItem worse =
                other.end().isBefore(end()) || (other.standing != null && !other.standing.trusted) ? other : this;
        Stream<Sighting> where = Stream.concat(sightings.stream(), other.sightings.stream());
        Stream<Finding> found = Stream.concat(findings.stream(), other.findings.stream());
        return with(worse, where.distinct().toList(), found.distinct());
    }

    private InventoryItem with(InventoryItem judged, List<Sighting> where, Stream<Finding> found) {
        List<Finding> sorted = found.sorted(Finding.WORST_FIRST).toList();
        return new InventoryItem(
                id, judged.kind, name, subject, issuer, notBefore, notAfter, detail, judged.standing, where, sorted);
    }
}
