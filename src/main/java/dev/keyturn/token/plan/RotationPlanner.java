package dev.keyturn.token.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.delivery.Place;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.HolderSearch;
import dev.keyturn.token.inventory.HolderSurvey;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.journal.TokenSide;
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
                                && !each.terms().revoked()
                                && each.title().equals(request.token().strip()))
                        .map(each -> each.old().accessor())
                        .findFirst()
                        .orElse(request.token());
        return plan(
                around,
                TokenList.read(around.cluster(), TokenNotes.read(around.preferences()))
                        .choose(meant),
                request,
                List.of(),
                new SurveyCache());
    }

    /** The further holders are served whatever the request names. */
    static RotationPlan plan(
            RotationContext around,
            ListedToken listed,
            RotationRequest request,
            List<Holder> further,
            SurveyCache surveys) {
        return new RotationPlanner(around.of(listed.token(), listed.datacenter()))
                .plan(listed, request, further, surveys);
    }

    /** Returns whether Keyturn is among its holders, for any saved cluster. */
    public static boolean isOwn(RotationContext around, Secret secret) {
        return secret.equals(around.cluster().credential())
                || around.preferences().get(ConsulSection.SECTION).all().stream()
                        .anyMatch(saved -> saved.signsInWith(secret));
    }

    private RotationPlan plan(ListedToken listed, RotationRequest request, List<Holder> further, SurveyCache surveys) {
        PlanFindings findings = new PlanFindings();
        // A legacy token has no accessor until the leader has upgraded it.
        TokenWithSecret old = listed.accessor().isEmpty()
                ? new TokenWithSecret(listed.token(), Secret.of(""))
                : cluster.acl()
                        .token(listed.accessor())
                        .orElseThrow(() ->
                                new KeyturnException(ErrorCode.UNKNOWN_TOKEN, "the token has just been deleted", ""));
        TokenChecks checks = new TokenChecks(around, listed, old, findings);
        boolean rotatable = checks.canBeRotatedAtAll();
        List<Holder> remembered = listed.note().holders();
        HolderSurvey.Found found = rotatable ? surveys.find(around, old) : new HolderSurvey.Found(List.of(), Map.of());
        List<Holder> known = HolderSearch.byDefault(remembered, found.sightings());
        List<Holder> holders = new ArrayList<>(further);
        holders.addAll(requireNonNullElse(request.holders(), known));
        holders.removeIf(holder -> holder.equals(Holder.KEYTURN));
        if (isOwn(around, old.secret())) {
            holders.add(Holder.KEYTURN);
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
            new FederationChecks(cluster, deliveries, findings).run(old, initial);
            cluster.blindSpots().enterpriseBlocker().ifPresent(findings::add);
            TokenChecks.checkColleagues(around, old.accessor(), findings);

            CoverageChecks coverage = new CoverageChecks(cluster, old, deliveries, found.without(remembered), findings);
            coverage.ofPlaces(Stream.concat(
                            found.sightings().stream().map(HolderSurvey.Sighting::holder),
                            stillHolding(remembered, deliveries, old, findings).stream())
                    .toList());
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
                List.of());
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
                findings.warnings.stream().distinct().toList());
    }

    private void checkNodes(
            CoverageChecks coverage, HolderSurvey survey, HolderSurvey.Found found, PlanFindings findings) {
        found.onDisks()
                .forEach((node, holdings) ->
                        coverage.ofNode(node, requireNonNull(survey.disks().get(node)), holdings));
        coverage.byGrants(cluster.nodes().stream()
                .filter(node -> !found.onDisks().containsKey(node))
                .toList());
        NotChecked.grouped(survey.failures())
                .forEach(
                        gap -> findings.warn("Not searched for holders: " + gap.source() + ": " + gap.message() + "."));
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
