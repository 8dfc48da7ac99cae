package dev.keyturn.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Worded;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.ghost.Ghost;
import dev.keyturn.ghost.GhostReport;
import dev.keyturn.ghost.GhostScan;
import dev.keyturn.net.FanOut;
import dev.keyturn.notify.Notification;
import dev.keyturn.procedure.model.CommandText;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.store.Table;
import dev.keyturn.token.delivery.Places;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Damage;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.KnownBreakage;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.trial.Refusals;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks for the damage of the rotations that can still be undone. It mends nothing: a person chooses between delivering again and restoring. */
public final class Aftercare {
    private static final Table<Watch> TABLE = new Table<>("aftercare", Watch.class);

    /** A refusal that is heard again within this time is the same old one. */
    private static final Duration REMEMBERED = Duration.ofDays(120);

    private static final String GHOST = "ghost ";
    private static final String REVERTED = "reverted ";

    private final Jobs jobs;
    private final ProgressListener listener;
    private final Cancellation cancellation;
    private final Set<String> looked = new HashSet<>();

    /** The words are a promise to scripts. */
    public enum Kind implements Worded {
        REVERTED,
        GHOST,
        REFUSAL
    }

    /**
     * Something that may be a rotation's doing. Consul does not say which token it refused, so a ghost or a refusal is put down to the last rotation before it.
     * @param accessor the token that these holders should have; null where no holder is known
     * @param keys tell the things that it is made of from others
     */
    public record Finding(
            String cluster,
            String rotation,
            Kind kind,
            String message,
            @Nullable String accessor,
            List<Holder> holders,
            List<String> keys) {
        /** Returns the commands that would mend it. */
        public List<String> commands() {
            Stream<String> again = Stream.ofNullable(accessor)
                    .map(token -> new CommandText("token", "deliver", token)
                            .option("--cluster", cluster)
                            .option("--to", holders)
                            .toString());
            Stream<String> ghosts = kind == Kind.GHOST
                    ? Stream.of(new CommandText("ghosts", "scan")
                            .option("--cluster", cluster)
                            .toString())
                    : Stream.empty();
            Stream<String> dismissal =
                    kind == Kind.REVERTED ? Stream.empty() : Stream.of("keyturn schedule dismiss " + rotation);
            return Stream.of(
                            again,
                            ghosts,
                            Stream.of(OpenAction.rollBack(rotation).asCommand()),
                            dismissal)
                    .flatMap(each -> each)
                    .toList();
        }

        Json json() {
            return new Json()
                    .put("cluster", cluster)
                    .put("rotation", rotation)
                    .put("kind", kind.word())
                    .put("message", message)
                    .put("holders", holders.stream().map(Holder::toString).toList())
                    .put("remedies", commands());
        }
    }

    /** When a ghost or a refusal was first and last seen. */
    private record Seen(Instant first, Instant last) {}

    private record Watch(Map<String, Seen> seen, List<Finding> findings) {}

    Aftercare(Jobs jobs, ProgressListener listener, Cancellation cancellation) {
        this.listener = listener;
        this.jobs = jobs;
        this.cancellation = cancellation;
    }

    /** Returns what the last looks found, for the rotations that can still be undone. */
    static List<Finding> open(Jobs jobs) {
        return jobs.preferences().all(TABLE).stream()
                .flatMap(watch -> watch.findings.stream())
                .filter(finding -> jobs.preferences()
                        .find(RotationRecords.ROTATIONS, finding.rotation)
                        .flatMap(Rotation::rollbackUntil)
                        .filter(jobs.now()::isBefore)
                        .isPresent())
                .toList();
    }

    /** Returns what it could not look at. A trial that is running causes refusals of its own, so the look then waits for the next pass. */
    List<NotChecked> look(String cluster) {
        List<Rotation> watched = undoable(cluster);
        boolean quiet = jobs.procedures().unfinished().stream()
                .noneMatch(each -> each.cluster().equals(cluster)
                        && (each.isExposed() || jobs.procedures().isDriven(each)));
        return watched.isEmpty() || !quiet ? List.of() : look(cluster, watched);
    }

    /** Notes what is broken before a rotation, so that this is not taken for its damage. */
    void learn(String cluster) {
        if (!looked.contains(cluster)) {
            look(cluster, undoable(cluster));
        }
    }

    private List<Rotation> undoable(String cluster) {
        return jobs.rotations().records().all().stream()
                .filter(each -> each.cluster().equals(cluster)
                        && each.removesOutgoing()
                        && each.rollbackUntil().filter(jobs.now()::isBefore).isPresent())
                .toList();
    }

    private List<NotChecked> look(String cluster, List<Rotation> watched) {
        looked.add(cluster);
        listener.doing("Looking for ghosts and refused requests on " + cluster);
        Instant now = jobs.now();
        Map<String, Seen> seen = new HashMap<>(
                jobs.preferences().find(TABLE, cluster).map(Watch::seen).orElse(Map.of()));
        // A person's scan may have shown a ghost long before.
        jobs.ghosts()
                .counts()
                .of(cluster)
                .ifPresent(last ->
                        last.ghosts().forEach(ghost -> seen.putIfAbsent(GHOST + ghost, new Seen(last.time(), now))));
        GhostReport scan = jobs.ghosts().scan(cluster, GhostScan.SETTLE, progress -> {}, cancellation);
        Refusals refusals = jobs.rotations().asking(cluster, around -> Refusals.listen(around, cancellation));
        List<NotChecked> unchecked = Collections.synchronizedList(new ArrayList<>(scan.unchecked()));
        unchecked.addAll(refusals.unheard());
        List<Finding> findings = new ArrayList<>(jobs.rotations().asking(cluster, around -> {
            Map<NodeId, Node> nodes = around.nodes();
            return FanOut.present(
                    watched,
                    rotation -> reverted(
                            new Places(
                                    around.of(
                                            rotation.old().token(),
                                            rotation.terms().datacenter()),
                                    nodes),
                            rotation,
                            unchecked));
        }));
        Map<String, String> ghosts = scan.ghosts().stream()
                .collect(Collectors.toMap(
                        Aftercare::keyOf,
                        ghost -> ghost.registration().words() + " on " + ghost.node(),
                        (first, second) -> first,
                        TreeMap::new));
        Set<String> present = Stream.of(
                        ghosts.keySet().stream(),
                        refusals.heard().keySet().stream(),
                        findings.stream().flatMap(each -> each.keys.stream()))
                .flatMap(keys -> keys)
                .collect(toSet());
        // A refusal is heard only now and then. Anything else that a whole look does not find has been mended.
        seen.entrySet()
                .removeIf(each -> each.getValue().last.plus(REMEMBERED).isBefore(now)
                        || (unchecked.isEmpty()
                                && !present.contains(each.getKey())
                                && (each.getKey().startsWith(GHOST)
                                        || each.getKey().startsWith(REVERTED))));
        present.forEach(key -> seen.merge(key, new Seen(now, now), (before, again) -> new Seen(before.first, now)));
        oldAmong(cluster, scan, refusals).forEach(key -> seen.put(key, new Seen(Instant.EPOCH, now)));
        findings.addAll(blame(watched, Kind.GHOST, ghosts, seen));
        findings.addAll(blame(watched, Kind.REFUSAL, refusals.heard(), seen));
        jobs.preferences().update(draft -> draft.put(TABLE, cluster, new Watch(seen, findings)));
        for (Finding finding : findings) {
            jobs.tellOnce(
                    finding.keys,
                    key -> cluster + " " + key + " " + requireNonNull(seen.get(key)).first,
                    news -> new Notification(
                            Notification.Event.DAMAGE,
                            "On " + cluster + ", " + finding.message + ". What you can do: "
                                    + String.join("; or ", finding.commands()),
                            cluster,
                            now,
                            finding.rotation,
                            null,
                            finding.accessor,
                            List.of()));
        }
        return List.copyOf(unchecked);
    }

    /** Returns the keys of what the last trial had found broken before its deletion. */
    private Stream<String> oldAmong(String cluster, GhostReport scan, Refusals refusals) {
        Set<String> known = jobs.preferences()
                .find(KnownBreakage.TABLE, cluster)
                .map(KnownBreakage::keys)
                .orElse(Set.of());
        return Stream.concat(
                refusals.heard().keySet().stream().filter(known::contains),
                scan.ghosts().stream()
                        .filter(ghost -> !Collections.disjoint(
                                known,
                                Damage.keysOf(ghost.node(), ghost.registration().parts())))
                        .map(Aftercare::keyOf));
    }

    private static String keyOf(Ghost ghost) {
        return GHOST + ghost.node() + " " + ghost.id();
    }

    static void dismiss(Jobs jobs, Rotation rotation) {
        jobs.preferences().update(draft -> {
            Watch watch = draft.find(TABLE, rotation.cluster()).orElse(new Watch(Map.of(), List.of()));
            List<Finding> dismissed = watch.findings.stream()
                    .filter(each -> each.rotation.equals(rotation.id()) && each.kind != Kind.REVERTED)
                    .toList();
            if (dismissed.isEmpty()) {
                throw new BadInputException(
                        "no ghost and no refusal has been put down to rotation " + rotation.id(),
                        "'keyturn schedule run' lists what has");
            }
            Map<String, Seen> seen = new HashMap<>(watch.seen);
            dismissed.forEach(finding ->
                    finding.keys.forEach(key -> seen.put(key, new Seen(Instant.EPOCH, jobs.now()))));
            draft.put(
                    TABLE,
                    rotation.cluster(),
                    new Watch(
                            seen,
                            watch.findings.stream()
                                    .filter(each -> !dismissed.contains(each))
                                    .toList()));
            Activity.add(
                    draft,
                    new Activity.Entry(
                            jobs.now(),
                            rotation.cluster(),
                            "damage-dismissed",
                            "Dismissed as unrelated: " + PlainText.few(dismissed, Finding::message),
                            rotation.id()));
        });
    }

    private static Optional<Finding> reverted(Places places, Rotation rotation, List<NotChecked> unchecked) {
        List<Holder> back = FanOut.filter(rotation.deliveries(), delivery -> {
                    try {
                        return places.of(delivery)
                                .holds(rotation.old().secret())
                                .orElse(false);
                    } catch (KeyturnException e) {
                        unchecked.add(new NotChecked(
                                delivery.holder().toString(), "it could not be read again: " + e.getMessage()));
                        return false;
                    }
                })
                .stream()
                .map(Delivery::holder)
                .toList();
        return back.isEmpty()
                ? Optional.empty()
                : Optional.of(new Finding(
                        rotation.cluster(),
                        rotation.id(),
                        Kind.REVERTED,
                        Holder.few(back) + " went back to the old secret of " + rotation.quotedTitle()
                                + ", which no longer works",
                        rotation.successor().accessor(),
                        back,
                        back.stream()
                                .map(holder -> REVERTED + rotation.id() + " " + holder)
                                .toList()));
    }

    private static List<Finding> blame(
            List<Rotation> watched, Kind kind, Map<String, String> found, Map<String, Seen> seen) {
        Map<String, List<String>> blamed = new HashMap<>();
        found.forEach((key, words) -> watched.stream()
                .filter(rotation -> rotation.started().isBefore(requireNonNull(seen.get(key)).first))
                .max(Comparator.comparing(Rotation::updated))
                .ifPresent(rotation -> blamed.computeIfAbsent(rotation.id(), any -> new ArrayList<>())
                        .add(key)));
        return watched.stream()
                .filter(rotation -> blamed.containsKey(rotation.id()))
                .map(rotation -> new Finding(
                        rotation.cluster(),
                        rotation.id(),
                        kind,
                        (kind == Kind.GHOST ? "ghosts were first seen" : "refusals were first heard")
                                + " after the rotation of " + rotation.quotedTitle()
                                + (rotation.terms().batch() == null
                                        ? ""
                                        : ", the last of the batch " + rotation.leadId())
                                + ", and may be its doing: "
                                + PlainText.few(
                                        requireNonNull(blamed.get(rotation.id())),
                                        key -> requireNonNull(found.get(key))),
                        null,
                        List.of(),
                        requireNonNull(blamed.get(rotation.id()))))
                .toList();
    }
}
