package dev.keyturn.ghost;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.service.HealthCheck;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;

/** Ends a quarantine of Keyturn's. Maintenance that somebody else began is left alone. */
final class ReleaseRepair extends RepairAction {

    private final Collection<HealthCheck> marks;
    private final List<AclToken> tokens;

    ReleaseRepair(ConsulCluster whole, Repair.Request request, Duration patience) {
        super(whole, request, patience);
        this.tokens = quarantineTokens();
        // Where both sides have a check, the catalog's copy comes last and counts.
        Map<String, HealthCheck> byId = new TreeMap<>();
        sides.stream()
                .flatMap(CatalogComparison::checks)
                .filter(QuarantineRepair::isMark)
                .forEach(mark -> byId.put(mark.id(), mark));
        this.marks = byId.values();
        if (marks.isEmpty() && tokens.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.NOT_QUARANTINED,
                    "Keyturn has not quarantined " + words(),
                    "maintenance that somebody else began ends with 'consul maint -disable'");
        }
        if (isAgentMissing() && marks.stream().anyMatch(HealthCheck::isMaintenance)) {
            throw new KeyturnException(
                    ErrorCode.AGENT_UNREACHABLE,
                    "only " + node + " can end the maintenance, and it cannot be reached",
                    "'keyturn cluster check' shows why");
        }
        requireOwnRights(sides);
    }

    @Override
    List<String> steps() {
        List<String> steps = new ArrayList<>();
        marks.forEach(mark -> steps.add(
                mark.isMaintenance()
                        ? "End the maintenance mode of service " + mark.service() + "."
                        : "Undo the critical check " + mark.id() + "."));
        steps.add("Wait until the catalog no longer shows the quarantine.");
        tokens.forEach(token -> steps.add("Delete the quarantine's own token, " + token.accessor() + "."));
        return steps;
    }

    @Override
    List<String> warnings() {
        return agent != null && sides.stream().allMatch(CatalogComparison::agrees)
                ? List.of()
                : List.of("If it is still a ghost, it gets traffic again.");
    }

    @Override
    String carryOut() {
        for (HealthCheck mark : marks) {
            Matcher borrowed = QuarantineRepair.BORROWED.matcher(mark.notes());
            if (borrowed.find() && !mark.id().startsWith(QuarantineRepair.OWN_CHECK)) {
                cluster.edits().setCheck(node, mark.service(), mark.id(), borrowed.group(1), borrowed.replaceAll(""));
                continue;
            }
            if (agent != null
                    && sides.stream().anyMatch(each -> each.id().equals(mark.service()) && each.onAgent() != null)) {
                agent.api().services().deregisterCheck(mark.id(), lentToken());
            }
            // The agent cannot do this itself if the quarantine's token has been deleted meanwhile.
            cluster.edits().deregisterCheck(node, mark.id());
        }
        sides.forEach(each -> verify(
                "the end of the quarantine",
                () -> listed(each.id()).filter(QuarantineRepair::holds).isEmpty()));
        tokens.forEach(token -> cluster.acl().delete(token.accessor()));
        return listed(id)
                .map(each -> "The catalog shows " + each.words() + " on " + node + " as " + each.status()
                        + ", with no quarantine.")
                .orElse("The catalog no longer lists " + id + " on " + node + ".");
    }
}
