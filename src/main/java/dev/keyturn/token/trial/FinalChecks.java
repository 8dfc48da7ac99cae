package dev.keyturn.token.trial;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.delivery.Places;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRun;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks again, before a rotation is called done, at what it has relied on. Each method throws the reason to pause. */
public final class FinalChecks {
    private FinalChecks() {}

    public static void atEverything(RotationRun run) {
        requireIncomingToken(run);
        requireHoldersKeptIt(run);
    }

    /** Throws unless the incoming token exists, and has every grant that the outgoing one had. */
    static void requireIncomingToken(RotationRun run) {
        Rotation rotation = run.now();
        if (!rotation.needsIncoming()) {
            return;
        }
        TokenWithSecret live =
                run.tokens.read(rotation.incoming()).orElseThrow(() -> run.tokens.gone(rotation.incoming()));
        if (!rotation.terms().revoked() && rotation.isExposed()) {
            requireGrantsOf(run, run.outgoing(), live);
        }
    }

    public static void requireGrantsOf(RotationRun run, TokenWithSecret outgoing, TokenWithSecret incoming) {
        Rotation rotation = run.now();
        List<Grant> chosen = rotation.terms().grants();
        if (rotation.terms().purpose() != Purpose.ROTATION || (chosen != null && rotation.reverse())) {
            return;
        }
        List<String> lost = requireNonNullElse(chosen, outgoing.token().grants()).stream()
                .filter(grant -> incoming.token().grants().stream().noneMatch(grant::isSame))
                .map(Grant::label)
                .toList();
        if (!lost.isEmpty() && !rotation.deliveries().isEmpty() && !rotation.differenceAccepted()) {
            throw new KeyturnException(
                    ErrorCode.GRANTS_CHANGED,
                    rotation.incoming().words() + " lacks grants that "
                            + (chosen == null ? rotation.outgoing().words() + " has now: " : "it was made with: ")
                            + PlainText.few(lost),
                    "give it those and resume, or accept the difference");
        }
    }

    /** A holder that has lost the token is journalled as failed, so that a resume serves it again. */
    static void requireHoldersKeptIt(RotationRun run) {
        Rotation rotation = run.now();
        List<Delivery> served = rotation.deliveries().stream()
                .filter(each -> each.isSettled()
                        && each.result() != Result.CONFIRMED
                        && !run.incoming().secret().isEmpty()
                        && !(rotation.reverse() && each.displaced() != null))
                .toList();
        Places places = new Places(run.around, served.isEmpty() ? Map.of() : run.around.nodes());
        List<Delivery> lost = FanOut.filter(served, each -> hasLostIt(run, each, places));
        if (lost.isEmpty()) {
            return;
        }
        String token = rotation.incoming().words();
        KeyturnException why = new KeyturnException(ErrorCode.OVERWRITTEN, "it no longer has " + token, "");
        run.record(edit -> lost.forEach(
                each -> edit.delivery(each.ended(DeliveryOutcome.failed(why, DeliveryOutcome.Effect.WRITTEN), true))));
        throw new KeyturnException(
                ErrorCode.HOLDER_FAILED,
                "something took " + token + " out of "
                        + Holder.few(lost.stream().map(Delivery::holder).toList()) + " after its delivery",
                "change the secret where that comes from, such as a playbook, then resume");
    }

    private static boolean hasLostIt(RotationRun run, Delivery delivery, Places places) {
        try {
            return places.of(delivery).holds(run.incoming().secret()).equals(Optional.of(false));
        } catch (KeyturnException e) {
            run.cancellation.check();
            run.record(edit -> edit.unchecked.add(new NotChecked(
                    delivery.holder().toString(), "it could not be read again at the end: " + e.getMessage())));
            return false;
        }
    }
}
