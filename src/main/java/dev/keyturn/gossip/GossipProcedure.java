package dev.keyturn.gossip;

import dev.keyturn.base.BlockedException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.procedure.Execution;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.procedure.Steps;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.journal.RotationContext;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Replaces the gossip key in every pool of every datacenter, with no restart. */
public record GossipProcedure(Function<String, RotationContext> connect)
        implements Procedure<GossipPlan, GossipRotation> {
    private static final int KEY_BYTES = 32;
    private static final Duration KEPT = Duration.ofDays(400);

    @Override
    public Class<GossipPlan> planType() {
        return GossipPlan.class;
    }

    @Override
    public Table<GossipRotation> table() {
        return GossipRotation.TABLE;
    }

    @Override
    public Beginning<GossipRotation> begin(GossipPlan plan, Supplier<String> freeIds, Instant now) {
        byte[] random = new byte[KEY_BYTES];
        new SecureRandom().nextBytes(random);
        Secret next = Secret.of(Base64.getEncoder().encodeToString(random));
        GossipRotation journal = new GossipRotation(
                freeIds.get(),
                plan.cluster(),
                plan.identity(),
                plan.request(),
                new GossipRotation.Secrets(plan.old(), next, List.of()),
                GossipKeys.fingerprint(plan.old().get(0)),
                GossipKeys.fingerprint(next),
                plan.afterTheft(),
                GossipRotation.Step.INSTALL,
                List.of(),
                new Journal.Position(false, false, null),
                now,
                now);
        return new Beginning<>(journal, draft -> requireAlone(draft, journal));
    }

    @Override
    public Steps<GossipRotation> open(Execution<GossipRotation> execution) {
        return new GossipSteps(connect.apply(execution.journal().cluster()), execution);
    }

    @Override
    public Status status(GossipRotation journal, Sections sections) {
        return statusOf(journal, sections);
    }

    @Override
    public void requireRollbackPossible(GossipRotation journal, Sections sections, Instant now) {
        requireAlone(sections, journal);
        GossipStatus status = statusOf(journal, sections);
        if (!status.canBeRolledBack(now)) {
            throw new KeyturnException(
                    ErrorCode.ROLLBACK_IMPOSSIBLE,
                    "rotation " + journal.id() + " cannot be rolled back: "
                            + (status.isOldKeyStolen()
                                    ? "a stolen node has the old key"
                                    : "its time for that has ended"),
                    journal.isFinished() ? "start another" : "resume it");
        }
    }

    /** Erases the keys once no rollback can use them. */
    @Override
    public Optional<Instant> tidy(Transaction draft, Instant now) {
        List<Instant> due = new ArrayList<>();
        for (GossipRotation each :
                draft.all(table()).stream().filter(GossipRotation::isFinished).toList()) {
            Optional<Instant> undoable = each.rollbackUntil().filter(now::isBefore);
            if (each.updated().plus(KEPT).isAfter(now)) {
                due.add(undoable.orElse(each.updated().plus(KEPT)));
                if (undoable.isEmpty() && each.keys() != null) {
                    draft.put(table(), each.id(), each.with(each.request(), null));
                }
            } else {
                remove(draft, each);
            }
        }
        return due.stream().min(Comparator.naturalOrder());
    }

    private static void requireAlone(Sections sections, GossipRotation journal) {
        GossipRotation.unfinished(sections, journal.cluster())
                .filter(other -> !other.id().equals(journal.id()))
                .ifPresent(other -> {
                    throw new BlockedException(List.of(other.asBlocker()));
                });
    }

    private static GossipStatus statusOf(GossipRotation journal, Sections sections) {
        return new GossipStatus(
                journal,
                new CertRotations(sections)
                        .thefts(journal.cluster()).stream()
                                .map(CertRotation::started)
                                .filter(journal.started()::isBefore)
                                .toList());
    }
}
