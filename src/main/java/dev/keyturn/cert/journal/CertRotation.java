package dev.keyturn.cert.journal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Result;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.procedure.model.Pause;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The journal of a renewal or a rollover.
 *
 * @param succession null for a renewal
 * @param step of a rollover, from 1; the furthest that it has come in its direction
 * @param tolerated what was unhealthy when it began, by node
 * @param aftermath null unless a key was stolen
 * @param landmarks the identities of the cluster's servers, as they were last seen
 */
public record CertRotation(
        String id,
        String cluster,
        CertRequest request,
        @Nullable CaTransition succession,
        int step,
        boolean reverse,
        boolean finished,
        Set<Mark> marks,
        @Nullable Pause pause,
        List<NodeProgress> nodes,
        Set<String> tolerated,
        Set<String> landmarks,
        List<String> warnings,
        List<NotChecked> unchecked,
        @Nullable Aftermath aftermath,
        Instant started,
        Instant updated)
        implements Journal<CertRotation> {
    private static final Duration UNDO_PERIOD = Duration.ofDays(7);

    public CertRotation {
        // A journal from an earlier release has none.
        landmarks = requireNonNullElse(landmarks, Set.of());
    }

    /** What is replaced. */
    public enum Kind {
        RENEWAL,
        CA,
        /** The CA keeps its key and its subject, and gets new dates. */
        CA_RENEWAL,
        CONNECT;

        public boolean changesCaFiles() {
            return this == CA || this == CA_RENEWAL;
        }
    }

    /** What has happened besides the work on its nodes. */
    public enum Mark {
        /** The administrator said that outside clients trust the new CA. */
        CLIENTS_TRUST,
        /** An outside client may have a certificate from the new CA. */
        HANDED_OUT,
        /** The administrator said that outside clients have moved. */
        CLIENTS_MOVED,
        /** The administrator said that they are back with the old CA. */
        CLIENTS_BACK,
        /** Every node trusts the new CA, and it is the one to sign. */
        NEW_SIGNS,
        /** No rollback is possible, and the keys that were kept for one have been deleted from the nodes. */
        OLD_KEYS_GONE
    }

    /** This is a copy of the journal that can be changed. */
    public static final class Edit {
        public CertRequest request;
        public @Nullable Aftermath aftermath;
        public List<NotChecked> unchecked;
        public @Nullable CaTransition succession;
        public int step;
        public boolean reverse;
        private boolean finished;
        private @Nullable Pause pause;
        public Set<String> landmarks;
        public final Set<Mark> marks;
        public final List<NodeProgress> nodes;
        public final Set<String> tolerated;
        public final List<String> warnings;

        private Edit(CertRotation from) {
            request = from.request;
            aftermath = from.aftermath;
            unchecked = from.unchecked;
            succession = from.succession;
            step = from.step;
            reverse = from.reverse;
            finished = from.finished;
            pause = from.pause;
            landmarks = from.landmarks;
            marks = new HashSet<>(from.marks);
            nodes = new ArrayList<>(from.nodes);
            tolerated = new HashSet<>(from.tolerated);
            warnings = new ArrayList<>(from.warnings);
        }

        public void node(CertNode site, UnaryOperator<NodeProgress> change) {
            nodes.replaceAll(each -> each.site().id().equals(site.id()) ? change.apply(each) : each);
        }

        /** Begins a step, which every node that has not been left out has yet to take. */
        public void begin(int next) {
            step = next;
            nodes.replaceAll(node -> request.leavesOut(node.site()) ? node : node.with(Result.PENDING, ""));
        }
    }

    public static CertRotation begin(String id, CertPlan plan, @Nullable CaTransition succession, Instant now) {
        return new CertRotation(
                id,
                plan.cluster(),
                plan.request(),
                succession,
                1,
                false,
                false,
                Set.of(),
                null,
                plan.nodes().stream()
                        .map(node -> NodeProgress.of(node, plan.old()))
                        .toList(),
                plan.tolerated(),
                Set.of(),
                List.of(),
                plan.notChecked(),
                plan.request().stolen() == null ? null : new Aftermath(plan.leftovers(), "", List.of()),
                now,
                now);
    }

    public CertRotation edit(Instant now, Consumer<Edit> change) {
        Edit edit = new Edit(this);
        change.accept(edit);
        return new CertRotation(
                id,
                cluster,
                edit.request,
                edit.succession,
                edit.step,
                edit.reverse,
                edit.finished,
                Set.copyOf(edit.marks),
                edit.pause,
                List.copyOf(edit.nodes),
                Set.copyOf(edit.tolerated),
                Set.copyOf(edit.landmarks),
                edit.warnings.stream().distinct().toList(),
                List.copyOf(edit.unchecked),
                edit.aftermath,
                started,
                now);
    }

    /** Returns a copy that does not count as updated, which would lengthen the time for a rollback. */
    public CertRotation edit(Consumer<Edit> change) {
        return edit(updated, change);
    }

    public CertRotation marked(Mark mark) {
        return edit(edit -> edit.marks.add(mark));
    }

    public Kind kind() {
        return request.kind();
    }

    public boolean has(Mark mark) {
        return marks.contains(mark);
    }

    /** Throws for a renewal, which changes no CA. */
    public CaTransition cas() {
        return requireNonNull(succession);
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public CertRotation at(Position position, Instant now) {
        return edit(now, edit -> {
            edit.reverse = position.reverse();
            edit.finished = position.finished();
            edit.pause = position.pause();
        });
    }

    @Override
    public String title() {
        return switch (kind()) {
            case RENEWAL ->
                "Renewal of " + (nodes.isEmpty() ? "Keyturn's client certificate" : CertNode.names(allSites()));
            case CA -> request.stolen() == null ? "CA rollover" : "Stolen key of " + request.stolen();
            case CA_RENEWAL -> "CA renewal";
            case CONNECT -> "Connect root rotation";
        };
    }

    /** Returns whether the node's certificate, or its CA, had expired when this began. Its peers refuse such a node anyway. */
    public boolean rescues(CertNode site) {
        return !reverse
                && kind() != Kind.CA
                && (site.leaves().stream()
                                .anyMatch(leaf -> leaf.role() != CertNode.Role.CLIENT
                                        && leaf.firstEnd().isBefore(started))
                        || (kind() == Kind.CA_RENEWAL && cas().old().stream().noneMatch(ca -> ca.isValidAt(started))));
    }

    public NodeProgress node(CertNode site) {
        return nodes.stream()
                .filter(each -> each.site().id().equals(site.id()))
                .findFirst()
                .orElseThrow();
    }

    /** Returns the nodes that have not been left out. */
    public List<CertNode> sites() {
        return allSites().stream().filter(site -> !request.leavesOut(site)).toList();
    }

    public List<CertNode> allSites() {
        return nodes.stream().map(NodeProgress::site).toList();
    }

    /** Returns what follows the name of a file that is kept on a node, after a dot. */
    public String tag() {
        return "keyturn-" + id;
    }

    public Optional<Instant> rollbackUntil() {
        return finished && !reverse && kind() != Kind.CONNECT && request.stolen() == null
                ? Optional.of(updated.plus(UNDO_PERIOD))
                : Optional.empty();
    }
}
