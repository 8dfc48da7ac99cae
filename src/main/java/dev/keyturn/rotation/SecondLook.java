package dev.keyturn.rotation;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.Node;
import dev.keyturn.cluster.NodeId;
import dev.keyturn.consul.Grant;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.Result;
import dev.keyturn.tokens.Holder;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks again, before a rotation is called done, at what it has relied on. Each method throws the reason to pause. */
final class SecondLook {
    private SecondLook() {}

    static void atEverything(Run run) {
        requireIncomingToken(run);
        requireHoldersKeptIt(run);
    }

    /** The incoming token exists, and has every grant that the outgoing one had. */
    static void requireIncomingToken(Run run) {
        Rotation rotation = run.now();
        if (!rotation.needsIncoming()) {
            return;
        }
        TokenLife life = new TokenLife(run);
        WholeToken live = life.read(rotation.incoming()).orElseThrow(() -> life.gone(rotation.incoming()));
        if (!rotation.terms().revoked() && rotation.isExposed()) {
            requireGrantsOf(run, run.outgoing(), live);
        }
    }

    static void requireGrantsOf(Run run, WholeToken outgoing, WholeToken incoming) {
        Rotation rotation = run.now();
        List<String> lost = outgoing.token().grants().stream()
                .filter(grant -> !incoming.token().grants().contains(grant))
                .map(Grant::label)
                .toList();
        if (!lost.isEmpty() && !rotation.deliveries().isEmpty() && !rotation.differenceAccepted()) {
            throw new KeyturnException(
                    ErrorCode.GRANTS_CHANGED,
                    rotation.incoming().words() + " lacks grants that "
                            + rotation.outgoing().words() + " has now: " + PlainText.few(lost),
                    "give it those and resume, or accept the difference");
        }
    }

    /** A holder that has lost the token is journalled as failed, so that a resume serves it again. */
    static void requireHoldersKeptIt(Run run) {
        Rotation rotation = run.now();
        List<Delivery> served = rotation.deliveries().stream()
                .filter(each -> each.isSettled()
                        && each.result() != Result.CONFIRMED
                        && !(rotation.reverse() && each.displaced() != null))
                .toList();
        Map<NodeId, Node> nodes =
                served.isEmpty() ? Map.of() : Place.byId(run.cluster().nodes());
        List<Delivery> lost =
                FanOut.map(served, each -> Optional.of(each).filter(any -> hasLostIt(run, each, nodes))).stream()
                        .flatMap(Optional::stream)
                        .toList();
        if (lost.isEmpty()) {
            return;
        }
        String token = rotation.incoming().words();
        KeyturnException why = new KeyturnException(ErrorCode.OVERWRITTEN, "it no longer has " + token, "");
        run.record(edit ->
                lost.forEach(each -> edit.delivery(each.ended(Outcome.failed(why, Outcome.Effect.WRITTEN), true))));
        throw new KeyturnException(
                ErrorCode.HOLDER_FAILED,
                "something took " + token + " out of "
                        + Holder.few(lost.stream().map(Delivery::holder).toList()) + " after its delivery",
                "change the secret where that comes from, such as a playbook, then resume");
    }

    private static boolean hasLostIt(Run run, Delivery delivery, Map<NodeId, Node> nodes) {
        try {
            return Place.of(delivery, nodes, run.around)
                    .holds(run.incoming().secret())
                    .equals(Optional.of(false));
        } catch (KeyturnException e) {
            run.cancellation.check();
            run.record(edit -> edit.unchecked.add(new Unchecked(
                    delivery.holder().toString(), "it could not be read again at the end: " + e.getMessage())));
            return false;
        }
    }
}
