package dev.keyturn.token.inventory;

import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.acl.GrantSource;
import dev.keyturn.net.FanOut;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A policy or a role, with the tokens that have it.
 *
 * @param rules a policy's; null for a role
 * @param roles those that contain a policy
 * @param tokens those that have it themselves, or through one of the roles
 */
public record GrantUse(GrantSource source, @Nullable String rules, List<Grant> roles, List<ListedToken> tokens) {
    /** Returns all policies or all roles, by name. */
    public static List<GrantUse> read(ConsulCluster cluster, TokenList tokens, Grant.Kind kind) {
        AclApi acl = cluster.only("").acl();
        List<GrantSource> allRoles = acl.sources(Grant.Kind.ROLE);
        Map<String, List<ListedToken>> byId = new HashMap<>();
        tokens.all()
                .forEach(token -> token.token()
                        .grants()
                        .forEach(grant -> byId.computeIfAbsent(grant.id(), id -> new ArrayList<>())
                                .add(token)));
        List<GrantSource> sources = (kind == Grant.Kind.ROLE ? allRoles : acl.sources(kind))
                .stream()
                        .sorted(Comparator.comparing(source -> source.grant().name()))
                        .toList();
        return FanOut.map(sources, source -> {
            List<Grant> roles = allRoles.stream()
                    .filter(role -> role.grants().stream().anyMatch(source.grant()::isSame))
                    .map(GrantSource::grant)
                    .toList();
            List<ListedToken> having = Stream.concat(Stream.of(source.grant()), roles.stream())
                    .flatMap(grant -> byId.getOrDefault(grant.id(), List.of()).stream())
                    .distinct()
                    .toList();
            return new GrantUse(
                    source,
                    kind == Grant.Kind.ROLE ? null : acl.rules(source.grant()).orElse(""),
                    roles,
                    having);
        });
    }
}
