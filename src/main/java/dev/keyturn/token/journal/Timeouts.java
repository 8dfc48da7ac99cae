package dev.keyturn.token.journal;

import java.time.Duration;

/**
 * How long a rotation waits.
 *
 * @param drain for requests that still carry the outgoing token
 * @param listening the most spent on learning what is already broken; an agent repeats its own errors within 30 s
 * @param proof for an agent to sync after its token was set
 * @param patience for a leader, a server's copy of a token, or an agent's cache beyond its TTL
 * @param command for a {@code run} holder
 */
public record Timeouts(Duration drain, Duration listening, Duration proof, Duration patience, Duration command) {
    public static final Timeouts STANDARD = new Timeouts(
            Duration.ofSeconds(2),
            Duration.ofSeconds(30),
            Duration.ofSeconds(20),
            Duration.ofSeconds(30),
            Duration.ofMinutes(10));

    /** Returns how long a service may take to be passing again after a command. */
    public Duration recovery() {
        return patience.multipliedBy(4);
    }

    /** Returns how often a trial makes each agent's log show that it is alive. */
    public Duration betweenProbes() {
        return drain.multipliedBy(5).dividedBy(2);
    }
}
