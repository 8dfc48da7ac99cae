package dev.keyturn.cert.authority;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.host.CommandResult;
import dev.keyturn.host.Workstation;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Has a CA sign one leaf, and checks what comes of it. */
public record LeafIssuer(Authority authority, Clock clock) {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration LONGEST = Duration.ofDays(36_500);

    public static void requireLifetime(@Nullable Duration lifetime) {
        if (lifetime != null && (lifetime.toSeconds() < 1 || lifetime.compareTo(LONGEST) > 0)) {
            throw new BadInputException(
                    "a certificate cannot last " + Durations.format(lifetime),
                    "choose between 1s and " + Durations.format(LONGEST));
        }
    }

    /**
     * Returns the leaf, then the intermediates that a peer needs. Only the key is taken from the request.
     *
     * @param lifetime null for the usual one, which a command may overrule
     */
    public List<Cert> sign(CertificateRequest request, CertificateProfile profile, @Nullable Duration lifetime) {
        requireLifetime(lifetime);
        Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);

        if (!authority.end().isAfter(now)) {
            throw new KeyturnException(
                    ErrorCode.CA_EXPIRED,
                    "'" + authority.name() + "' expired at " + PlainText.time(authority.end()),
                    "give it new dates ('keyturn ca renew'), or move the cluster to a new CA");
        }
        authority.requireFitFor(profile);
        Duration length = Durations.shorter(
                requireNonNullElse(lifetime, CertificateProfile.LIFETIME), Duration.between(now, authority.end()));
        Instant start = now.minus(Durations.shorter(Authority.BACKDATING, length.dividedBy(20)));
        List<Cert> made = authority.keyPem() == null
                ? byCommand(request, profile, length)
                : List.of(authority.signer().leaf(profile, request.key(), start, now.plus(length)));
        Cert leaf = made.stream()
                .filter(each -> each.key().id().equals(request.keyId()))
                .findFirst()
                .orElseThrow(() -> wrong("it is for another key"));
        profile.differenceOf(leaf).ifPresent(difference -> {
            throw wrong(difference);
        });
        if (lifetime != null && leaf.notAfter().isAfter(now.plus(lifetime).plus(Authority.BACKDATING))) {
            throw wrong("it lasts until " + PlainText.time(leaf.notAfter()) + ", and " + Durations.format(lifetime)
                    + " was asked for");
        }
        return pathOf(leaf, made);
    }

    private List<Cert> pathOf(Cert leaf, List<Cert> made) {
        Instant now = clock.instant();
        if (leaf.notAfter().isBefore(now) || leaf.notBefore().isAfter(now.plus(Authority.BACKDATING))) {
            throw wrong(
                    "it is valid from " + PlainText.time(leaf.notBefore()) + " to " + PlainText.time(leaf.notAfter()));
        }
        List<Cert> pool =
                Stream.concat(made.stream(), authority.chain().stream()).toList();
        Instant start = leaf.notBefore().isAfter(now) ? leaf.notBefore() : now;
        PathBuilder.Verdict verdict = new PathBuilder(pool, List.of(authority.top()), start).of(leaf);
        if (!verdict.trusted() || verdict.path().stream().noneMatch(authority.certificate()::isTwinOf)) {
            throw wrong(verdict.defect().isEmpty() ? "it has no valid path through that CA" : verdict.defect());
        }
        if (verdict.limit().notAfter().isBefore(leaf.notAfter())) {
            throw wrong("it would outlive '" + verdict.limit().name() + "'");
        }
        return verdict.path().stream()
                .filter(each -> each.equals(leaf) || !each.isSelfIssued())
                .toList();
    }

    private List<Cert> byCommand(CertificateRequest request, CertificateProfile profile, Duration length) {
        request.excessOver(profile).ifPresent(excess -> {
            throw new BadInputException(
                    "the request cannot be handed to the sign command: " + excess,
                    "make one with nothing but the subject and names that it is to have");
        });
        Map<String, String> wanted = Map.of(
                "KEYTURN_COMMON_NAME",
                profile.commonName(),
                "KEYTURN_DNS_NAMES",
                String.join(",", profile.dnsNames()),
                "KEYTURN_IP_ADDRESSES",
                String.join(",", profile.addresses()),
                "KEYTURN_USAGES",
                profile.usages(),
                "KEYTURN_TTL",
                length.toSeconds() + "s");
        String command = requireNonNull(authority.signCommand());
        byte[] input = request.pem().getBytes(UTF_8);
        CommandResult result = Workstation.ask(command, Path.of(authority.folder()), wanted, input, PATIENCE)
                .orElseThrow(() -> failed("was ended after " + Durations.format(PATIENCE), "it must not ask anything"));
        if (result.status() != 0) {
            String said = result.output().isBlank() ? "" : "it said: " + PlainText.excerpt(result.output(), 400);
            throw failed("ended with status " + result.status(), said);
        }
        List<Cert> printed = CertificateFile.read(result.output(), "its output").intactCertificates();
        if (printed.isEmpty()) {
            throw failed("printed no certificate, or a damaged one", "it must print the chain as PEM");
        }
        return printed;
    }

    private static KeyturnException failed(String how, String hint) {
        return new KeyturnException(ErrorCode.SIGN_COMMAND_FAILED, "the sign command " + how, hint);
    }

    private KeyturnException wrong(String why) {
        return new KeyturnException(
                ErrorCode.SIGNED_WRONGLY,
                "the certificate from '" + authority.name() + "' was not accepted: " + why,
                authority.keyPem() == null
                        ? "correct the sign command, which finds what is wanted in its environment"
                        : "check the CA's constraints");
    }
}
