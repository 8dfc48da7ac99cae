package dev.keyturn.join.listener;

import dev.keyturn.activity.Activity;
import dev.keyturn.activity.Evidence;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.SignedCertificates;
import dev.keyturn.join.setup.JoinTarget;
import dev.keyturn.join.token.Enrolments;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinRecords;
import dev.keyturn.join.token.TrustedCas;
import dev.keyturn.net.message.Message;
import dev.keyturn.net.message.RejectionException;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Sections;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Signs a joined node's key again. The request's signature is all that the node shows, so its certificate may have expired. */
public record RenewalService(JoinTokens tokens) {

    /**
     * Holds what Keyturn itself knows of a cluster's CAs.
     *
     * @param trusted by Keyturn or, in a rollover, what every node is to trust now
     * @param retired those that rollovers have removed
     * @param signing empty unless a rollover is under way; then the roots to sign below
     * @param bridge what a certificate is sent with meanwhile
     */
    public record Course(List<Cert> trusted, List<Cert> retired, List<Cert> signing, List<Cert> bridge) {
        /** In a rollover, a few nodes do not tell what all of them accept. */
        TrustedCas over(TrustedCas seen) {
            if (signing.isEmpty()) {
                return seen;
            }
            Stream<Cert> bundle = Stream.concat(trusted.stream(), kept(seen.bundle()).stream());
            return TrustedCas.of(bundle.distinct().toList(), signing);
        }

        private List<Cert> kept(List<Cert> cas) {
            return cas.stream().filter(ca -> !retired.contains(ca)).toList();
        }
    }

    /**
     * Holds what a node is given.
     *
     * @param retired the fingerprints of the CAs that it is to drop. Any other that it has stays
     */
    public record Reissue(List<Cert> chain, List<Cert> bundle, List<String> retired) {
        public static Reissue of(Message message) {
            return new Reissue(
                    Certificates.split(message.get("chain")),
                    Certificates.split(message.get("bundle")),
                    message.get("retired").lines().toList());
        }

        private static Reissue dropping(List<Cert> gone, List<Cert> chain, List<Cert> bundle) {
            Stream<Cert> dropped = gone.stream().filter(ca -> !bundle.contains(ca));
            return new Reissue(
                    chain, bundle, dropped.map(Cert::sha256).distinct().toList());
        }

        Message message() {
            return new Message()
                    .put("chain", Certificates.join(chain))
                    .put("bundle", Certificates.join(bundle))
                    .put("retired", String.join("\n", retired));
        }
    }

    /** Returns the token whose node has this key. An unknown ID and another key get the same answer. */
    static JoinRecord authenticate(Sections sections, String id, CertificateRequest request) {
        return JoinRecords.read(sections)
                .find(id)
                .filter(token -> Enrolments.of(sections, token)
                        .filter(node -> node.keys().contains(request.keyId()))
                        .isPresent())
                .orElseThrow(() -> RejectionException.refused(
                        ErrorCode.KEY_UNKNOWN,
                        "the listener has no record of this key",
                        "it renews only a key that it signed at a join; a new join token gives the node one"));
    }

    /** The fingerprint is that of the node's certificate; empty if it has none, or one that it had from a renewal. */
    Reissue reissue(JoinRecord token, CertificateRequest request, String present, String from) {
        Preferences preferences = tokens.preferences();
        Clock clock = tokens.clock();
        Enrolments.Enrolment node = allowed(preferences, token.id(), request);
        if (!present.isEmpty() && !node.leaves().contains(present)) {
            throw RejectionException.refused(
                    ErrorCode.OPERATOR_PROVIDED,
                    "the node's certificate is not one that Keyturn gave it, and is never replaced automatically",
                    "move it away to have it renewed again");
        }
        RenewalRate rate = RenewalRate.of(token);
        // The rate is checked before the work, and the renewal is counted after it.
        rate.spend(node.rested(), clock.instant());
        Reissue reissue = sign(token, request, node.profile());
        String message = "Renewed the certificate of " + token.title() + " (join token " + token.id() + ") for " + from
                + ": " + reissue.chain.get(0).sha256();
        preferences.update(draft -> {
            Enrolments.Enrolment now = allowed(draft, token.id(), request);
            Enrolments.save(draft, token, now.renewedAt(clock.instant(), rate.spend(now.rested(), clock.instant())));
            Activity.Entry entry = new Activity.Entry(
                    clock.instant(), token.cluster(), Activity.RENEWED_BY_NODE, message, null, draft.author());
            Activity.add(draft, entry);
            Evidence.keepLastOfDay(draft, "renewal-" + token.id(), entry);
            SignedCertificates.add(draft, reissue.chain, token.place());
        });
        return reissue;
    }

    private Reissue sign(JoinRecord token, CertificateRequest request, CertificateProfile profile) {
        Course course = tokens.courses().apply(token.cluster());
        if (!course.signing.isEmpty()) {
            List<Cert> chain = tokens.sign(token, TrustedCas.of(course.signing, course.signing), request, profile);
            return Reissue.dropping(course.retired, chain, course.trusted);
        }
        List<Cert> atJoin = token.terms().trust().bundle();
        TrustedCas seen = ask(token.cluster()).orElse(null);
        if (seen != null) {
            // The node gets no CA that only some nodes have, since nobody is there to be warned.
            List<Cert> bundle = new ArrayList<>(seen.bundle());
            bundle.removeIf(ca -> !seen.common().contains(ca) && !course.trusted.contains(ca));
            List<Cert> gone = new ArrayList<>(course.retired);
            atJoin.stream().filter(ca -> !seen.bundle().contains(ca)).forEach(gone::add);
            return Reissue.dropping(gone, tokens.sign(token, seen, request, profile), bundle);
        }
        // A cluster that cannot be asked may have any CAs, so the node is then only sure to get the one that signed.
        Authorities authorities = tokens.preferences().get(Authorities.SECTION);
        Optional<Authority> own = authorities.trustedBy(
                token.cluster(), course.trusted, tokens.clock().instant());
        List<Cert> signing = own.isPresent() ? course.trusted : course.kept(atJoin);
        List<Cert> chain = tokens.sign(token, TrustedCas.of(signing, signing), request, profile);
        List<Cert> bundle = signing.stream()
                .filter(ca -> PathBuilder.leadsTo(chain, List.of(ca)))
                .toList();
        return Reissue.dropping(course.retired, chain, bundle);
    }

    private static Enrolments.Enrolment allowed(Sections sections, String id, CertificateRequest request) {
        JoinRecord token = authenticate(sections, id, request);
        if (token.revoked() != null) {
            throw RejectionException.refused(
                    ErrorCode.KEY_BARRED,
                    "the node's join token was revoked at " + PlainText.time(token.revoked())
                            + ", so its key is not renewed",
                    "a new join token gives the node another");
        }
        return Enrolments.of(sections, token).orElseThrow();
    }

    private Optional<TrustedCas> ask(String cluster) {
        try (JoinTarget destination = tokens.targets().apply(cluster)) {
            return destination.trust();
        } catch (KeyturnException e) {
            Logger.getLogger(RenewalService.class.getName()).log(Level.INFO, "a cluster's CAs are unknown", e);
            return Optional.empty();
        }
    }
}
