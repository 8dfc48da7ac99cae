package dev.keyturn.ghost;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.service.HealthCheck;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Ends a quarantine of Keyturn's. Maintenance that somebody else began is left alone. */
final class ReleaseRepair implements RepairAction {
    private final RepairTarget patient;
    private final List<HealthCheck> marks;
    private final List<AclToken> tokens;

    ReleaseRepair(RepairTarget patient) {
        this.patient = patient;
        this.tokens = tokensOf(patient);
        this.marks = patient.sides().stream()
                .flatMap(each -> Stream.of(each.inCatalog(), each.onAgent()))
                .filter(Objects::nonNull)
                .flatMap(each -> each.checks().stream())
                .filter(QuarantineRepair::isMark)
                .collect(Collectors.toMap(HealthCheck::id, each -> each, (first, second) -> first, TreeMap::new))
                .values()
                .stream()
                .toList();
        if (marks.isEmpty() && tokens.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.NOT_QUARANTINED,
                    "Keyturn has not quarantined " + patient.main().either().words() + " on " + patient.node(),
                    "maintenance that somebody else began ends with 'consul maint -disable'");
        }
        if (patient.agent() == null
                && patient.member() != null
                && marks.stream().anyMatch(HealthCheck::isMaintenance)) {
            throw new KeyturnException(
                    ErrorCode.AGENT_UNREACHABLE,
                    "only " + patient.node() + " can end the maintenance, and it cannot be reached",
                    "'keyturn cluster check' shows why");
        }
        patient.requireOwnRights(patient.sides().stream());
    }

    /** The tokens that a quarantine of this service was begun with. */
    static List<AclToken> tokensOf(RepairTarget patient) {
        return !patient.cluster().lacking(List.of(Permission.write("acl", ""))).isEmpty()
                ? List.of()
                : patient.cluster().acl().tokens().stream()
                        .filter(each -> Stream.concat(
                                        Stream.of(patient.id()),
                                        patient.sides().stream().map(CatalogComparison::id))
                                .anyMatch(id -> each.description()
                                        .equals(QuarantineRepair.tokenDescription(id, patient.node()))))
                        .toList();
    }

    @Override
    public List<String> steps() {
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
    public List<String> warnings() {
        return patient.agent() != null && patient.sides().stream().allMatch(CatalogComparison::agrees)
                ? List.of()
                : List.of("If it is still a ghost, it gets traffic again.");
    }

    @Override
    public String carryOut() {
        ConsulCluster cluster = patient.cluster();
        Agent agent = patient.agent();
        for (HealthCheck mark : marks) {
            Matcher borrowed = QuarantineRepair.BORROWED.matcher(mark.notes());
            if (borrowed.find() && !mark.id().startsWith(QuarantineRepair.OWN_CHECK)) {
                cluster.edits()
                        .setCheck(
                                patient.node(), mark.service(), mark.id(), borrowed.group(1), borrowed.replaceAll(""));
                continue;
            }
            if (agent != null
                    && patient.sides().stream()
                            .anyMatch(each -> each.id().equals(mark.service()) && each.onAgent() != null)) {
                agent.api().services().deregisterCheck(mark.id(), patient.token());
            }
            // The agent cannot do this itself if the quarantine's token has been deleted meanwhile.
            cluster.edits().deregisterCheck(patient.node(), mark.id());
        }
        patient.sides()
                .forEach(each -> patient.verify(
                        "the end of the quarantine",
                        () -> patient.listed(each.id())
                                .filter(QuarantineRepair::holds)
                                .isEmpty()));
        tokens.forEach(token -> cluster.acl().delete(token.accessor()));
        return patient.listed(patient.id())
                .map(each -> "The catalog shows " + each.words() + " on " + patient.node() + " as " + each.status()
                        + ", with no quarantine.")
                .orElse("The catalog no longer lists " + patient.id() + " on " + patient.node() + ".");
    }
}
