package dev.keyturn.token.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Result;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.FileHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.search.HolderSearch;
import dev.keyturn.token.search.HolderSurvey;
import dev.keyturn.token.search.Sighting;
import dev.keyturn.token.search.Sightings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Plans the holders that join a rotation after its start, with the checks of any other plan. */
public final class ResumePlanner {
    private final RotationRun run;
    private final Rotation rotation;
    private final HolderChecks checks;
    private final PlanFindings findings = new PlanFindings();
    private final List<NotChecked> leftOut = new ArrayList<>();

    private ResumePlanner(RotationRun run) {
        this.run = run;
        this.rotation = run.now();
        this.checks = new HolderChecks(run.around);
    }

    public static ResumePlan plan(RotationRun run, Resumption change) {
        return new ResumePlanner(run).plan(change);
    }

    private ResumePlan plan(Resumption change) {
        requireDismissable(change.dismissed());
        RotationOptions terms = rotation.terms().amended(change);
        if (change.added().isEmpty() && !terms.revoked()) {
            return new ResumePlan(rotation, change, List.of(), List.of(), List.of(), List.of(), List.of(), List.of());
        }
        // A file that has been served already keeps its agent from forgetting, as one that is named now does.
        List<Holder> files = rotation.deliveries().stream()
                .map(Delivery::holder)
                .filter(each -> each instanceof FileHolder && !each.nodes().isEmpty())
                .toList();
        if (change.added().stream().anyMatch(each -> each instanceof AgentHolder)) {
            PlanFindings ofFiles = new PlanFindings();
            checks.check(files, run.outgoing(), run.incoming().secret(), ofFiles);
            findings.configured.addAll(ofFiles.configured);
        }
        List<Delivery> named =
                checks.check(change.added(), run.outgoing(), run.incoming().secret(), findings);
        HolderSurvey survey = run.survey(change.added());
        Set<Delivery> deliveries = new LinkedHashSet<>(named);
        deliveries.addAll(restartsToRepeat(named, survey));
        List<Holder> undecided = List.of();
        if (terms.revoked()) {
            RevokedHolders found = new RevokedHolders(run, survey);
            List<Sighting> own = found.agentsOwn(terms);
            terms = terms.amended(Resumption.adding(HolderSearch.byDefault(terms.holders(), own)));
            deliveries.addAll(owed(terms, change.added(), own));
            undecided = found.undecided(terms);
            found.suspectServices().forEach(findings::warn);
        }
        checkBesideOthers(
                named,
                Stream.concat(rotation.deliveries().stream(), deliveries.stream())
                        .toList(),
                survey);
        List<Delivery> all = List.copyOf(deliveries);
        return new ResumePlan(
                rotation,
                change,
                all,
                PlanSteps.deliveries(all, findings),
                List.copyOf(findings.blockers),
                findings.warnings.stream().distinct().toList(),
                undecided,
                leftOut);
    }

    /** Returns what a revocation serves unasked. They are all down, so none waits for another's obstacle: each is checked as it is served. */
    private List<Delivery> owed(RotationOptions terms, List<Holder> named, List<Sighting> own) {
        PlanFindings obstacles = new PlanFindings();
        Set<Holder> stillHolding = own.stream().map(Sighting::holder).collect(toSet());
        Map<NodeId, Node> nodes = run.around.nodes();
        List<Delivery> owed = checks
                .expandKnown(
                        terms.holders().stream()
                                .filter(each -> !named.contains(each))
                                .toList(),
                        rotation.old(),
                        obstacles)
                .stream()
                .filter(each -> !terms.dismisses(each.holder(), nodes.get(each.node())))
                .filter(each -> rotation.deliveries().stream()
                        .filter(each::isSamePlace)
                        .allMatch(known -> known.isSettled()
                                && known.result() != Result.CONFIRMED
                                && stillHolding.contains(each.holder())))
                .toList();
        obstacles.blockers.stream()
                .filter(blocker -> blocker.code() != ErrorCode.COMMAND_UNREVIEWED)
                .forEach(blocker -> leftOut.add(new NotChecked("a remembered holder", blocker.message())));
        return owed;
    }

    /** A unit that has been restarted has to be again, if it is still seen with the outgoing token and a holder is added that may be its source. */
    private List<Delivery> restartsToRepeat(List<Delivery> named, HolderSurvey survey) {
        Set<Holder> holding = survey.find(run.outgoing().secret(), List.of()).without(List.of());
        return rotation.deliveries().stream()
                .filter(each -> !named.isEmpty()
                        && each.holder() instanceof RestartHolder
                        && each.isSettled()
                        && holding.contains(each.holder()))
                .map(each -> Delivery.pending(each.holder(), each.node()))
                .toList();
    }

    /** Makes the checks that depend on the other holders, for the nodes that the new ones are on. */
    private void checkBesideOthers(List<Delivery> named, List<Delivery> all, HolderSurvey survey) {
        Set<NodeId> nodes =
                named.stream().flatMap(each -> Stream.ofNullable(each.node())).collect(toSet());
        Sightings found = survey.find(run.outgoing().secret(), List.of());
        CoverageChecks coverage = new CoverageChecks(run.cluster(), run.outgoing(), all, found, Set.of(), findings);
        // A revocation moves what is registered by itself, and asks about restarts by itself.
        if (!rotation.terms().revoked()) {
            found.onDisks().forEach((node, holdings) -> {
                if (nodes.contains(node.id())) {
                    coverage.ofNode(node, requireNonNull(survey.disks().get(node)), holdings);
                }
            });
            coverage.ofProcesses(found.sightings().stream()
                    .filter(each ->
                            each.node() != null && nodes.contains(each.node().id()))
                    .toList());
        }
        coverage.ofSlots(Stream.of(
                        rotation.terms().holders(),
                        rotation.terms().oldNote().holders(),
                        rotation.pause() == null
                                ? List.<Holder>of()
                                : rotation.pause().missed())
                .flatMap(List::stream)
                .toList());
        if (named.stream().anyMatch(each -> each.holder().isSlot(AgentSlot.REPLICATION))
                && !rotation.terms().revoked()) {
            new FederationChecks(run.cluster(), all, findings)
                    .run(rotation.isExposed() ? run.incoming() : run.outgoing(), false);
        }
    }

    /** A rotation lets go only of what its last search found. A revocation also lets go of what it has not served yet. */
    private void requireDismissable(List<Holder> dismissed) {
        Pause pause = rotation.pause();
        boolean revoked = rotation.terms().revoked();
        List<Holder> open = new ArrayList<>();
        if (pause != null && pause.takesDismissal()) {
            open.addAll(pause.missed());
        }
        if (revoked && !rotation.isFinished()) {
            rotation.deliveries().stream().filter(each -> !each.isSettled()).forEach(each -> open.add(each.holder()));
            open.addAll(rotation.deliveries().isEmpty() ? rotation.terms().holders() : List.of());
        }
        open.remove(Holder.KEYTURN);
        for (Holder holder : dismissed) {
            if (!open.contains(holder) && !rotation.terms().dismissed().contains(holder)) {
                throw new BadInputException(
                        holder + " is not a holder that rotation " + rotation.id() + " is waiting for",
                        open.isEmpty() ? "it has none to dismiss" : "these are: " + Holder.few(open));
            }
        }
    }
}
