package dev.keyturn.gossip;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ClusterIdentity;
import dev.keyturn.procedure.Journals;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.journal.Rotation;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The journal of a rotation of the gossip key.
 *
 * @param keys null once no rollback is possible
 * @param old the fingerprint of the key that was in use; likewise that of the next
 * @param step the one that it has come to in its direction
 * @param served what has become of each file and holder in that direction
 */
public record GossipRotation(
        String id,
        String cluster,
        ClusterIdentity identity,
        GossipRequest request,
        @Nullable Secrets keys,
        String old,
        String next,
        boolean afterTheft,
        Step step,
        List<Served> served,
        Position position,
        Instant started,
        Instant updated)
        implements Journal<GossipRotation> {
    public static final Table<GossipRotation> TABLE = new Table<>("gossip-journals", GossipRotation.class);

    /** The steps in their order. A rollback takes the same ones with the keys exchanged. */
    public enum Step {
        INSTALL,
        USE,
        FILES,
        REMOVE
    }

    /**
     * The keys of both directions.
     *
     * @param old those that the pools had, the one in use first
     * @param configured any others that were found in configurations
     */
    public record Secrets(List<Secret> old, Secret next, List<Secret> configured) {}

    /** A result of pending stands for a configuration that keeps its key. */
    public record Served(String holder, Result result, String detail) {}

    static Optional<GossipRotation> unfinished(Sections sections, String cluster) {
        return Journals.unfinished(sections, TABLE).stream()
                .filter(each -> each.cluster.equals(cluster))
                .findFirst();
    }

    /** Returns the key that members send with, as far as an unfinished rotation knows. */
    public static Optional<Secret> keyInUse(Sections sections, String cluster) {
        return unfinished(sections, cluster)
                .map(each -> each.step.compareTo(Step.USE) > 0
                        ? each.incoming()
                        : each.outgoing().get(0));
    }

    public static void removeCluster(Transaction draft, String cluster) {
        draft.all(TABLE).stream()
                .filter(each -> each.cluster.equals(cluster))
                .forEach(each -> Journals.remove(draft, TABLE, each.id));
    }

    Secret incoming() {
        return reverse() ? secrets().old.get(0) : secrets().next;
    }

    List<Secret> outgoing() {
        return reverse() ? List.of(secrets().next) : secrets().old;
    }

    /** Returns every key that a file may have in place of the incoming one. */
    List<Secret> replaceable() {
        return Stream.of(secrets().old, secrets().configured, List.of(secrets().next))
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    Secrets secrets() {
        return requireNonNull(keys);
    }

    Blocker asBlocker() {
        return new Blocker(
                ErrorCode.ALREADY_ROTATING,
                "rotation " + id + " of the gossip key is unfinished",
                "resume it, roll it back or forget it first");
    }

    Optional<Instant> rollbackUntil() {
        return isFinished() && !reverse() && !afterTheft
                ? Optional.of(updated.plus(Rotation.ROLLBACK_PERIOD))
                : Optional.empty();
    }

    GossipRotation with(GossipRequest asked, @Nullable Secrets known) {
        return new GossipRotation(
                id, cluster, identity, asked, known, old, next, afterTheft, step, served, position, started, updated);
    }

    GossipRotation with(Step reached, List<Served> places) {
        return new GossipRotation(
                id,
                cluster,
                identity,
                request,
                keys,
                old,
                next,
                afterTheft,
                reached,
                places,
                position,
                started,
                updated);
    }

    GossipRotation with(Served place) {
        return with(
                step,
                Stream.concat(served.stream().filter(each -> !each.holder.equals(place.holder)), Stream.of(place))
                        .sorted(Comparator.comparing(Served::holder))
                        .toList());
    }

    @Override
    public String title() {
        return "Gossip key";
    }

    @Override
    public boolean reverse() {
        return position.reverse();
    }

    @Override
    public @Nullable Pause pause() {
        return position.pause();
    }

    @Override
    public boolean isFinished() {
        return position.finished();
    }

    @Override
    public GossipRotation at(Position moved, Instant now) {
        return new GossipRotation(
                id, cluster, identity, request, keys, old, next, afterTheft, step, served, moved, started, now);
    }
}
