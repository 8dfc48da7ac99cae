package dev.keyturn.token.plan;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Purpose;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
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
        Purpose purpose) {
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
                tokens, List.of(), null, Map.of(), null, trial, accepted, USUAL_WAVE, 0, Purpose.RETIREMENT);
    }

    /** Returns the command that makes this request, for a POSIX shell. */
    public String asCommand(String cluster) {
        List<String> words = new ArrayList<>(List.of("keyturn", "token", purpose.verb));
        words.addAll(tokens);
        words.addAll(List.of("--cluster", cluster));
        if (purpose == Purpose.ROTATION) {
            words.addAll(List.of("--wave", Integer.toString(wave), "--skip", Integer.toString(skip)));
        }
        BiConsumer<String, Stream<String>> option =
                (name, values) -> values.forEach(value -> words.addAll(List.of(name, value)));
        option.accept("--agents", agents.stream().map(NodePattern::text));
        option.accept("--older-than", Stream.ofNullable(olderThan).map(Durations::format));
        option.accept(
                "--own", new TreeMap<>(own).entrySet().stream().map(each -> each.getKey() + "=" + each.getValue()));
        option.accept("--to", Stream.ofNullable(holders).flatMap(List::stream).map(Holder::toString));
        option.accept("--trial", Stream.ofNullable(trial).map(Durations::format));
        option.accept("--accept", accepted.stream().sorted().map(ErrorCode::word));
        if (holders != null && holders.isEmpty()) {
            words.add("--no-holders");
        }
        return PlainText.shellLine(words);
    }
}
