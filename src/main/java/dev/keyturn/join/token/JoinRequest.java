package dev.keyturn.join.token;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.LeafIssuer;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.x509.HostNames;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds what an administrator asks a join token for.
 *
 * @param node for Consul; empty to name it after its first DNS name
 * @param peers for CockroachDB's {@code --join}; empty for the cluster's own nodes
 */
public record JoinRequest(
        List<String> hosts,
        String node,
        Endpoint address,
        Duration ttl,
        @Nullable Duration certLifetime,
        List<String> peers) {
    public static final Duration USUAL_TTL = Duration.ofMinutes(30);
    private static final Duration LONGEST_TTL = Duration.ofDays(30);

    public JoinRequest {
        if (hosts.isEmpty()) {
            throw new BadInputException(
                    "the token is bound to no name", "give the node's DNS names or addresses (--host NAME)");
        }
        if (ttl.toSeconds() < 1 || ttl.compareTo(LONGEST_TTL) > 0) {
            throw new BadInputException(
                    "a join token cannot last " + Durations.format(ttl),
                    "choose between 1s and " + Durations.format(LONGEST_TTL));
        }
        LeafIssuer.requireLifetime(certLifetime);
    }

    /** Makes a request from what was typed. Lists have commas or spaces between their entries. */
    public static JoinRequest of(
            List<String> hosts,
            String node,
            String address,
            Duration ttl,
            @Nullable Duration certLifetime,
            List<String> peers) {
        return new JoinRequest(
                HostNames.parse(hosts),
                node.strip(),
                Endpoint.advertised(address),
                ttl,
                certLifetime,
                Endpoint.advertised(peers).stream().map(Endpoint::authority).toList());
    }

    /** Returns the command line that makes the same request. */
    public String command(String cluster) {
        return Stream.of(
                        List.of(
                                "keyturn",
                                "join-token",
                                "create",
                                "--cluster",
                                cluster,
                                "--host",
                                String.join(",", hosts),
                                "--address",
                                address.authority(),
                                "--ttl",
                                Durations.format(ttl)),
                        node.isEmpty() ? List.<String>of() : List.of("--node", node),
                        certLifetime == null
                                ? List.<String>of()
                                : List.of("--cert-lifetime", Durations.format(certLifetime)),
                        peers.isEmpty() ? List.<String>of() : List.of("--join", String.join(",", peers)),
                        List.of("--out", "join.token"))
                .flatMap(List::stream)
                .map(PlainText::shellWord)
                .collect(joining(" "));
    }

    /** Throws if the servers would refuse the certificate. Returns the warning, if that will be cut short. */
    public List<String> checkSigner(Authority authority, CertificateProfile profile, Instant now) {
        authority.requireFitFor(profile);
        return now.plus(requireNonNullElse(certLifetime, CertificateProfile.LIFETIME))
                        .isAfter(authority.end())
                ? List.of("The certificate will end with its CA, at " + PlainText.time(authority.end()) + ".")
                : List.of();
    }
}
