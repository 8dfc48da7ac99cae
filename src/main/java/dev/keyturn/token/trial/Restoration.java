package dev.keyturn.token.trial;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.store.file.PreferencesException;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TokenSide;
import dev.keyturn.token.plan.BatchRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Brings back the tokens that are deleted on trial. */
public final class Restoration {
    private static final Logger LOG = Logger.getLogger(Restoration.class.getName());
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(1);

    /** This counts for a failure that waiting does not mend, such as a refusal of Keyturn's own token. */
    private static final int TRIES_AGAINST_REFUSAL = 3;

    private Restoration() {}

    public static String words(TokenSide side, boolean restored) {
        return side.words()
                + (restored ? " has been restored" : " has expired or been revoked, and cannot be restored");
    }

    /** Tries once for each that is deleted. Returns those that are back, and throws if it fails. */
    public static List<TokenWithSecret> once(List<RotationRun> runs) {
        return FanOut.present(
                recreated(runs), run -> run.tokens.restore(run.now().outgoing()));
    }

    /**
     * Goes on for as long as Consul is out of reach, also after a request to stop.
     *
     * @return for each that was deleted, what becomes of the reason to pause
     */
    public static Map<RotationRun, UnaryOperator<Pause>> untilDone(List<RotationRun> runs) {
        Map<RotationRun, UnaryOperator<Pause>> outcomes = new ConcurrentHashMap<>();
        FanOut.forEach(recreated(runs), run -> outcomes.put(run, untilDone(run)));
        return outcomes;
    }

    /** Returns the deleted ones, the last deleted first. If there are many, all are created before any waits for its journal. */
    private static List<RotationRun> recreated(List<RotationRun> runs) {
        List<RotationRun> deleted = new ArrayList<>(
                runs.stream().filter(run -> run.now().isExposed()).toList());
        Collections.reverse(deleted);
        deleted.stream()
                .findFirst()
                .ifPresent(run -> run.doing("Restoring " + run.now().outgoing().words()));
        if (deleted.size() > BatchRequest.USUAL_WAVE) {
            AtomicBoolean failed = new AtomicBoolean();
            FanOut.forEach(deleted, run -> {
                try {
                    if (!failed.get()) {
                        run.tokens.recreate(run.now().outgoing());
                    }
                } catch (RuntimeException | Error e) {
                    failed.set(true);
                    LOG.log(Level.WARNING, "the tokens are restored one by one", e);
                }
            });
        }
        return deleted;
    }

    private static UnaryOperator<Pause> untilDone(RotationRun run) {
        TokenSide side = run.now().outgoing();
        int refusals = 0;
        Deadline patience = null;
        while (true) {
            try {
                String outcome = words(side, run.tokens.restore(side).isPresent());
                return pause -> pause.adding(outcome);
            } catch (RuntimeException | Error e) {
                LOG.log(Level.SEVERE, "the token could not be restored", e);
                String reason = e instanceof KeyturnException ? e.getMessage() : "Keyturn had an internal error";
                // Consul also answers 403 or 500 for reasons that pass and that Keyturn does not know by their words.
                if (e instanceof ConsulException && !mayPass(e) && patience == null) {
                    patience = run.deadline(run.pace().patience());
                }
                if (mayPass(e) || (e instanceof ConsulException && patience != null && !patience.hasPassed())) {
                    run.doing("Still trying to restore " + side.words() + ": " + reason
                            + ". If Keyturn is killed, its next start restores it");
                    run.around.ticker().pause(BETWEEN_TRIES, Cancellation.never());
                } else if (++refusals == TRIES_AGAINST_REFUSAL) {
                    return pause -> new Pause(
                            ErrorCode.TOKEN_NOT_RESTORED,
                            pause.message() + "; " + side.words()
                                    + " may still be removed, because restoring it failed: " + reason,
                            "fix that, then resume or roll back; either restores it first");
                }
            }
        }
    }

    /** Whatever keeps Keyturn from Consul may pass: the network, an ssh login, or a token command that needs either. */
    private static boolean mayPass(Throwable failure) {
        if (failure instanceof ConsulException answer) {
            return answer.isPassing();
        }
        return failure instanceof KeyturnException known
                && !(known instanceof PreferencesException)
                && !(known instanceof Cancellation.CancelledException)
                && known.code() != ErrorCode.TOKEN_DIFFERS;
    }
}
