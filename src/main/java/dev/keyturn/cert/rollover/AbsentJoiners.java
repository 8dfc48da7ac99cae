package dev.keyturn.cert.rollover;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.cert.renewal.InspectedNode;
import dev.keyturn.cert.renewal.PlanDraft;
import dev.keyturn.join.token.Enrolments;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinRecords;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The join tokens whose keys are on no node. Whoever has such a key could renew it under the new CA, and so outlast a rollover. */
final class AbsentJoiners {
    /** A node that has been given its files may be started this much later. */
    private static final Duration EXPECTED = Duration.ofDays(1);

    private AbsentJoiners() {}

    /** Returns the IDs of those to revoke, and warns of those whose nodes may yet turn up. */
    static List<String> sort(List<InspectedNode> nodes, PlanDraft draft) {
        boolean allSeen = draft.census.cautions().isEmpty() && !draft.hasSkipped();
        Set<String> present = nodes.stream()
                .flatMap(node -> node.chains().values().stream())
                .flatMap(chain -> Enrolments.holding(draft.preferences, chain.get(0)))
                .map(JoinRecord::id)
                .collect(toSet());
        List<String> gone = new ArrayList<>();
        for (JoinRecord token : JoinRecords.read(draft.preferences).all()) {
            JoinRecord.Use use = token.use();
            if (use == null
                    || !token.cluster().equals(draft.fleet.saved.name())
                    || token.revoked() != null
                    || token.certificate().isEmpty()
                    || present.contains(token.id())) {
                continue;
            }
            // After a theft, any key that is on none of the other nodes may be the stolen one.
            if (draft.request.stolen() != null
                    || (allSeen && use.time().plus(EXPECTED).isBefore(draft.clock.instant()))) {
                gone.add(token.id());
            } else {
                draft.warn(
                        token.id(),
                        "The keys of the join tokens %s are on no node that was seen, and may yet turn up. They can renew under the new CA, so revoke those that are not needed.");
            }
        }
        return gone;
    }
}
