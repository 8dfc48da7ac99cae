package dev.keyturn.token.inventory;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.acl.GrantSource;
import dev.keyturn.consul.config.AgentInfo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Grants as the administrator names them. */
public record GrantNames(List<String> policies, List<String> roles, List<String> services, List<String> nodes) {
    public static final GrantNames NONE = new GrantNames(List.of(), List.of(), List.of(), List.of());

    /** Leaves out the kinds that cannot be named. */
    public static GrantNames of(Collection<Grant> grants) {
        Function<Grant.Kind, List<String>> names = kind -> grants.stream()
                .filter(grant -> grant.kind() == kind)
                .map(Grant::name)
                .toList();
        return new GrantNames(
                names.apply(Grant.Kind.POLICY),
                names.apply(Grant.Kind.ROLE),
                names.apply(Grant.Kind.SERVICE_IDENTITY),
                names.apply(Grant.Kind.NODE_IDENTITY));
    }

    public boolean isEmpty() {
        return equals(NONE);
    }

    /** Looks the policies and roles up. Throws if one does not exist, or if the servers would not take an identity. */
    public List<Grant> resolve(ConsulCluster cluster) {
        if (!nodes.isEmpty()
                && !cluster.answeringAgent().map(AgentInfo::knowsNodeIdentities).orElse(true)) {
            throw new KeyturnException(
                    ErrorCode.GRANT_UNSUPPORTED,
                    "this Consul has no node identities, which came with 1.8.1",
                    "name a policy that lets it write the node");
        }
        Stream<Grant> linked =
                Stream.concat(linked(cluster, Grant.Kind.POLICY, policies), linked(cluster, Grant.Kind.ROLE, roles));
        Set<Grant> grants = new LinkedHashSet<>(linked.toList());
        services.forEach(name -> grants.add(identity(Grant.Kind.SERVICE_IDENTITY, name)));
        nodes.forEach(name -> grants.add(identity(Grant.Kind.NODE_IDENTITY, name)));
        return List.copyOf(grants);
    }

    /** Returns the options that name the same on the command line. */
    public List<String> asOptions() {
        List<String> words = new ArrayList<>();
        policies.forEach(name -> words.addAll(List.of("--policy", name)));
        roles.forEach(name -> words.addAll(List.of("--role", name)));
        services.forEach(name -> words.addAll(List.of("--service", name)));
        nodes.forEach(name -> words.addAll(List.of("--node", name)));
        return words;
    }

    private static Stream<Grant> linked(ConsulCluster cluster, Grant.Kind kind, List<String> names) {
        List<Grant> all = names.isEmpty()
                ? List.of()
                : cluster.only("").acl().sources(kind).stream()
                        .map(GrantSource::grant)
                        .toList();
        return names.stream()
                .map(name -> all.stream()
                        .filter(grant -> grant.name().equals(name.strip()))
                        .findFirst()
                        .orElseThrow(() -> new BadInputException(
                                "there is no " + kind.words() + " '" + name + "'",
                                all.isEmpty()
                                        ? "the cluster has none"
                                        : "the cluster has " + PlainText.few(all, Grant::name))));
    }

    private static Grant identity(Grant.Kind kind, String name) {
        if (!name.strip().matches(AclToken.IDENTITY_NAME)) {
            throw new BadInputException(
                    "'" + name + "' cannot be a " + kind.words(),
                    "Consul takes only small letters, digits, hyphens and underscores; for any other name, write a policy");
        }
        return new Grant(kind, name.strip(), "");
    }
}
