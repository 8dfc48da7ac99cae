package dev.keyturn.join.token;

import static java.util.Objects.requireNonNullElse;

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
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds what an administrator asks a join token for.
 *
 * @param node for Consul; empty to name it after its first DNS name
 * @param server it admits a Consul server, and not a client
 * @param peers for CockroachDB's {@code --join}; empty for the cluster's own nodes
 */
public record JoinRequest(
        List<String> hosts,
        String node,
        Endpoint address,
        Duration ttl,
        @Nullable Duration certLifetime,
        List<String> peers,
        boolean server) {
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
            List<String> peers,
            boolean server) {
        return new JoinRequest(
                HostNames.parse(hosts),
                node.strip(),
                Endpoint.advertised(address),
                ttl,
                certLifetime,
                Endpoint.advertised(peers).stream().map(Endpoint::authority).toList(),
                server);
    }

    /** Returns the command line that makes the same request. */
    public String command(String cluster) {
        List<String> words = new ArrayList<>(List.of("keyturn", "join-token", "create", "--cluster", cluster));
        words.addAll(List.of("--host", String.join(",", hosts), "--address", address.authority()));
        words.addAll(List.of("--ttl", Durations.format(ttl)));
        if (server) {
            words.add("--server");
        }
        if (!node.isEmpty()) {
            words.addAll(List.of("--node", node));
        }
        if (certLifetime != null) {
            words.addAll(List.of("--cert-lifetime", Durations.format(certLifetime)));
        }
        if (!peers.isEmpty()) {
            words.addAll(List.of("--join", String.join(",", peers)));
        }
        return PlainText.shellLine(words) + " --out join.token";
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
