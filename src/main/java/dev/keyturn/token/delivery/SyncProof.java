package dev.keyturn.token.delivery;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.RotationRun;
import java.time.Duration;

/**
 * Sets an agent's own token, and sees it work: the agent erases a marker from its catalog entry at each full sync, if its token
 * lets it. So a marker counts if it was there at some moment after the slot had been set, however slow Keyturn is.
 */
record SyncProof(RotationRun run, Agent agent) {
    private static final Duration USUAL_SYNC = Duration.ofSeconds(1);
    private static final Duration SHORT_PAUSE = Duration.ofMillis(120);
    private static final Duration LONG_PAUSE = Duration.ofMillis(400);
    /** Throws if the agent does not sync. */
    DeliveryOutcome setAndProve(boolean touchedBefore) {
        mark();
        if (touchedBefore) {
            setAgain();
        } else {
            agent.api().setToken(AgentSlot.AGENT, run.incoming().secret());
        }
        Duration patience = run.pace().proof();
        if (!isMarked()) {
            // That sync may have come before the change. If it did, the one that the change starts is still to come.
            mark();
            if (!isErasedWithin(patience.dividedBy(4))) {
                requireAnotherSync(patience.plus(
                        agent.info().longestSyncGap(run.cluster().nodes().size())));
            }
        } else if (!isErasedWithin(patience.dividedBy(2))) {
            // An agent may read its entry from a follower that does not have the marker yet, and then erases nothing.
            requireAnotherSync(patience);
        }
        return DeliveryOutcome.of(
                Result.PROVEN, "it synced with " + run.now().incoming().words() + ", and so wrote to the catalog");
    }

    private void requireAnotherSync(Duration patience) {
        setAgain();
        mark();
        if (!isErasedWithin(patience)) {
            throw new KeyturnException(
                    ErrorCode.UNPROVEN,
                    agent.name() + " did not sync within " + Durations.format(patience) + " of getting the token",
                    "check the token's rights on the node, and the agent's log");
        }
    }

    /** Setting the value that the slot already has starts no sync. */
    private void setAgain() {
        agent.api()
                .setToken(
                        AgentSlot.AGENT,
                        run.now().terms().revoked()
                                ? Secret.of("")
                                : run.outgoing().secret());
        agent.api().setToken(AgentSlot.AGENT, run.incoming().secret());
    }

    private void mark() {
        run.cluster().edits().mark(agent.name(), run.now().markerKey());
    }

    private boolean isMarked() {
        return run.cluster().catalog().isMarked(agent.name(), run.now().markerKey());
    }

    /** It has just been seen, and an agent waits a moment before it syncs, so looking again at once would be wasted. */
    private boolean isErasedWithin(Duration patience) {
        Deadline end = Deadline.after(patience);
        do {
            run.cancellation.pause(end.elapsed().compareTo(USUAL_SYNC) < 0 ? SHORT_PAUSE : LONG_PAUSE);
            if (!isMarked()) {
                return true;
            }
        } while (!end.hasPassed());
        return false;
    }
}
