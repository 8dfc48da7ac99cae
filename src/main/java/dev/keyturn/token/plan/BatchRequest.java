package dev.keyturn.token.plan;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.procedure.model.CommandText;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Grace;
import dev.keyturn.token.journal.Purpose;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the administrator asks of a batch.
 *
 * @param olderThan narrows the agents' tokens or, with no agents, adds every token of that age
 * @param own by node, the token that the administrator says it has
 * @param holders null for those that are remembered or found. An agent's own slot is served either way
 */
public record BatchRequest(
        List<String> tokens,
        List<NodePattern> agents,
        @Nullable Duration olderThan,
        Map<String, String> own,
        @Nullable List<Holder> holders,
        @Nullable Duration trial,
        Set<ErrorCode> accepted,
        int wave,
        int skip,
        Purpose purpose,
        @Nullable Grace grace) {
    public static final int USUAL_WAVE = 25;

    public BatchRequest {
        if (wave < 1 || skip < 0) {
            throw new BadInputException(
                    wave < 1 ? "a wave has at least one token" : "the number of nodes to skip is negative",
                    "give another number");
        }
        if (tokens.isEmpty() && agents.isEmpty() && olderThan == null) {
            throw new BadInputException(
                    "no token was named", "name tokens, agents (--agents NODES) or an age (--older-than D)");
        }
    }

    public static BatchRequest retiring(List<String> tokens, @Nullable Duration trial, Set<ErrorCode> accepted) {
        return new BatchRequest(
                tokens, List.of(), null, Map.of(), null, trial, accepted, USUAL_WAVE, 0, Purpose.RETIREMENT, null);
    }

    /** Returns the command that makes this request, for a POSIX shell. */
    public String asCommand(String cluster) {
        CommandText command =
                new CommandText("token", purpose.verb).words(tokens).option("--cluster", cluster);
        if (purpose == Purpose.ROTATION) {
            command.option("--wave", wave).option("--skip", skip);
        }
        return command.option("--agents", agents)
                .option("--older-than", olderThan)
                .option("--own", new TreeMap<>(own).entrySet())
                .option("--to", holders)
                .option("--grace", grace)
                .option("--trial", trial)
                .accepting(accepted)
                .flag("--no-holders", holders != null && holders.isEmpty())
                .toString();
    }
}
