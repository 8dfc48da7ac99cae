package dev.keyturn.token.plan;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Result;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.PauseException;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ServicesHolder;
import dev.keyturn.token.journal.RotationEdit;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.search.HolderSurvey;
import dev.keyturn.token.search.Sighting;
import dev.keyturn.token.search.Sightings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The places that have a revoked secret. The agents' own get the successor unasked. Any other may be the leak, or have been
 * planted by the thief, and waits for a person to name or dismiss it.
 */
public final class RevokedHolders {
    /** This is the source of whatever the latest search has left unchecked. */
    private static final String SEARCH = "Search for holders";

    private final RotationRun run;
    private final HolderSurvey survey;
    private final Sightings withOld;
    private final Sightings withSuccessor;

    public RevokedHolders(RotationRun run, HolderSurvey survey) {
        this.run = run;
        this.survey = survey;
        this.withOld = survey.find(run.now().old().secret(), List.of());
        this.withSuccessor = survey.find(run.now().successor().secret(), List.of());
    }

    HolderSurvey survey() {
        return survey;
    }

    /** Returns the agents' slots, configuration and registrations that still have it. */
    public List<Sighting> agentsOwn(RotationOptions terms) {
        return withOld.sightings().stream()
                .filter(each -> each.origin() == Sighting.Origin.AGENT && !terms.dismisses(each.holder(), each.node()))
                .toList();
    }

    /** Returns what these terms neither serve nor dismiss. A process has the revoked secret still, even if its service has been moved. */
    public List<Holder> undecided(RotationOptions terms) {
        return Stream.of(
                        withOld.sightings().stream(),
                        withSuccessor.sightings().stream().filter(each -> each.origin() == Sighting.Origin.READER),
                        deadDefaultSlots().stream())
                .flatMap(each -> each)
                .filter(each -> !terms.dismisses(each.holder(), each.node()) && !each.isAmong(terms.holders()))
                .map(Sighting::holder)
                .distinct()
                .toList();
    }

    /** Returns a warning for each node where the token registered services through the API, since a thief can do that too. */
    public List<String> suspectServices() {
        List<String> warnings = new ArrayList<>();
        withOld.onDisks().forEach((node, holdings) -> {
            List<String> services = holdings.stored().stream()
                    .filter(each -> !each.isCheck())
                    .map(each -> each.id() + " " + each.location())
                    .toList();
            if (!services.isEmpty()) {
                warnings.add(
                        "The revoked token registered " + String.join(", ", services) + " on " + node.name()
                                + " through the API, and a new token keeps that in the catalog. Take out any that may be the intruder's, with 'consul services deregister -id=ID' on that node.");
            }
        });
        return warnings;
    }

    /** Throws the reason to stay open. */
    public void requireAllServed() {
        RotationOptions terms = run.now().terms();
        Stream<Holder> stillRegistered = agentsOwn(terms).stream()
                .map(Sighting::holder)
                .filter(each -> each instanceof ServicesHolder
                        && run.now().deliveries().stream()
                                .noneMatch(delivery ->
                                        delivery.holder().equals(each) && delivery.result() == Result.CONFIRMED));
        List<Holder> left = Stream.concat(undecided(terms).stream(), stillRegistered)
                .distinct()
                .toList();
        run.record(this::noteGaps);
        if (left.isEmpty()) {
            return;
        }
        if (!terms.accepted().contains(ErrorCode.HOLDER_UNCOVERED)) {
            throw new PauseException(waitingFor(left));
        }
        run.record(edit -> edit.unchecked.add(
                new NotChecked(SEARCH, "left with the revoked token, as you accepted: " + Holder.few(left))));
    }

    static Pause waitingFor(List<Holder> left) {
        return new Pause(
                ErrorCode.HOLDER_UNCOVERED,
                "the revoked token is still in " + Holder.few(left),
                "add each that should get the new one, and dismiss the others. Any of them may be the leak, or the thief's",
                left);
    }

    /** Replaces what an earlier search had left unchecked. */
    public void noteGaps(RotationEdit edit) {
        List<NotChecked> gaps = new ArrayList<>(survey.unchecked());
        gaps.addAll(run.cluster().blindSpots().all("the tokens that its proxies have cannot be read"));
        edit.unchecked.removeIf(gap -> gap.source().equals(SEARCH));
        NotChecked.grouped(gaps)
                .forEach(gap -> edit.unchecked.add(new NotChecked(SEARCH, gap.source() + ": " + gap.message())));
        CoverageChecks coverage = new CoverageChecks(
                run.cluster(), edit.successor, edit.deliveries, withSuccessor, Set.of(), new PlanFindings());
        withSuccessor
                .onDisks()
                .forEach((node, holdings) -> coverage.unknownSource(
                                node, requireNonNull(survey.disks().get(node)), holdings)
                        .filter(blocker -> !edit.terms.accepted().contains(blocker.code()))
                        .ifPresent(blocker -> edit.unchecked.add(new NotChecked(SEARCH, blocker.message()))));
        if (edit.terms.holders().isEmpty()
                && edit.terms.dismissed().isEmpty()
                && withOld.sightings().isEmpty()) {
            edit.unchecked.add(new NotChecked(
                    SEARCH, "none is remembered and none was found, so whatever had the token is still without one"));
        }
    }

    /** Consul does not tell which token such a slot had. */
    private List<Sighting> deadDefaultSlots() {
        return FanOut.filter(run.cluster().nodes(), this::hasDeadDefaultToken).stream()
                .map(node ->
                        new Sighting(Holder.agent(node.name(), AgentSlot.DEFAULT), node, Sighting.Origin.ELSEWHERE, ""))
                .toList();
    }

    private boolean hasDeadDefaultToken(Node node) {
        try {
            return !survey.disks().containsKey(node)
                    && run.cluster()
                            .agentIfReachable(node)
                            .filter(agent -> agent.api().hasDeadDefaultToken())
                            .isPresent();
        } catch (KeyturnException e) {
            return false;
        }
    }
}
