package dev.keyturn.token.edit;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.acl.GrantSource;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.inventory.TokenUses;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.search.HolderSurvey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The policy that keeps requests with no token from writing, where the default policy allows whatever no rule denies. */
final class ReadOnlyPolicy {
    static final String NAME = "keyturn-read-only";

    /** A rule that reads denies writing. Keys get "list", which the default policy has allowed too. */
    private static final List<Permission> RIGHTS = Stream.concat(
                    Stream.of(new Permission("key", "", "list")),
                    Stream.of("agent", "event", "node", "query", "service", "session", "operator", "keyring")
                            .map(resource -> Permission.read(resource, "")))
            .toList();

    private ReadOnlyPolicy() {}

    /** Blocks unless every agent's disk shows that it has tokens for all that it writes. */
    static void check(RotationContext around, PlanFindings findings) {
        if (!around.cluster().acl().allowsAnyone(Permission.write("key", ConsulCall.OWN_PROBE))) {
            throw new BadInputException(
                    "the default policy denies, so that policy would let anyone read everything",
                    "take the grants that write from the anonymous token instead (--remove-grant GRANT)");
        }
        Map<Node, HolderSurvey.Disk> disks =
                around.search().surveyWithoutStores(List.of()).disks();
        for (Node node : around.cluster().nodes()) {
            HolderSurvey.Disk disk = disks.get(node);
            if (disk == null) {
                findings.block(
                        ErrorCode.ANONYMOUS_IN_USE,
                        "the disk of " + node.name() + " was not read, so that agent may write without a token",
                        "give Keyturn host access to it");
            } else if (writesWithoutToken(disk)) {
                findings.block(
                        ErrorCode.ANONYMOUS_IN_USE,
                        node.name() + " syncs itself or a service without a token",
                        "give it tokens first");
            }
        }
        findings.warn(
                "Any other program that writes without a token is refused at once. Nothing is watched. A request with a token may still do whatever no rule denies, until acl.default_policy is deny on every agent.");
    }

    /** Creates it, unless that has been done. */
    static Grant create(ConsulCluster cluster, Duration patience) {
        AclApi acl = cluster.only("").acl();
        acl.createPolicy(NAME, "Keeps requests with no token from writing", RIGHTS, List.of());
        Supplier<Optional<Grant>> stored = () -> acl.sources(Grant.Kind.POLICY).stream()
                .map(GrantSource::grant)
                .filter(ReadOnlyPolicy::is)
                .findFirst();
        // A secondary datacenter has a policy only once it has replicated.
        Cancellation.never().waitUntil(patience, () -> stored.get().isPresent());
        return stored.get()
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.NOT_CREATED,
                        "Consul accepted the policy " + NAME + " but does not have it",
                        "check the servers' logs"));
    }

    static boolean is(Grant grant) {
        return grant.kind() == Grant.Kind.POLICY && grant.name().equals(NAME);
    }

    /** The default slot stands in for every token that is missing. */
    private static boolean writesWithoutToken(HolderSurvey.Disk disk) {
        Predicate<AgentSlot> empty = slot ->
                TokenUses.inSlot(disk.data(), disk.configuration(), slot).isEmpty();
        boolean stored =
                disk.data().definitions().stream().anyMatch(each -> each.token().isEmpty());
        boolean configured = empty.test(AgentSlot.CONFIG_FILE_SERVICE_REGISTRATION)
                && disk.configuration().own().values().stream()
                        .flatMap(file -> file.registrations().stream())
                        .anyMatch(each -> each.token().isEmpty());
        return empty.test(AgentSlot.DEFAULT) && (empty.test(AgentSlot.AGENT) || stored || configured);
    }
}
