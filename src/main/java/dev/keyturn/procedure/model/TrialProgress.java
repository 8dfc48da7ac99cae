package dev.keyturn.procedure.model;

import java.time.Duration;
import java.util.Map;

/**
 * A trial as it stands while a token is deleted. It is told to whoever follows the procedure, and never stored.
 *
 * @param reason why it has not ended yet, as a sentence
 */
public record TrialProgress(Duration elapsed, Duration left, String reason, Map<String, Agent> agents) {
    /** What the trial knows of one agent, the worst first. */
    public enum Agent {
        OUT_OF_REACH,
        WATCHED,
        SYNCED
    }
}
