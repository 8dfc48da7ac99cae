package dev.keyturn.cert.renewal;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.LeafIssuer;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.join.token.Enrolments;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Sections;
import java.security.KeyPair;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The certificate that is to follow one in a node's file. */
public record RenewedCertificate(
        Cert present, Authority authority, CertRequest request, Sections preferences, Clock clock) {
    private static final Duration SHORTEST_KEPT = Duration.ofDays(30);

    /** Returns the same names and, for a certificate that a port serves, those that were added. */
    CertificateProfile profile(CertNode.Leaf leaf) {
        boolean served = leaf.role() == CertNode.Role.NODE || !leaf.ports().isEmpty();
        return CertificateProfile.like(present, served ? request.moreHosts() : List.of())
                .withExactSubject(leaf.planned().exactSubject());
    }

    /** It lasts as long as the present one did, unless that was under a month. Null leaves it to a sign command. */
    private @Nullable Duration lifetime() {
        Duration span =
                Duration.between(present.notBefore(), present.notAfter()).truncatedTo(ChronoUnit.DAYS);
        return Optional.ofNullable(request.lifetime())
                .or(() -> Enrolments.lifetimeFor(preferences, present))
                .orElse(
                        authority.keyPem() == null || span.compareTo(SHORTEST_KEPT) < 0
                                ? null
                                : Durations.shorter(span, Authority.LIFETIME));
    }

    /** Returns when one that is made now would end, at the latest. */
    Instant end() {
        Instant end = clock.instant().plus(requireNonNullElse(lifetime(), CertificateProfile.LIFETIME));
        return end.isAfter(authority.end()) ? authority.end() : end;
    }

    /** Returns the warning, if a sign command gave the certificate another lifetime than the plan asked for. */
    private Optional<String> surprise(CertNode site, Instant ends) {
        Instant asked = end();
        Duration off = Duration.between(asked, ends).abs();
        Duration leeway = Durations.shorter(
                Duration.ofDays(1), Duration.between(clock.instant(), asked).dividedBy(10));
        if (authority.keyPem() != null || off.compareTo(leeway) <= 0) {
            return Optional.empty();
        }
        return Optional.of("The sign command gave " + site.name() + " a certificate that ends on " + day(ends) + ", "
                + Durations.roughly(off) + (ends.isBefore(asked) ? " earlier" : " later") + " than the " + day(asked)
                + " that Keyturn asked for.");
    }

    static String day(Instant time) {
        return PlainText.time(time).substring(0, 10);
    }

    /** Returns the new chain, with the goal's bridge where the goal accepts that. */
    List<Cert> sign(CertificateRequest csr, CertNode site, CertNode.Leaf leaf, CertGoal goal, Consumer<String> warn) {
        requirePlanned(leaf);
        List<Cert> chain = new LeafIssuer(authority, clock).sign(csr, profile(leaf), lifetime());
        surprise(site, chain.get(0).notAfter()).ifPresent(warn);
        List<Cert> bridged = Stream.concat(
                        chain.stream(),
                        goal.bridge().stream()
                                .filter(each -> each.isTwinOf(authority.top()) && each.isValidAt(clock.instant())))
                .toList();
        return leaf.role() != CertNode.Role.CLIENT
                        && goal.trimmed(leaf, bridged).isEmpty()
                ? bridged
                : chain;
    }

    /** The file is the node's to write, and anybody's certificate is public. So it only counts if it says what the plan showed, or a renewal made it. */
    private void requirePlanned(CertNode.Leaf leaf) {
        CertificateProfile found = CertificateProfile.like(present, List.of());
        if (!leaf.planned().covers(found)
                && new CertRotations(preferences)
                        .all().stream()
                                .flatMap(rotation -> rotation.nodes().stream())
                                .filter(node -> node.issued().contains(present.sha256()))
                                .flatMap(node -> node.site().leaves().stream())
                                .noneMatch(each -> each.certificate().equals(leaf.certificate())
                                        && leaf.planned().covers(each.planned())
                                        && found.covers(leaf.planned()))) {
            throw new KeyturnException(
                    ErrorCode.FILE_DIFFERS,
                    leaf.certificate() + " has been replaced since the plan, by a certificate for '" + present.name()
                            + "' and " + present.hosts(),
                    "find out by whom; put the planned one back and resume, or roll back and plan again");
        }
    }

    /** Returns a client's certificate, with a key that is made here. */
    public CertifiedKey forClient() {
        KeyPair keys = Keys.generateLike(present.key());
        CertificateProfile profile = CertificateProfile.like(present, List.of());
        return new CertifiedKey(
                Certificates.join(new LeafIssuer(authority, clock)
                        .sign(CertificateRequest.of(keys, profile), profile, lifetime())),
                Keys.pem(keys.getPrivate()));
    }
}
