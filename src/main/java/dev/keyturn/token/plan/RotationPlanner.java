package dev.keyturn.token.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.delivery.Places;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.journal.TokenSide;
import dev.keyturn.token.search.HolderSearch;
import dev.keyturn.token.search.HolderSurvey;
import dev.keyturn.token.search.Sighting;
import dev.keyturn.token.search.Sightings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans a rotation or a retirement: looks at the token and each holder, and says what would happen. */
public final class RotationPlanner {

    private final RotationContext around;
    private final ConsulCluster cluster;
    private final ListedToken listed;
    private final TokenWithSecret old;
    private final RotationRequest request;
    private final SurveyCache surveys;
    private final PlanFindings findings = new PlanFindings();
    private final TokenChecks checks;

    RotationPlanner(RotationContext whole, ListedToken listed, RotationRequest request, SurveyCache surveys) {
        this.around = whole.of(listed.token(), listed.datacenter());
        this.cluster = around.cluster();
        this.listed = listed;
        this.old = listed.whole(cluster);
        this.request = request;
        this.surveys = surveys;
        this.checks = new TokenChecks(around, listed, old, findings);
    }

    public static RotationPlan plan(RotationContext around, RotationRequest request, Purpose purpose) {
        // Both tokens of an unfinished rotation have the description, and repeating the command should lead to that
        // rotation.
        String meant = around.records().unfinished().stream()
                .filter(each -> purpose == Purpose.ROTATION
                        && each.cluster().equals(around.cluster().name())
                        && !each.removed().contains(TokenSide.OLD)
                        && each.replacesOld()
                        && !each.terms().revoked()
                        && each.title().equals(request.token().strip()))
                .map(each -> each.old().accessor())
                .findFirst()
                .orElse(request.token());
        SurveyCache surveys = new SurveyCache(request.named());
        RotationPlan plan = new RotationPlanner(around, around.tokens().choose(meant), request, surveys).plan(purpose);
        surveys.refreshMap();
        return plan;
    }

    RotationPlan plan(Purpose purpose) {
        return purpose == Purpose.RETIREMENT ? retirement() : rotation();
    }

    private RotationPlan rotation() {
        List<Grant> grants =
                request.grants().isEmpty() ? null : request.grants().resolve(cluster);

        boolean rotatable = checks.canBeRotatedAtAll();
        List<Holder> remembered = listed.note().holders();
        Sightings found = rotatable ? surveys.find(around, old) : Sightings.NONE;
        List<Holder> known = HolderSearch.byDefault(remembered, found.sightings());
        List<Holder> holders = new ArrayList<>(request.further());
        holders.addAll(requireNonNullElse(request.holders(), known));
        holders.removeIf(holder -> holder.equals(Holder.KEYTURN));
        if (around.signsInWith(old.secret())) {
            holders.add(Holder.KEYTURN);
            if (grants != null) {
                findings.block(
                        ErrorCode.OWN_TOKEN,
                        "Keyturn signs in with this token, and could not finish with fewer rights",
                        "give Keyturn another first ('keyturn cluster adopt' makes one)");
            }
        }
        List<Delivery> deliveries = List.of();
        if (rotatable) {
            deliveries = new HolderChecks(around).check(holders, old, Secret.of(""), findings);
            if (holders.isEmpty()) {
                findings.block(
                        ErrorCode.NO_HOLDER,
                        "no holder of this token is named, remembered or found",
                        "name each place that has it (--to HOLDER)");
            }
        }
        boolean initial = requireNonNullElse(
                request.initialManagement(), listed.is(TokenMark.INITIAL_MANAGEMENT) || findings.inServerConfiguration);
        if (rotatable) {
            checks.weighConsequences(initial);
            if (grants != null) {
                findings.warn(
                        "A holder that needs a right which the new token lacks fails as soon as it has that token. The trial pauses on a denied request, but Consul answers a list that may not be read with an empty one.");
            }
            if (request.grace() != null) {
                findings.warn("The wait finds no holder that was missed: only the search and the trial after it do.");
            }
            checkCluster(deliveries, initial);

            // The window names whatever is ticked, so only a place that no search would have offered counts as a
            // person's choice.
            List<Holder> vouchedFor = Stream.of(
                            remembered.stream(),
                            request.further().stream(),
                            request.named().stream().filter(surveys.of(around)::needsNaming))
                    .flatMap(each -> each)
                    .toList();
            CoverageChecks coverage =
                    new CoverageChecks(cluster, old, deliveries, found, found.without(vouchedFor), findings);
            coverage.ofPlaces(Stream.concat(
                            found.sightings().stream().map(Sighting::holder),
                            stillHolding(remembered, deliveries).stream())
                    .toList());
            coverage.ofProcesses(found.sightings());
            coverage.ofSlots(known);
            checkNodes(coverage, surveys.of(around), found);
            checkTrial();
        }
        RotationOptions terms = terms(Purpose.ROTATION, holders, initial, grants);
        return result(
                terms,
                deliveries,
                rotatable ? PlanSteps.describe(old.token(), terms, deliveries, findings, around.pace()) : List.of());
    }

    private RotationPlan retirement() {
        boolean initial = listed.is(TokenMark.INITIAL_MANAGEMENT);
        boolean possible = checks.canBeRotatedAtAll();
        if (around.signsInWith(old.secret())) {
            findings.block(
                    ErrorCode.OWN_TOKEN,
                    "Keyturn signs in with this token",
                    "give Keyturn another first ('keyturn cluster adopt' makes one)");
        } else if (possible) {
            requireUnused(surveys.find(around, old));
            findings.warnOfUnsearched(surveys.of(around).unchecked());
            checks.weighConsequences(initial);
            checkCluster(List.of(), initial);
            checkTrial();
        }
        RotationOptions terms = terms(Purpose.RETIREMENT, List.of(), initial, null);
        return result(
                terms,
                List.of(),
                findings.trialLength == null && !terms.skipsWatching()
                        ? List.of()
                        : PlanSteps.removal(terms, around.pace(), findings));
    }

    private RotationOptions terms(
            Purpose purpose, List<Holder> holders, boolean initial, @Nullable List<Grant> grants) {
        return new RotationOptions(
                cluster.identity(),
                holders.stream().distinct().toList(),
                request.trial(),
                request.accepted(),
                initial,
                initial && (holders.stream().anyMatch(Holder::isOpaque) || findings.inServerConfiguration),
                old.token().created().map(listed.note()::bornAt).orElse(listed.note()),
                listed.datacenter(),
                null,
                false,
                List.of(),
                purpose,
                grants,
                request.grace());
    }

    private RotationPlan result(RotationOptions terms, List<Delivery> deliveries, List<Plan.Step> steps) {
        return new RotationPlan(
                cluster.name(),
                request,
                old,
                terms,
                deliveries,
                steps,
                findings.reloaded(),
                findings.overriding,
                List.copyOf(findings.blockers),
                findings.warnings.stream().distinct().toList(),
                PlanSteps.trialLength(terms, around.pace(), findings));
    }

    private void checkCluster(List<Delivery> deliveries, boolean initial) {
        new FederationChecks(cluster, deliveries, findings).run(old, initial);
        cluster.blindSpots().enterpriseBlocker().ifPresent(findings::add);
        TokenChecks.checkColleagues(around, old.accessor(), findings);
    }

    private void checkTrial() {
        if (request.trial() == null || !request.trial().isZero()) {
            TrialChecks.check(cluster, around.pace(), findings);
        }
    }

    private void requireUnused(Sightings found) {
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

    private void checkNodes(CoverageChecks coverage, HolderSurvey survey, Sightings found) {
        found.onDisks()
                .forEach((node, holdings) ->
                        coverage.ofNode(node, requireNonNull(survey.disks().get(node)), holdings));
        coverage.byGrants(cluster.nodes().stream()
                .filter(node -> !found.onDisks().containsKey(node))
                .toList());
        findings.warnOfUnsearched(survey.unchecked());
    }

    /** Returns the remembered holders that are left out and can be seen to have the secret. Of the others that are left out, it warns. */
    private List<Holder> stillHolding(List<Holder> remembered, List<Delivery> deliveries) {
        Set<String> served =
                deliveries.stream().map(each -> each.holder().toString()).collect(toSet());
        Places places = new Places(around);
        List<Holder> holding = new ArrayList<>();
        List<Holder> others = new ArrayList<>();
        for (Delivery each : new HolderChecks(around).expandKnown(remembered, old, new PlanFindings())) {
            if (!served.contains(each.holder().toString())) {
                (places.isSeenToHold(each, old.secret()) ? holding : others).add(each.holder());
            }
        }
        if (!others.isEmpty()) {
            findings.warn("These remembered holders are left out, and will be forgotten: " + Holder.few(others) + ".");
        }
        return holding;
    }
}
