package dev.keyturn.cert.inventory.scan;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Secret;
import dev.keyturn.cert.inventory.Finding.Severity;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.cert.inventory.check.CertRequirements;
import dev.keyturn.cert.inventory.check.ChainChecks;
import dev.keyturn.cert.inventory.check.ScanCollector;
import dev.keyturn.cert.inventory.source.ScanTarget;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.pki.x509.Cert;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Scans files and addresses that belong to no cluster.
 *
 * @param trust replaces the system's roots; null to keep those
 * @param alsoTrusted is added to the system's roots
 * @param serverName sent to every port, and expected of it; null for each one's host
 * @param requirements for every leaf; null to go by files' names
 */
public record TargetScan(
        List<ScanTarget> targets,
        @Nullable List<Cert> trust,
        List<Cert> alsoTrusted,
        List<Secret> passwords,
        @Nullable String serverName,
        @Nullable CertRequirements requirements) {
    public ScanResult run(ScanContext scanning) {
        ScanCollector survey = scanning.survey("");
        FileSources files = new FileSources(survey, this);
        Set<TlsEndpoint> ports = new LinkedHashSet<>();
        for (ScanTarget target : targets) {
            if (target instanceof ScanTarget.Place place) {
                files.read(place.path());
            } else if (target instanceof ScanTarget.Given given) {
                files.read(given.name(), given.content());
            } else if (target instanceof ScanTarget.Port port) {
                ports.add(port.listener().named(serverName));
            }
        }
        files.pairKeys();
        // They are listed afterwards, so that their order is that of the targets.
        scanning.each(List.copyOf(ports), port -> shake(scanning, survey, port)).forEach(Runnable::run);
        if (requirements != null && survey.certificates().stream().allMatch(Cert::isAuthority)) {
            // 'openssl req -x509' marks a self-signed server certificate as a CA.
            survey.certificates().forEach(each -> survey.require(each, requirements));
        }
        survey.trust(trust != null ? trust : survey.certificates().isEmpty() ? List.of() : scanning.systemRoots());
        survey.trust(alsoTrusted);
        return survey.conclude(trust != null);
    }

    /** Probes the port, and returns the step that records the result in the survey. */
    private Runnable shake(ScanContext scanning, ScanCollector survey, TlsEndpoint port) {
        try {
            Handshake handshake = scanning.prober.certificates(port);
            List<String> names = List.of(requireNonNullElse(serverName, port.host()));
            CertRequirements needed = requireNonNullElse(
                    requirements,
                    CertRequirements.ofPort(port.toString(), names, Severity.criticalIf(serverName != null)));
            return () -> {
                ChainChecks.served(survey, handshake.chain(), "", port.toString());
                survey.require(handshake.leaf(), needed);
            };
        } catch (ConnectionException e) {
            return () -> survey.skip(port.toString(), e.messageAndHint());
        }
    }
}
