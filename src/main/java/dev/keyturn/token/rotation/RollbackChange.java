package dev.keyturn.token.rotation;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.procedure.Change;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.State;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TokenSide;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Turns a rotation around, where that is still possible. */
final class RollbackChange {

    // Consul refuses to create a token that has less than a minute to live.
    private static final Duration SHORTEST_LIFE = Duration.ofSeconds(70);

    private RollbackChange() {}

    /** Returns what turning around changes in the journal. A refusal changes nothing. */
    static Change<Rotation> of(RotationRun run, Resumption resumption) {
        Rotation rotation = run.now();
        RotationRecords records = run.around.records();
        requirePossible(rotation, records, run.time());
        if (rotation.hasOldToken() && (rotation.issued() || rotation.terms().purpose() == Purpose.RETIREMENT)) {
            requireOldToken(run);
        }
        List<Delivery> changed = rotation.changed(records.isRevealed(rotation.id()));
        Consumer<Transaction> stillPossible =
                draft -> requirePossible(rotation, new RotationRecords(draft), run.time());
        return run.change(edit -> {
                    edit.terms = edit.terms.amended(resumption);
                    edit.differenceAccepted = false;
                    edit.phase = Rotation.Phase.ISSUE;

                    edit.baseline = null;
                    edit.notes.clear();
                    edit.warnings.clear();
                    edit.unchecked.clear();
                    edit.waived.clear();
                    edit.coverage = Rotation.Coverage.NONE;
                    edit.deliveries.stream()
                            .filter(each -> each.touched() && !changed.contains(each))
                            .forEach(
                                    each -> edit.warnings.add(
                                            each.holder()
                                                    + " was never confirmed, and is taken to have the old secret still. If you did change it, change it back."));
                    edit.deliveries.retainAll(changed);
                    edit.deliveries.replaceAll(Delivery::turnedBack);
                })
                .with(stillPossible);
    }

    /** Throws the reason why not, as far as it can be told without asking Consul. */
    static void requirePossible(Rotation rotation, RotationRecords records, Instant now) {
        if (rotation.state() == State.ROLLED_BACK) {
            throw refusal(rotation, "it has been rolled back already", "");
        }
        if (rotation.terms().revoked() || records.hasLostOldToken(rotation)) {
            throw revoked(rotation);
        }
        Optional<Rotation> later = records.all().stream()
                .filter(other ->
                        other.old().accessor().equals(rotation.successor().accessor())
                                && other.state() != State.ROLLED_BACK
                                && other.replacesOld())
                .findFirst();
        if (later.isPresent()) {
            throw refusal(
                    rotation,
                    "its replacement was " + (later.get().terms().revoked() ? "revoked" : "rotated again") + ", by "
                            + later.get().id(),
                    later.get().terms().revoked() ? "rotate the present token instead" : "roll that one back instead");
        }
        Instant done = rotation.done();
        if (rotation.isErased()
                || (rotation.isFinished()
                        && done != null
                        && !done.plus(Rotation.ROLLBACK_PERIOD).isAfter(now))) {
            throw refusal(
                    rotation,
                    "its secret has been erased, since 7 days have passed or its token was rotated again",
                    "rotate the present token instead");
        }
    }

    private static void requireOldToken(RotationRun run) {
        Rotation rotation = run.now();
        // A token that still exists, or is only deleted on trial, does not wait for revocations that cannot be read.
        boolean goneForGood = rotation.removed().contains(TokenSide.OLD) && !rotation.isExposed();
        if (goneForGood ? run.tokens.isSurelyRevoked(rotation.old()) : run.tokens.isRevoked(rotation.old())) {
            throw revoked(rotation);
        }
        if (run.tokens.read(TokenSide.OLD).isPresent()) {
            return;
        }
        String instead = rotation.isFinished() ? "" : "resume it instead";
        if (run.tokens.hasExpired(TokenSide.OLD)) {
            throw refusal(rotation, "the old token has expired", instead);
        }
        if (!rotation.removed().contains(TokenSide.OLD)) {
            throw refusal(
                    rotation,
                    "somebody else deleted the old token, and Keyturn does not bring a revoked secret back",
                    instead);
        }
        if (run.cluster().acl().expiresWithin(rotation.old().token(), SHORTEST_LIFE)) {
            throw refusal(
                    rotation, "the old token is in its last minute, in which Consul will not re-create it", instead);
        }
    }

    private static KeyturnException revoked(Rotation rotation) {
        return refusal(
                rotation,
                "the old token was revoked, and its secret never comes back",
                rotation.isFinished() ? "" : "resume it instead");
    }

    private static KeyturnException refusal(Rotation rotation, String reason, String hint) {
        return new KeyturnException(
                ErrorCode.ROLLBACK_IMPOSSIBLE, "rotation " + rotation.id() + " cannot be rolled back: " + reason, hint);
    }
}
