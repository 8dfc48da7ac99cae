package dev.keyturn.token.edit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.acl.GrantSource;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentInfo;
import dev.keyturn.pki.file.Certificates;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A policy of Keyturn's making, which takes rights from requests that bring no token. */
public record AnonymousPolicy(String name, String effect, List<Permission> rights) {
    /** Where the default policy allows, a rule that reads denies writing. Keys get "list", which was allowed too. */
    public static final AnonymousPolicy READ_ONLY = new AnonymousPolicy(
            "keyturn-read-only",
            "lets it write nothing, and read all but the gossip key",
            Stream.concat(
                            Stream.of(new Permission("key", "", "list"), new Permission("keyring", "", "deny")),
                            Stream.of("agent", "event", "node", "query", "service", "session", "operator")
                                    .map(resource -> Permission.read(resource, "")))
                    .toList());

    static AnonymousPolicy hiding(String key) {
        if (key.isBlank()) {
            throw new BadInputException("no key was named", "write it like app/web/token");
        }
        return new AnonymousPolicy(
                "keyturn-hide-" + Certificates.sha256(key.getBytes(UTF_8)).substring(0, 12),
                "denies it the key " + key,
                List.of(new Permission("key", key, "deny")));
    }

    /** Returns whether the default policy allows whatever no rule denies, as far as an agent tells. */
    public static boolean isDefaultAllow(ConsulCluster cluster) {
        return cluster.answeringAgent().filter(AgentInfo::allowsByDefault).isPresent();
    }

    public boolean is(Grant grant) {
        return grant.kind() == Grant.Kind.POLICY && grant.name().equals(name);
    }

    /** Creates it, unless that has been done. Throws if a policy of its name has other rules. */
    Grant create(ConsulCluster cluster, Duration patience) {
        AclApi acl = cluster.only("").acl();
        acl.createPolicy(name, "Made by Keyturn for the anonymous token, and " + effect, rights, List.of());
        // A secondary datacenter has a policy only once it has replicated.
        Cancellation.never().waitUntil(patience, () -> find(acl).isPresent());
        return find(acl)
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.NOT_CREATED,
                        "Consul accepted the policy " + name + " but does not have it",
                        "check the servers' logs"));
    }

    /** Throws if a policy of its name has other rules. */
    Optional<Grant> find(AclApi acl) {
        Optional<Grant> stored = acl.sources(Grant.Kind.POLICY).stream()
                .map(GrantSource::grant)
                .filter(this::is)
                .findFirst();
        if (stored.flatMap(acl::rules)
                .filter(rules -> !rules.equals(AclApi.rulesFor(rights)))
                .isPresent()) {
            throw new KeyturnException(
                    ErrorCode.NAME_TAKEN,
                    "the policy " + name + " has other rules than Keyturn gives it",
                    "rename or delete that policy");
        }
        return stored;
    }
}
