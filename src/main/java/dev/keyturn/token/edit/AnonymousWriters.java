package dev.keyturn.token.edit;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.catalog.ConsulSession;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.inventory.TokenUses;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.search.HolderSurvey;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Looks for what writes without a token, before the anonymous token is made read-only. */
final class AnonymousWriters {
    private AnonymousWriters() {}

    /** Blocks unless every agent's disk shows tokens for all that it writes, and no session is live. */
    static void check(RotationContext around, PlanFindings findings) {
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
                        "give it an agent token and each of its services a token. Keyturn sees those in its configuration, and those that it persists");
            }
        }
        List<String> locking = around.cluster().catalog().sessions().stream()
                .map(ConsulSession::node)
                .distinct()
                .toList();
        if (!locking.isEmpty()) {
            findings.block(
                    ErrorCode.ANONYMOUS_IN_USE,
                    "programs on " + PlainText.few(locking)
                            + " have sessions, and Consul does not show whether they renew them with a token",
                    "accept this once you know that each has a token");
        }
        findings.warn(
                "Any other program that writes without a token is refused at once, and nothing is watched. Once acl.default_policy is deny, take this policy away again: it would let anyone read.");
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
