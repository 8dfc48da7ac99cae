package dev.keyturn.token.trial;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.config.AgentDataDir;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.PauseException;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenUses;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.plan.RevokedHolders;
import dev.keyturn.token.search.HolderSurvey;
import dev.keyturn.token.search.Sighting;
import dev.keyturn.token.search.Sightings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Searches once more when all holders are served, for whatever still has the outgoing token. */
public final class LeftoverTokenScan {
    private final RotationRun run;
    private final AtomicReference<Reading> reading;

    /** The definitions are those of each disk, by the registration that they belong to. */
    private record Reading(
            @Nullable HolderSurvey survey, Map<Node, Map<String, List<StoredRegistration>>> definitions) {}

    public LeftoverTokenScan(RotationRun run) {
        this(run, new AtomicReference<>(new Reading(null, Map.of())));
    }

    private LeftoverTokenScan(RotationRun run, AtomicReference<Reading> reading) {
        this.run = run;
        this.reading = reading;
    }

    /** Returns the same reading, for another rotation of the wave. */
    public LeftoverTokenScan on(RotationRun other) {
        return new LeftoverTokenScan(other, reading);
    }

    public void read() {
        run.cancellation.check();
        HolderSurvey survey = run.survey(List.of());
        Map<Node, Map<String, List<StoredRegistration>>> definitions = new HashMap<>();
        survey.disks().forEach((node, disk) -> definitions.put(node, byOwner(disk.data())));
        reading.set(new Reading(survey, definitions));
        List<String> unread = run.cluster().nodes().stream()
                .filter(node -> node.member().alive()
                        && run.cluster().hosts().covers(node)
                        && !survey.disks().containsKey(node))
                .map(Node::name)
                .toList();
        if (!survey.withoutAccess().isEmpty()
                && !run.now().terms().revoked()
                && run.now().removesOutgoing()) {
            run.warn("Files and processes were not searched for "
                    + run.now().outgoing().words() + " on " + PlainText.few(survey.withoutAccess(), Node::name)
                    + ", for lack of host access.");
        }
        if (!unread.isEmpty() && !run.now().terms().revoked()) {
            run.warn(
                    "Not checked for registrations with " + run.now().outgoing().words()
                            + ", because their disks could not be read: " + PlainText.few(unread) + ".");
        }
    }

    /**
     * Reads the agents' registrations again, and throws the reason to pause if something has registered with the outgoing
     * token since the last reading. An agent accepts that token until its cache has run out, and so even after the removal.
     */
    void requireNoNewRegistrations() {
        Map<Node, Map<String, List<StoredRegistration>>> before = requireNonNull(reading.get()).definitions;
        Map<Node, Map<String, List<StoredRegistration>>> now = new ConcurrentHashMap<>();
        List<Node> nodes = List.copyOf(survey().disks().keySet());
        FanOut.forEach(nodes, node -> {
            try {
                now.put(node, byOwner(new AgentDisk(run.cluster(), node).data()));
            } catch (KeyturnException e) {
                run.cancellation.check();
                run.record(edit -> edit.unchecked.add(
                        new NotChecked(node.name(), "its registrations could not be read again: " + e.getMessage())));
            }
        });
        reading.set(new Reading(survey(), now));
        List<String> words = new ArrayList<>();
        List<Holder> missed = new ArrayList<>();
        for (Node node : nodes) {
            Set<String> known =
                    withOutgoing(before.get(node)).map(StoredRegistration::path).collect(Collectors.toSet());
            List<StoredRegistration> added = withOutgoing(now.get(node))
                    .filter(each -> !known.contains(each.path()))
                    .toList();
            if (!added.isEmpty()) {
                TokenUses.words(added).forEach(each -> words.add(each + " on " + node.name()));
                missed.add(Holder.services(node.name()));
            }
        }
        if (missed.isEmpty()) {
            return;
        }
        String token = run.now().outgoing().words();
        if (!run.now().terms().accepted().contains(ErrorCode.REGISTRATION_UNCOVERED)) {
            throw new PauseException(new Pause(
                    ErrorCode.REGISTRATION_UNCOVERED,
                    token + " stays, because something has just registered " + PlainText.few(words) + " with it",
                    "add the holder that gives that program its token, and resume",
                    missed));
        }
        run.warn("Left with " + token + ", as you accepted: " + PlainText.few(words) + ".");
    }

    private Stream<StoredRegistration> withOutgoing(@Nullable Map<String, List<StoredRegistration>> definitions) {
        return Stream.ofNullable(definitions)
                .flatMap(byOwner -> byOwner.values().stream())
                .flatMap(List::stream)
                .filter(each -> run.isOutgoing(each.token()));
    }

    private static Map<String, List<StoredRegistration>> byOwner(AgentDataDir data) {
        return data.definitions().stream()
                .collect(Collectors.groupingBy(StoredRegistration::owner, TreeMap::new, Collectors.toList()));
    }

    /** Returns the nodes on which something is still registered with it. */
    List<Node> withLeftovers() {
        return found().onDisks().entrySet().stream()
                .filter(each -> !each.getValue().registrations().isEmpty())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Throws the reason to pause, unless the administrator has accepted that. */
    void requireNoneLeft() {
        if (run.now().terms().revoked()) {
            new RevokedHolders(run, survey()).requireAllServed();
            return;
        }
        Sightings found = found();
        requireNoRegistrations(found);
        List<Holder> left = found.sightings().stream()
                .filter(this::isLeftOver)
                .map(Sighting::holder)
                .toList();
        if (!left.isEmpty()) {
            pauseUnlessAccepted(
                    ErrorCode.HOLDER_UNCOVERED,
                    Holder.few(left),
                    run.now().hasIncomingToken()
                            ? "add each holder and resume, or dismiss one that is not to be served"
                            : "take it out of each and resume, or dismiss one that does not matter",
                    left);
        }
    }

    /** Returns whether the disk shows that every part of the registration has some other token than the outgoing one. */
    boolean clears(Node node, Registration registration) {
        List<StoredRegistration> parts = partsOf(node, registration);
        return parts.size() >= registration.parts().size()
                && parts.stream().noneMatch(each -> each.token().isEmpty() || run.isOutgoing(each.token()));
    }

    /** Returns whether the disk shows that some part of it has the outgoing token. */
    boolean convicts(Node node, Registration registration) {
        return partsOf(node, registration).stream().anyMatch(each -> run.isOutgoing(each.token()));
    }

    /** Returns what the node's disk shows in that slot, which may be an empty secret. Empty if the disk was not read. */
    Optional<Secret> slot(Node node, AgentSlot slot) {
        return Optional.ofNullable(survey().disks().get(node))
                .map(disk -> TokenUses.inSlot(disk.data(), disk.configuration(), slot));
    }

    private void requireNoRegistrations(Sightings found) {
        List<String> words = new ArrayList<>();
        List<Holder> missed = new ArrayList<>();
        found.onDisks().forEach((node, holdings) -> {
            if (!holdings.registrations().isEmpty()) {
                TokenUses.words(holdings.stored()).forEach(each -> words.add(each + " on " + node.name()));
                for (String path : holdings.configured().keySet()) {
                    words.add("what " + path + " registers on " + node.name());
                    missed.add(Holder.on(node.name(), Holder.Kind.FILE, path));
                }
                missed.add(Holder.services(node.name()));
            }
        });
        if (!missed.isEmpty()) {
            pauseUnlessAccepted(
                    ErrorCode.REGISTRATION_UNCOVERED,
                    PlainText.few(words),
                    "add the holder and resume. If a process registers again with the token that it has in memory, restart it with a run holder",
                    missed);
        }
    }

    /** The configuration of an agent may go on naming the token for a slot that has been set. What it has persisted may not. */
    private boolean isLeftOver(Sighting sighting) {
        Holder holder = sighting.holder();
        Optional<Result> result = run.now().deliveries().stream()
                .filter(each -> each.holder().equals(holder))
                .map(Delivery::result)
                .findFirst();
        if (run.now().terms().dismisses(holder, sighting.node()) || result.equals(Optional.of(Result.CONFIRMED))) {
            return false;
        }
        if (sighting.needsRestart()) {
            // One that has only read a file cannot be told from one that has read it again.
            return sighting.origin() == Sighting.Origin.PROCESS
                    && !run.now().terms().accepted().contains(ErrorCode.RESTART_NEEDED);
        }
        if (holder instanceof AgentHolder agent && result.isPresent()) {
            HolderSurvey.Disk disk = requireNonNull(survey().disks().get(sighting.node()));
            return run.outgoing().secret().equals(disk.data().slots().get(agent.slot()));
        }
        return holder.isContent() || holder instanceof AgentHolder;
    }

    private void pauseUnlessAccepted(ErrorCode code, String what, String hint, List<Holder> missed) {
        String token = run.now().outgoing().words();
        if (!run.now().terms().accepted().contains(code)) {
            throw new PauseException(new Pause(
                    code, token + " has not been removed, because it is still the token of " + what, hint, missed));
        }
        run.warn("Left with " + token + ", as you accepted: " + what + ".");
    }

    private List<StoredRegistration> partsOf(Node node, Registration registration) {
        return requireNonNull(reading.get())
                .definitions
                .getOrDefault(node, Map.of())
                .getOrDefault(registration.id(), List.of());
    }

    private Sightings found() {
        return survey().find(run.outgoing().secret(), List.of());
    }

    private HolderSurvey survey() {
        return requireNonNull(requireNonNull(reading.get()).survey);
    }
}
