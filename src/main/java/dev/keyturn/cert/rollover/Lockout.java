package dev.keyturn.cert.rollover;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.LeafIssuer;
import dev.keyturn.cert.journal.Aftermath;
import dev.keyturn.cert.journal.CaTransition;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.CockroachSessions;
import dev.keyturn.cert.renewal.CertRun;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.FanOut;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.issue.CertificateSigner;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.model.Remedy;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Ends the rollover for a stolen key. It ends the sessions that the key could have opened, and shows that the old CA opens no port. */
record Lockout(CertRun run) {
    private static final Duration BRIEF = Duration.ofMinutes(10);

    void complete() {
        CaTransition cas = run.now().cas();
        Authority next = run.authorities().find(cas.next()).orElseThrow();
        String stolen = requireNonNull(run.now().request().stolen());
        run.doing("Offering every port a certificate from the old CA.");
        CertificateProfile probe = new CertificateProfile("keyturn-probe", "", List.of(), false, true);
        Instant now = run.clock.instant();
        Optional<CertifiedKey> old = run.authorities()
                .trustedBy(run.now().cluster(), cas.old(), now)
                .flatMap(authority -> Attempt.of(() -> issue(authority, probe)))
                .or(() -> Optional.ofNullable(cas.ownCertificate())
                        .filter(own -> Certificates.split(own.chainPem()).get(0).isValidAt(now)));
        Optional<CertifiedKey> fresh = Attempt.of(() -> issue(next, probe));
        CertifiedKey stranger = CertificateSigner.selfSigned("keyturn-probe", now);
        List<Aftermath.PortCheck> ports = FanOut.flatMap(
                run.now().sites(),
                site -> site.ports().stream()
                        .map(port -> new Aftermath.PortCheck(
                                site.name(), port.word(), outcome(site, port, old, fresh, stranger)))
                        .toList());
        change(aftermath -> aftermath.checked(ports));
        if (requireNonNull(run.now().aftermath()).sessions().isEmpty()) {
            run.doing("Ending sessions.");
            endSessions(stolen, next);
        }
    }

    /** A refusal counts only beside a certificate that the port takes, or it might refuse for another reason. */
    private Aftermath.Outcome outcome(
            CertNode site,
            CertNode.Port port,
            Optional<CertifiedKey> old,
            Optional<CertifiedKey> fresh,
            CertifiedKey stranger) {
        Predicate<CertifiedKey> admits = identity -> run.fleet().admits(port, identity);
        if (admits.test(stranger)) {
            return Aftermath.Outcome.VERIFIES_NONE;
        }
        if (old.filter(admits).isPresent()) {
            throw new KeyturnException(
                    ErrorCode.NOT_SERVED,
                    "the " + port.word() + " port of " + site.name() + " still takes a certificate from the old CA",
                    "restart that node, or find which other file has that CA; then resume");
        }
        return old.isPresent() && (site.listsOthers() || fresh.filter(admits).isPresent())
                ? Aftermath.Outcome.REFUSES
                : Aftermath.Outcome.UNKNOWN;
    }

    private void endSessions(String stolen, Authority next) {
        Optional<String> ended =
                run.fleet().endSessions(new NodePattern(stolen), run.now().sites(), profile -> issue(next, profile));
        if (ended.isEmpty()) {
            change(aftermath -> aftermath.leaving(new Aftermath.Leftover(
                    "Sessions",
                    "Keyturn has no host access to end them, so run as root: " + CockroachSessions.END_WEB_SESSIONS
                            + "; and cancel the SQL sessions",
                    null)));
        } else {
            if (run.fleet().saved instanceof SavedCockroach cluster && cluster.cookie() != null) {
                change(aftermath -> aftermath.leaving(new Aftermath.Leftover(
                        "Keyturn's own cookie",
                        "its session has ended too, so save a new one: keyturn cluster update --cookie-file F",
                        Remedy.CONNECTION)));
            }
            change(aftermath -> aftermath.ended(ended.get()));
        }
    }

    private void change(UnaryOperator<Aftermath> change) {
        run.commit(edit -> edit.aftermath = change.apply(requireNonNull(edit.aftermath)));
    }

    private CertifiedKey issue(Authority authority, CertificateProfile profile) {
        KeyPair keys = Keys.generate();
        List<Cert> chain = new LeafIssuer(authority, run.clock)
                .sign(CertificateRequest.of(keys, profile), profile, authority.keyPem() == null ? null : BRIEF);
        return new CertifiedKey(Certificates.join(chain), Keys.pem(keys.getPrivate()));
    }
}
