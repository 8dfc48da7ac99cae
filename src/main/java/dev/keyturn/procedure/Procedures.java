package dev.keyturn.procedure;

import static java.util.stream.Collectors.joining;

import dev.keyturn.activity.Evidence;
import dev.keyturn.base.BlockedException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Transaction;
import dev.keyturn.store.file.FileLease;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts, resumes, rolls back and forgets procedures of every kind. A call that runs one blocks until it ends or pauses,
 * and holds its lock and its claim meanwhile.
 */
public final class Procedures {
    static final int ID_LENGTH = 8;

    private final Preferences preferences;
    private final Clock clock;
    private final BiConsumer<Sections, String> requireSaved;
    private final ProcedureLocks drivers;
    private final Claims claims;
    private final List<Procedure<?, ?>> kinds = new CopyOnWriteArrayList<>();

    /** {@code requireSaved} throws if a cluster has been removed since its plan was made. */
    public Procedures(Preferences preferences, Clock clock, String whoAmI, BiConsumer<Sections, String> requireSaved) {
        this.requireSaved = requireSaved;
        this.preferences = preferences;
        this.clock = clock;
        this.drivers = new ProcedureLocks(preferences.folder());
        this.claims = new Claims(this, preferences, clock, whoAmI);
    }

    public void register(Procedure<?, ?> kind) {
        kinds.add(kind);
    }

    public Claims claims() {
        return claims;
    }

    /** Returns every procedure, oldest first. Members are found under the one that they are part of. */
    public List<Status> all() {
        return kinds.stream()
                .flatMap(kind -> statuses(kind).stream())
                .sorted(Comparator.comparing(Status::started))
                .toList();
    }

    /** Does the same for the unfinished ones, without reading the others. */
    public List<Status> unfinished() {
        return unfinished(preferences);
    }

    /** Finds a procedure or a member by its ID, or by a prefix that only one has. */
    public Status choose(String typed) {
        return Journals.only(
                kinds.stream().flatMap(kind -> matching(kind, typed)).toList(), typed);
    }

    /** Returns whether some Keyturn, this one or another, is at work on it now. */
    public boolean isDriven(Status status) {
        return !status.isFinished() && drivers.isDriven(status.journal().leadId());
    }

    public Status start(Plan plan, Resumption options, ProgressListener listener, Cancellation cancellation) {
        if (!plan.openBlockers().isEmpty()) {
            throw new BlockedException(plan.openBlockers());
        }
        Procedure<?, ?> kind = kinds.stream()
                .filter(each -> each.planType().isInstance(plan))
                .findFirst()
                .orElseThrow();
        return start(kind, plan, new Call(options, listener, cancellation));
    }

    /** Goes on in the direction that it has. One with nothing to do, or nothing yet, is returned as it is. */
    public Status resume(String id, Resumption resumption, ProgressListener listener, Cancellation cancellation) {
        Status known = choose(id);
        boolean early = known.state() == State.WAITING
                && resumption.added().isEmpty()
                && resumption.trial() == null
                && known.due().filter(due -> !due.isAfter(clock.instant())).isEmpty();
        return known.hasWorkFor(resumption) && !early
                ? goOn(kindOf(known), known, false, new Call(resumption, listener, cancellation))
                : known;
    }

    /** Turns it around. A rollback that was interrupted goes on, and one that has ended is returned as it is. */
    public Status rollback(String id, Resumption options, ProgressListener listener, Cancellation cancellation) {
        Status known = choose(id);
        known.requireFitting(options);
        if (known.state() == State.ROLLED_BACK) {
            return known;
        }
        requireRollbackPossible(known);
        return goOn(kindOf(known), known, true, new Call(options, listener, cancellation));
    }

    /** Throws the reason why not, as far as it can be told without asking the cluster. */
    public void requireRollbackPossible(Status status) {
        requireRollbackPossible(kindOf(status), status);
    }

    /** Returns what a resume would do that was not planned before. It changes nothing. */
    public List<Plan> preview(String id, Resumption resumption) {
        Status known = choose(id);
        known.requireFitting(resumption);
        return preview(kindOf(known), known, resumption);
    }

    /** Drops a journal with its secrets, and those of its members. Returns what may be left on the cluster. */
    public List<NotChecked> forget(String id, boolean evenIfExposed) {
        Status known = choose(id);
        if (known.members().isEmpty()) {
            return forget(kindOf(known), known, evenIfExposed);
        }
        // A refusal then comes before anything is forgotten.
        List<NotChecked> left = new ArrayList<>();
        known.members().stream()
                .sorted(Comparator.comparing(each -> !each.isExposed()))
                .forEach(each -> left.addAll(forget(each.id(), evenIfExposed)));
        return left;
    }

    /** Runs work on a journal under its lock, with no check and no claim before it. This is for what cannot wait. */
    public <J extends Journal<J>, T> T alone(
            Procedure<?, J> kind, J known, ProgressListener listener, Function<Execution<J>, T> work) {
        try (FileLease lease = drivers.claim(known.leadId())) {
            J journal = preferences.find(kind.table(), known.id()).orElse(known);
            return work.apply(execution(kind, journal, new Call(Resumption.AS_IT_IS, listener, Cancellation.never())));
        }
    }

    /** Erases the secrets and the journals whose time is over. It reads them only when some are due. */
    public void tidy() {
        if (Journals.isTidyingDue(preferences, clock.instant())) {
            preferences.update(draft -> {
                List<Instant> due = new ArrayList<>(List.of(clock.instant().plus(Duration.ofDays(365))));
                kinds.forEach(kind -> tidy(kind, draft).ifPresent(due::add));
                Evidence.tidy(draft, clock.instant());
                Journals.tidyAt(draft, Collections.min(due));
            });
        }
    }

    /** Gives a new ID at each call. */
    public Supplier<String> freeIds() {
        Set<String> given = new HashSet<>();
        Iterator<String> ids = Stream.generate(
                        () -> UUID.randomUUID().toString().substring(0, ID_LENGTH))
                .filter(id -> Evidence.find(preferences, id).isEmpty()
                        && kinds.stream()
                                .allMatch(kind ->
                                        preferences.find(kind.table(), id).isEmpty())
                        && given.add(id))
                .iterator();
        return ids::next;
    }

    /** Returns the unfinished ones as a write that is under way sees them. */
    public List<Status> unfinished(Sections sections) {
        Set<String> leads = new LinkedHashSet<>();
        kinds.forEach(
                kind -> Journals.unfinished(sections, kind.table()).forEach(journal -> leads.add(journal.leadId())));
        return leads.stream()
                .flatMap(id -> kinds.stream().flatMap(kind -> find(kind, id, sections).stream()))
                .toList();
    }

    /** Returns whether somebody has the lock of that ID, even if its procedure has ended. */
    public boolean isLocked(String id) {
        return drivers.isDriven(id);
    }

    private record Call(Resumption resumption, ProgressListener listener, Cancellation cancellation) {}

    private <P extends Plan, J extends Journal<J>> Status start(Procedure<P, J> kind, Plan plan, Call call) {
        Procedure.Beginning<J> beginning = kind.begin(kind.planType().cast(plan), freeIds(), clock.instant());
        String accepted = plan.blockers().stream()
                .map(blocker -> blocker.code().word())
                .distinct()
                .collect(joining(", "));
        Change<J> first = Change.<J>none()
                .with(draft -> requireSaved.accept(draft, beginning.journal().cluster()))
                .with(beginning.alongside())
                .with(draft -> Evidence.accept(
                        draft,
                        beginning.journal().id(),
                        plan.blockers().stream()
                                .map(each -> new Evidence.Accepted(each.code().word(), each.message()))
                                .toList()))
                .remarking(accepted.isEmpty() ? "" : "; accepted " + accepted);
        return drive(kind, beginning.journal(), beginning::journal, call, (execution, steps) -> {
            execution.start(first);
            return true;
        });
    }

    /** The journal is read again under the lock, since its last driver may have written since it was chosen. */
    private <J extends Journal<J>> Status goOn(Procedure<?, J> kind, Status known, boolean back, Call call) {
        return drive(kind, stored(kind, known), () -> stored(kind, known), call, (execution, steps) -> {
            Status status = execution.status();
            if (back ? status.state() == State.ROLLED_BACK : !status.hasWorkFor(call.resumption)) {
                return false;
            }
            Consumer<Transaction> accepted =
                    draft -> Evidence.accept(draft, status.id(), acceptedAt(status.pause(), call.resumption));
            if (back && !execution.journal().reverse()) {
                requireRollbackPossible(kind, status);
                execution.turnBack(steps.turnBack(call.resumption).with(accepted));
            } else {
                execution.resume(steps.resume(call.resumption).with(accepted));
            }
            return true;
        });
    }

    /** The opening journals the start or the resume, and returns whether there is work to do. */
    private <J extends Journal<J>> Status drive(
            Procedure<?, J> kind, J known, Supplier<J> latest, Call call, BiPredicate<Execution<J>, Steps<J>> opening) {
        Execution<J> execution;
        try (FileLease own = drivers.claim(known.leadId());
                FileLease shared = kind.sharedLock(known).map(drivers::claim).orElse(null)) {
            execution = execution(kind, latest.get(), call);
            try (Steps<J> steps = kind.open(execution)) {
                steps.requireSameCluster();
                claims.holding(steps.claim(), execution, () -> {
                    if (opening.test(execution, steps)) {
                        runToEnd(execution, steps);
                    }
                });
            }
        }
        tidy();
        return kind.status(kind.afterwards(execution.journal()), preferences);
    }

    private static <J extends Journal<J>> void runToEnd(Execution<J> execution, Steps<J> steps) {
        execution
                .attempt(() -> {
                    if (steps.run() && !execution.journal().isFinished()) {
                        execution.finish(Change.none());
                    }
                })
                .ifPresent(pause -> execution.pause(pause, Change.none()));
    }

    private <J extends Journal<J>> List<Plan> preview(Procedure<?, J> kind, Status known, Resumption resumption) {
        try (Steps<J> steps = kind.open(execution(
                kind, stored(kind, known), new Call(resumption, ProgressListener.NONE, Cancellation.never())))) {
            steps.requireSameCluster();
            return steps.preview(resumption);
        }
    }

    private <J extends Journal<J>> List<NotChecked> forget(Procedure<?, J> kind, Status known, boolean evenIfExposed) {
        return alone(kind, stored(kind, known), ProgressListener.NONE, execution -> {
            Status status = execution.status();
            if (status.isExposed() && !evenIfExposed) {
                throw new KeyturnException(
                        ErrorCode.ROTATION_UNFINISHED,
                        "rotation " + status.id()
                                + " has a token deleted on trial, and its journal is the only way to restore it",
                        "resume it or roll it back, or give that token up for good (--force)");
            }
            try (Steps<J> steps = kind.open(execution)) {
                List<NotChecked> left = steps.cleanUp();
                execution.forget(" (" + status.state().word() + ")"
                        + left.stream()
                                .map(each -> "; " + each.source() + ": " + each.message())
                                .collect(joining()));
                steps.claim()
                        .ifPresent(claim -> claims.withdrawIfOver(
                                claim.cluster(), status.journal().leadId()));
                return left;
            }
        });
    }

    private <J extends Journal<J>> void requireRollbackPossible(Procedure<?, J> kind, Status status) {
        if (!status.journal().reverse() || status.isFinished()) {
            kind.requireRollbackPossible(stored(kind, status), preferences, clock.instant());
        }
    }

    private <J extends Journal<J>> Optional<Instant> tidy(Procedure<?, J> kind, Transaction draft) {
        draft.all(kind.table()).stream()
                .filter(each -> !each.isFinished())
                .forEach(each -> Journals.save(draft, kind.table(), each));
        return kind.tidy(draft, clock.instant());
    }

    private <J extends Journal<J>> Execution<J> execution(Procedure<?, J> kind, J journal, Call call) {
        return new Execution<>(
                kind,
                preferences,
                clock,
                journal,
                call.resumption,
                call.listener,
                call.cancellation,
                UUID.randomUUID().toString());
    }

    private Procedure<?, ?> kindOf(Status status) {
        return kinds.stream()
                .filter(kind -> kind.table().type().isInstance(status.journal()))
                .findFirst()
                .orElseThrow();
    }

    private <J extends Journal<J>> J stored(Procedure<?, J> kind, Status status) {
        return Journals.only(
                preferences.find(kind.table(), status.id()).stream().toList(), status.id());
    }

    private <J extends Journal<J>> List<Status> statuses(Procedure<?, J> kind) {
        return preferences.all(kind.table()).stream()
                .filter(each -> each.leadId().equals(each.id()))
                .map(each -> kind.status(each, preferences))
                .toList();
    }

    private <J extends Journal<J>> Stream<Status> matching(Procedure<?, J> kind, String typed) {
        return Journals.matching(preferences, kind.table(), typed).stream().map(each -> kind.status(each, preferences));
    }

    private static <J extends Journal<J>> Optional<Status> find(Procedure<?, J> kind, String id, Sections sections) {
        return sections.find(kind.table(), id).map(journal -> kind.status(journal, sections));
    }

    private static List<Evidence.Accepted> acceptedAt(@Nullable Pause pause, Resumption resumption) {
        return Stream.concat(resumption.overruled().stream(), resumption.accepted().stream())
                .sorted()
                .map(code -> new Evidence.Accepted(
                        code.word(), pause != null && pause.code() == code ? pause.message() : code.consequence()))
                .toList();
    }
}
