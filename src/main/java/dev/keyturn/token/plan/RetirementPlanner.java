package dev.keyturn.token.plan;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.search.Sighting;
import dev.keyturn.token.search.Sightings;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Plans the deletion on trial of a token that nothing is meant to have any more. */
public final class RetirementPlanner {
    private RetirementPlanner() {}

    public static RotationPlan plan(RotationContext around, RotationRequest request) {
        SurveyCache surveys = new SurveyCache(List.of());
        RotationPlan plan = plan(
                around,
                TokenList.read(around.cluster(), TokenNotes.read(around.preferences()))
                        .choose(request.token()),
                request,
                surveys);
        surveys.refreshMap();
        return plan;
    }

    static RotationPlan plan(RotationContext whole, ListedToken listed, RotationRequest request, SurveyCache surveys) {
        RotationContext around = whole.of(listed.token(), listed.datacenter());
        ConsulCluster cluster = around.cluster();
        PlanFindings findings = new PlanFindings();
        TokenWithSecret token = listed.whole(cluster);
        TokenChecks checks = new TokenChecks(around, listed, token, findings);
        boolean initial = listed.is(TokenMark.INITIAL_MANAGEMENT);
        boolean possible = checks.canBeRotatedAtAll();
        if (around.signsInWith(token.secret())) {
            findings.block(
                    ErrorCode.OWN_TOKEN,
                    "Keyturn signs in with this token",
                    "give Keyturn another first ('keyturn cluster adopt' makes one)");
        } else if (possible) {
            requireUnused(listed, surveys.find(around, token), findings);
            findings.warnOfUnsearched(surveys.of(around).unchecked());
            checks.weighConsequences(initial);
            new FederationChecks(cluster, List.of(), findings).run(token, initial);
            cluster.blindSpots().enterpriseBlocker().ifPresent(findings::add);
            TokenChecks.checkColleagues(around, token.accessor(), findings);
            if (request.trial() == null || !request.trial().isZero()) {
                TrialChecks.check(cluster, around.pace(), findings);
            }
        }
        RotationOptions terms = new RotationOptions(
                cluster.identity(),
                List.of(),
                request.trial(),
                request.accepted(),
                initial,
                false,
                token.token().created().map(listed.note()::bornAt).orElse(listed.note()),
                listed.datacenter(),
                null,
                false,
                List.of(),
                Purpose.RETIREMENT,
                null);
        return new RotationPlan(
                cluster.name(),
                request,
                token,
                terms,
                List.of(),
                findings.trialLength == null && !terms.skipsWatching()
                        ? List.of()
                        : PlanSteps.removal(terms, around.pace(), findings),
                Set.of(),
                Set.of(),
                List.copyOf(findings.blockers),
                findings.warnings.stream().distinct().toList(),
                PlanSteps.trialLength(terms, around.pace(), findings));
    }

    private static void requireUnused(ListedToken listed, Sightings found, PlanFindings findings) {
        List<Holder> holders = Stream.concat(
                        found.reported().stream().map(Sighting::holder), listed.note().holders().stream())
                .filter(holder -> !(holder instanceof RestartHolder))
                .distinct()
                .toList();
        if (!holders.isEmpty()) {
            findings.block(
                    ErrorCode.HOLDER_UNCOVERED,
                    "this token is in use, by " + Holder.few(holders),
                    "rotate it instead; or take it out of each, and have Keyturn forget those that it remembers (--remove-holder of 'token edit')");
        }
    }
}
