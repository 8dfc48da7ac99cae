package dev.keyturn.cert.rollover;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.BlockedException;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.journal.CaTransition;
import dev.keyturn.cert.journal.CertPlan;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cert.journal.CertStatus;
import dev.keyturn.cert.renewal.CertRun;
import dev.keyturn.cert.renewal.OldKeys;
import dev.keyturn.cert.renewal.Renewal;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.procedure.Execution;
import dev.keyturn.procedure.Journals;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.Steps;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The renewal of nodes' certificates, or the rollover of a CA. */
public record CertProcedure(Procedures procedures, Preferences preferences, OldKeys oldKeys)
        implements Procedure<CertPlan, CertRotation> {
    private static final Duration KEPT = Duration.ofDays(400);

    @Override
    public Class<CertPlan> planType() {
        return CertPlan.class;
    }

    @Override
    public Table<CertRotation> table() {
        return CertRotations.TABLE;
    }

    @Override
    public Beginning<CertRotation> begin(CertPlan plan, Supplier<String> freeIds, Instant now) {
        CertRotation.Kind kind = plan.request().kind();
        Consumer<Transaction> alone = draft -> {
            List<Blocker> conflicts = new CertRotations(draft).conflicts(plan.cluster(), kind, plan.nodes());
            if (!conflicts.isEmpty()) {
                throw new BlockedException(conflicts);
            }
        };
        if (kind.changesCaFiles()) {
            Beginning<CertRotation> first = kind == CertRotation.Kind.CA
                    ? Rollover.begin(freeIds.get(), plan, preferences, now)
                    : CaRenewal.begin(freeIds.get(), plan, preferences, now);
            return new Beginning<>(first.journal(), alone.andThen(first.alongside()));
        }
        CaTransition cas =
                kind == CertRotation.Kind.CONNECT ? CaTransition.ofRoots(Certificates.join(plan.old()), "", "") : null;
        return new Beginning<>(CertRotation.begin(freeIds.get(), plan, cas, now), alone);
    }

    @Override
    public Steps<CertRotation> open(Execution<CertRotation> execution) {
        return new CertRun(
                preferences,
                oldKeys,
                execution,
                switch (execution.journal().kind()) {
                    case RENEWAL -> Renewal::drive;
                    case CA -> run -> new Rollover(run).drive();
                    case CA_RENEWAL -> CaRenewal::drive;
                    case CONNECT -> ConnectRotation::drive;
                });
    }

    @Override
    public Status status(CertRotation journal, Sections sections) {
        return new CertStatus(journal);
    }

    /** Only one procedure at a time changes a cluster's files, and only one its Connect root. */
    @Override
    public Optional<SharedLock> sharedLock(CertRotation journal) {
        String scope = journal.cluster() + (journal.kind() == CertRotation.Kind.CONNECT);
        return Optional.of(new SharedLock(
                "certificates-" + Certificates.sha256(scope.getBytes(UTF_8)).substring(0, 16),
                "another rotation is at work on the certificates of " + journal.cluster()));
    }

    @Override
    public void requireRollbackPossible(CertRotation journal, Sections sections, Instant now) {
        obstacleToRollback(journal, new CertRotations(sections), now).ifPresent(reason -> {
            throw new KeyturnException(
                    ErrorCode.ROLLBACK_IMPOSSIBLE,
                    "rotation " + journal.id() + " cannot be rolled back: " + reason,
                    journal.finished() ? "start another" : "resume it");
        });
    }

    @Override
    public void save(Transaction draft, CertRotation journal) {
        CertRotations.save(draft, journal);
    }

    /** Drops old journals, and the keys that no rollback can use any more. Returns when more is due. */
    @Override
    public Optional<Instant> tidy(Transaction draft, Instant now) {
        List<Instant> due = new ArrayList<>();
        for (CertRotation each :
                draft.all(table()).stream().filter(CertRotation::finished).toList()) {
            Instant end = each.updated().plus(KEPT);
            Optional<Instant> undoable = each.rollbackUntil().filter(now::isBefore);
            if (!end.isAfter(now)) {
                Journals.remove(draft, table(), each.id());
                continue;
            }
            due.add(undoable.orElse(end));
            if (undoable.isEmpty() && each.succession() != null) {
                draft.put(
                        table(),
                        each.id(),
                        each.edit(edit -> edit.succession = each.cas().withoutSecrets()));
            }
        }
        return due.stream().min(Comparator.naturalOrder());
    }

    /** One that has ended also clears the nodes of the keys that are no longer needed. */
    @Override
    public CertRotation afterwards(CertRotation journal) {
        List<NotChecked> left = journal.finished() ? deleteOldKeys(journal.cluster()) : List.of();
        return journal.edit(edit -> left.forEach(each -> edit.warnings.add(each.source() + ": " + each.message())));
    }

    /** Deletes from the nodes the keys that no rollback can use any more. Returns the nodes where that failed. */
    public List<NotChecked> deleteOldKeys(String cluster) {
        List<NotChecked> left = new ArrayList<>();
        for (CertRotation each : preferences.all(table())) {
            if (each.cluster().equals(cluster) && oldKeys.isDue(each) && !procedures.isLocked(each.id())) {
                // It is judged again under the lock, since a rollback may have begun in its last moment.
                left.addAll(procedures.alone(this, each, ProgressListener.NONE, oldKeys::deleteIfDue));
            }
        }
        return left;
    }

    private static Optional<String> obstacleToRollback(CertRotation journal, CertRotations records, Instant now) {
        if (journal.reverse()) {
            return Optional.empty();
        }
        if (journal.request().stolen() != null) {
            return Optional.of("the old CA would let in whoever has the key of "
                    + journal.request().stolen());
        }
        if (journal.kind() == CertRotation.Kind.CONNECT) {
            return journal.cas().fresh().isEmpty()
                    ? Optional.empty()
                    : Optional.of("Consul has made the new root, and no longer has the old one's key");
        }
        boolean oldCaExpired = journal.kind().changesCaFiles()
                && journal.has(CertRotation.Mark.NEW_SIGNS)
                && journal.cas().old().stream().noneMatch(ca -> ca.isValidAt(now));
        return journal.rollbackUntil()
                .filter(end -> end.isBefore(now) || journal.has(CertRotation.Mark.OLD_KEYS_GONE))
                .map(end -> "its time for that ended at " + PlainText.time(end))
                .or(() -> records.successorOf(journal)
                        .map(later -> "rotation " + later.id() + " has worked on its nodes since"))
                .or(() -> oldCaExpired ? Optional.of("the old CA has expired") : Optional.empty());
    }
}
