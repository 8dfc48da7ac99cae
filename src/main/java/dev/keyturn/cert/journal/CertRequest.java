package dev.keyturn.cert.journal;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.LeafIssuer;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.procedure.model.Resumption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an administrator asks for. A renewal has nodes; a rollover covers all.
 *
 * @param lifetime of the new leaves; null for about that of the old ones
 * @param key the path of Consul's key on each node; null to look for it
 * @param out the absolute folder for the files of nodes without host access
 * @param certificate the fingerprint of the only one to renew; null for all that the nodes serve or dial with
 * @param authority one of Keyturn's to move to or to renew; null to create one, with that name and lifetime
 * @param due only what ends within this time is renewed; null for all
 * @param stolen the node whose key was stolen, which a rollover leaves out and never goes back to; otherwise null
 */
public record CertRequest(
        CertRotation.Kind kind,
        List<NodePattern> nodes,
        List<NodePattern> without,
        List<String> moreHosts,
        @Nullable Duration lifetime,
        @Nullable String key,
        @Nullable String out,
        Set<ErrorCode> accepted,
        @Nullable String certificate,
        @Nullable String authority,
        String authorityName,
        @Nullable Duration authorityLifetime,
        @Nullable Duration due,
        @Nullable String stolen) {
    public CertRequest {
        LeafIssuer.requireLifetime(lifetime);
        LeafIssuer.requireLifetime(authorityLifetime);
        if (key != null && (!key.startsWith("/") || !PlainText.line(key).equals(key))) {
            throw new BadInputException(
                    "'" + key + "' is not an absolute path",
                    "write it as the node has it; {node} and {address} are filled in");
        }
        if (certificate != null && !certificate.matches("[0-9a-f]{4,64}")) {
            throw new BadInputException(
                    "'" + certificate + "' is not the start of a fingerprint",
                    "give at least four of its hexadecimal digits");
        }
        if (stolen != null && (stolen.isBlank() || stolen.matches(".*[*?,].*"))) {
            throw new BadInputException(
                    "'" + stolen + "' is not one node's name",
                    "name one node, and leave any others out (--without NODES)");
        }
        if (kind == CertRotation.Kind.CA
                && authority != null
                && (!authorityName.isEmpty() || authorityLifetime != null)) {
            throw new BadInputException(
                    "a CA that exists already has its name and lifetime", "leave them out, or have a new one made");
        }
    }

    CertRequest accepting(Set<ErrorCode> codes) {
        return with(without, key, out, Set.copyOf(codes));
    }

    public CertRequest amended(Resumption change) {
        return with(
                Stream.concat(without.stream(), change.nodes().without().stream())
                        .distinct()
                        .toList(),
                change.nodes().key() == null ? key : change.nodes().key(),
                change.nodes().out() == null ? out : change.nodes().out(),
                Stream.concat(accepted.stream(), change.acceptedBlockers().stream())
                        .collect(toSet()));
    }

    private CertRequest with(
            List<NodePattern> leftOut, @Nullable String keyPath, @Nullable String folder, Set<ErrorCode> codes) {
        return new CertRequest(
                kind,
                nodes,
                leftOut,
                moreHosts,
                lifetime,
                keyPath,
                folder,
                codes,
                certificate,
                authority,
                authorityName,
                authorityLifetime,
                due,
                stolen);
    }

    /** Returns the warning, if the certificates are to be so short-lived that it may be a slip. */
    public Optional<String> caution() {
        return Optional.ofNullable(lifetime)
                .filter(length -> length.toDays() < 7)
                .map(length -> "The new certificates last only " + Durations.format(length)
                        + ", and do not renew themselves.");
    }

    public boolean leavesOut(CertNode site) {
        return isStolen(site) || without.stream().anyMatch(pattern -> pattern.matches(site.id()));
    }

    public boolean isStolen(CertNode site) {
        return stolen != null && new NodePattern(stolen).matches(site.id());
    }

    /** Returns the command line that makes the same request. */
    String command(String cluster) {
        List<String> words = new ArrayList<>(
                switch (kind) {
                    case RENEWAL -> List.of("keyturn", "cert", "renew", text(nodes));
                    case CA ->
                        stolen == null
                                ? List.of("keyturn", "ca", "rotate")
                                : List.of("keyturn", "cert", "compromised", stolen);
                    case CA_RENEWAL ->
                        authority == null
                                ? List.of("keyturn", "ca", "renew")
                                : List.of("keyturn", "ca", "renew", authority);
                    case CONNECT -> List.of("keyturn", "ca", "rotate", "--connect");
                });
        BiConsumer<String, @Nullable String> option = (name, value) -> {
            if (value != null && !value.isEmpty()) {
                words.addAll(List.of(name, value));
            }
        };
        option.accept("--cluster", cluster);
        option.accept("--without", text(without));
        option.accept("--add-host", String.join(",", moreHosts));
        option.accept("--certificate", certificate);
        option.accept("--due", due == null ? null : Durations.format(due));
        option.accept("--ca", kind == CertRotation.Kind.CA ? authority : null);
        option.accept("--name", authorityName);
        option.accept("--lifetime", authorityLifetime == null ? null : Durations.format(authorityLifetime));
        option.accept("--cert-lifetime", lifetime == null ? null : Durations.format(lifetime));
        option.accept("--key", key);
        option.accept("--out", out);
        option.accept(
                "--accept", accepted.stream().map(ErrorCode::word).sorted().collect(joining(",")));
        return PlainText.shellLine(words);
    }

    private static String text(List<NodePattern> patterns) {
        return patterns.stream().map(NodePattern::text).collect(joining(","));
    }

    public CertRequest leavingOut(List<NodePattern> more) {
        return with(Stream.concat(without.stream(), more.stream()).distinct().toList(), key, out, accepted);
    }
}
