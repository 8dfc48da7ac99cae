package dev.keyturn.schedule.saved;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Worded;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Grace;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an administrator asks a schedule to do.
 *
 * @param tokens as they were named; Keyturn follows each to its successors
 * @param holders get the gossip key besides the agents' configuration
 * @param every the age at which a secret is replaced
 * @param skip how many dead nodes a batch may pass over
 */
public record Duty(
        Kind kind,
        List<String> tokens,
        List<NodePattern> agents,
        List<Holder> holders,
        Duration every,
        @Nullable Grace grace,
        @Nullable Duration trial,
        int skip,
        Hours hours) {
    private static final Duration LONGEST = Duration.ofDays(3650);

    /** The words are a promise to scripts. */
    public enum Kind implements Worded {
        TOKENS,
        AGENTS,
        CERTIFICATES,
        GOSSIP;

        public boolean isOfTokens() {
            return this == TOKENS || this == AGENTS;
        }
    }

    public Duty {
        if (every.toSeconds() < 1 || every.compareTo(LONGEST) > 0) {
            throw new BadInputException(
                    "the interval must be from 1s to " + Durations.format(LONGEST), "write it like 90d");
        }
        if (!kind.isOfTokens() && (grace != null || trial != null || skip != 0)) {
            throw new BadInputException(
                    "a grace period, a trial and dead nodes to skip are for tokens", "leave them out");
        }
        if (kind != Kind.GOSSIP && !holders.isEmpty()) {
            throw new BadInputException(
                    "only a schedule of the gossip key takes holders",
                    "a token's are those that are remembered or found; add one with 'keyturn token edit'");
        }
        if ((kind == Kind.TOKENS && tokens.isEmpty()) || (kind == Kind.AGENTS && agents.isEmpty())) {
            throw new BadInputException(
                    "no " + (kind == Kind.TOKENS ? "token" : "agent") + " was named", "name at least one");
        }
    }

    public Duty ofTokens(List<String> accessors) {
        return new Duty(kind, accessors, agents, holders, every, grace, trial, skip, hours);
    }

    /** Returns what it replaces, in words. */
    public String subject() {
        return switch (kind) {
            case TOKENS -> PlainText.count(tokens.size(), "token");
            case AGENTS -> "the tokens of the agents " + PlainText.few(agents, NodePattern::text);
            case CERTIFICATES -> "the nodes' certificates";
            case GOSSIP -> "the gossip key";
        };
    }

    /** Returns when it acts, in words. */
    public String pace() {
        return "every " + Durations.format(every) + (hours.isAlways() ? "" : ", " + hours)
                + (grace == null
                        ? ""
                        : grace.length() == null ? ", then waits for approval" : ", with a grace period of " + grace);
    }

    /** A secret is overdue one day after the first hours in which it could have been replaced. */
    public Instant overdueAfter(Instant due) {
        Instant first = hours.nextOpening(due);
        return (grace == null || grace.length() == null ? first : hours.nextOpening(first.plus(grace.length())))
                .plus(Duration.ofDays(1));
    }
}
