package dev.keyturn.token.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.delivery.Place;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.journal.TokenSide;
import dev.keyturn.token.search.HolderSearch;
import dev.keyturn.token.search.HolderSurvey;
import dev.keyturn.token.search.Sighting;
import dev.keyturn.token.search.Sightings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The read-only phase: looks at the token and each holder, and says what would happen. */
public final class RotationPlanner {

    private final RotationContext around;
    private final ConsulCluster cluster;

    RotationPlanner(RotationContext around) {
        this.around = around;
        this.cluster = around.cluster();
    }

    public static RotationPlan plan(RotationContext around, RotationRequest request) {
        // Both tokens of an unfinished rotation have the description, and repeating the command should lead to that
        // rotation.
        String meant = new RotationRecords(around.preferences())
                .unfinished().stream()
                        .filter(each -> each.cluster().equals(around.cluster().name())
                                && !each.removed().contains(TokenSide.OLD)
                                && each.replacesOld()
                                && !each.terms().revoked()
                                && each.title().equals(request.token().strip()))
                        .map(each -> each.old().accessor())
                        .findFirst()
                        .orElse(request.token());
        SurveyCache surveys = new SurveyCache(request.named());
        RotationPlan plan = plan(
                around,
                TokenList.read(around.cluster(), TokenNotes.read(around.preferences()))
                        .choose(meant),
                request,
                surveys);
        surveys.refreshMap();
        return plan;
    }

    static RotationPlan plan(RotationContext around, ListedToken listed, RotationRequest request, SurveyCache surveys) {
        return new RotationPlanner(around.of(listed.token(), listed.datacenter())).plan(listed, request, surveys);
    }

    private RotationPlan plan(ListedToken listed, RotationRequest request, SurveyCache surveys) {
        PlanFindings findings = new PlanFindings();
        TokenWithSecret old = listed.whole(cluster);
        List<Grant> grants =
                request.grants().isEmpty() ? null : request.grants().resolve(cluster);
        TokenChecks checks = new TokenChecks(around, listed, old, findings);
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
            new FederationChecks(cluster, deliveries, findings).run(old, initial);
            cluster.blindSpots().enterpriseBlocker().ifPresent(findings::add);
            TokenChecks.checkColleagues(around, old.accessor(), findings);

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
                            stillHolding(remembered, deliveries, old, findings).stream())
                    .toList());
            coverage.ofProcesses(found.sightings());
            coverage.ofSlots(known);
            checkNodes(coverage, surveys.of(around), found, findings);
            if (request.trial() == null || !request.trial().isZero()) {
                TrialChecks.check(cluster, around.pace(), findings);
            }
        }
        boolean opaqueHolder = holders.stream().anyMatch(Holder::isOpaque);
        RotationOptions terms = new RotationOptions(
                cluster.identity(),
                holders.stream().distinct().toList(),
                request.trial(),
                request.accepted(),
                initial,
                initial && (opaqueHolder || findings.inServerConfiguration),
                old.token().created().map(listed.note()::bornAt).orElse(listed.note()),
                listed.datacenter(),
                null,
                false,
                List.of(),
                Purpose.ROTATION,
                grants);
        return new RotationPlan(
                cluster.name(),
                request,
                old,
                terms,
                deliveries,
                rotatable ? PlanSteps.describe(old.token(), terms, deliveries, findings, around.pace()) : List.of(),
                findings.reloaded(),
                rotatable ? findings.overriding : Set.of(),
                List.copyOf(findings.blockers),
                findings.warnings.stream().distinct().toList(),
                PlanSteps.trialLength(terms, around.pace(), findings));
    }

    private void checkNodes(CoverageChecks coverage, HolderSurvey survey, Sightings found, PlanFindings findings) {
        found.onDisks()
                .forEach((node, holdings) ->
                        coverage.ofNode(node, requireNonNull(survey.disks().get(node)), holdings));
        coverage.byGrants(cluster.nodes().stream()
                .filter(node -> !found.onDisks().containsKey(node))
                .toList());
        findings.warnOfUnsearched(survey.unchecked());
    }

    /** Returns the remembered holders that are left out and can be seen to have the secret. Of the others that are left out, it warns. */
    private List<Holder> stillHolding(
            List<Holder> remembered, List<Delivery> deliveries, TokenWithSecret old, PlanFindings findings) {
        Set<String> served =
                deliveries.stream().map(each -> each.holder().toString()).collect(toSet());
        Map<NodeId, Node> byId = Place.byId(cluster.nodes());
        List<Holder> holding = new ArrayList<>();
        List<Holder> others = new ArrayList<>();
        for (Delivery each : new HolderChecks(around).expandKnown(remembered, old, new PlanFindings())) {
            if (!served.contains(each.holder().toString())) {
                (isSeenToHold(Place.of(each, byId, around), old.secret()) ? holding : others).add(each.holder());
            }
        }
        if (!others.isEmpty()) {
            findings.warn("These remembered holders are left out, and will be forgotten: " + Holder.few(others) + ".");
        }
        return holding;
    }

    private static boolean isSeenToHold(Place place, Secret secret) {
        try {
            return place.holds(secret).orElse(false);
        } catch (KeyturnException e) {
            return false;
        }
    }
}
