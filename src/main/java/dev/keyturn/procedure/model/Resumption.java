package dev.keyturn.procedure.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.token.holder.Holder;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the administrator brings to a procedure that goes on. A plain resume is consent to nothing.
 *
 * @param confirmed holders or nodes that the administrator vouches for, or the word that a pause asks for
 * @param overruled the codes of pauses that can be accepted only once they have happened
 * @param dismissed holders that were found, and are not to be served
 * @param trial another length for the trial, or null to keep it
 * @param skip another number of dead nodes that a batch may pass over, or null to keep it
 * @param attended somebody follows it and can pause it, so it may wait long for what they do by hand
 * @param caller null for whoever has opened the preferences, at any hour
 */
public record Resumption(
        List<Holder> added,
        List<Holder> dismissed,
        List<String> confirmed,
        Set<ErrorCode> accepted,
        Set<ErrorCode> overruled,
        @Nullable Duration trial,
        @Nullable Integer skip,
        NodeChoices nodes,
        boolean attended,
        @Nullable Caller caller) {
    public static final Resumption AS_IT_IS = new Resumption(
            List.of(), List.of(), List.of(), Set.of(), Set.of(), null, null, NodeChoices.NONE, false, null);

    /**
     * What can be said about the nodes whose certificates change.
     *
     * @param key the path of a node's key, where Keyturn cannot find it
     * @param out the folder for the files of nodes without host access
     * @param patience how long to watch for nodes that have yet to move, or null for the usual time
     */
    public record NodeChoices(
            List<NodePattern> without,
            @Nullable String key,
            @Nullable String out,
            @Nullable Duration patience) {
        public static final NodeChoices NONE = new NodeChoices(List.of(), null, null, null);
    }

    /** Serves some holders, and dismisses others. */
    public static Resumption choosing(List<Holder> served, List<Holder> dismissed) {
        return new Resumption(
                served, dismissed, List.of(), Set.of(), Set.of(), null, null, NodeChoices.NONE, false, null);
    }

    public static Resumption adding(List<Holder> holders) {
        return choosing(holders, List.of());
    }

    public static Resumption confirming(List<String> labels) {
        return new Resumption(
                List.of(), List.of(), labels, Set.of(), Set.of(), null, null, NodeChoices.NONE, false, null);
    }

    /** Accepts exactly these codes, each of which is a blocker's or a pause's. */
    public Resumption acceptingCodes(Collection<String> words) {
        Map<Boolean, Set<ErrorCode>> byPause = words.stream()
                .map(word -> ErrorCode.named(word)
                        .filter(Pause.OVERRULABLE::contains)
                        .orElseGet(() -> ErrorCode.ofBlocker(word)))
                .collect(Collectors.partitioningBy(Pause.OVERRULABLE::contains, toSet()));
        return new Resumption(
                added,
                dismissed,
                confirmed,
                requireNonNull(byPause.get(false)),
                requireNonNull(byPause.get(true)),
                trial,
                skip,
                nodes,
                attended,
                caller);
    }

    /** Accepts exactly these blockers. */
    public Resumption accepting(Set<ErrorCode> codes) {
        return new Resumption(
                added, dismissed, confirmed, Set.copyOf(codes), overruled, trial, skip, nodes, attended, caller);
    }

    /** Accepts the pause that a procedure is at. In a batch, that counts only for the members that are at it. */
    Resumption overruling(ErrorCode code) {
        return new Resumption(
                added, dismissed, confirmed, accepted, Set.of(code), trial, skip, nodes, attended, caller);
    }

    /** Returns the blockers that it accepts, those that it overrules as pauses included. */
    public Set<ErrorCode> acceptedBlockers() {
        return Stream.concat(accepted.stream(), overruled.stream().filter(ErrorCode::canBeAccepted))
                .collect(toSet());
    }

    public Resumption withTrial(@Nullable Duration length) {
        return new Resumption(added, dismissed, confirmed, accepted, overruled, length, skip, nodes, attended, caller);
    }

    public Resumption skipping(int deadNodes) {
        return new Resumption(
                added, dismissed, confirmed, accepted, overruled, trial, deadNodes, nodes, attended, caller);
    }

    public Resumption watched() {
        return new Resumption(added, dismissed, confirmed, accepted, overruled, trial, skip, nodes, true, caller);
    }

    public Resumption by(Caller next) {
        return new Resumption(added, dismissed, confirmed, accepted, overruled, trial, skip, nodes, attended, next);
    }

    public Resumption withNodes(NodeChoices choices) {
        return new Resumption(added, dismissed, confirmed, accepted, overruled, trial, skip, choices, attended, caller);
    }

    /** Returns the options of {@code rotation resume} that choose, confirm and accept the same, for a POSIX shell. */
    String asOptions() {
        StringBuilder options = new StringBuilder();
        BiConsumer<String, String> option =
                (name, value) -> options.append(" " + name + " " + PlainText.shellWord(value));
        added.forEach(holder -> option.accept("--to", holder.toString()));
        dismissed.forEach(holder -> option.accept("--dismiss", holder.toString()));
        confirmed.forEach(label -> option.accept("--confirm", label));
        Stream.concat(accepted.stream(), overruled.stream())
                .sorted()
                .forEach(code -> option.accept("--accept", code.word()));
        return options.toString();
    }

    /** Throws if it overrules a pause that the procedure is not at. */
    public void requireOverrulesOnly(@Nullable Pause pause, String id) {
        for (ErrorCode code : overruled) {
            if (pause == null || pause.code() != code) {
                throw new BadInputException("rotation " + id + " did not pause for " + code, "resume it without that");
            }
        }
    }

    public void requireNothingForNodes() {
        if (!nodes.equals(NodeChoices.NONE)) {
            throw new BadInputException(
                    "--without, --out, --wait and --key are for renewals and rollovers", "leave them out for a token");
        }
    }

    public void requireNothingForTokens() {
        if (!added.isEmpty() || !dismissed.isEmpty() || trial != null || skip != null) {
            throw new BadInputException(
                    "--to, --dismiss, --trial and --skip are for tokens", "leave them out for certificates");
        }
    }
}
