package dev.keyturn.base;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A reason not to start, with what to do about it.
 *
 * @param node the one whose agent or host is at fault, if that is the reason
 * @param holders those whose addition would lift it, where Keyturn can tell
 */
public record Blocker(
        ErrorCode code,
        String message,
        String remedy,
        @Nullable String node,
        List<String> holders) {
    public Blocker(ErrorCode code, String message, String remedy, @Nullable String node) {
        this(code, message, remedy, node, List.of());
    }

    public Blocker(ErrorCode code, String message, String remedy) {
        this(code, message, remedy, null);
    }
    /** For a failure on the way to a node's files or shell. */
    public static Blocker ofHost(String node, KeyturnException failure) {
        return Stream.of(
                        ErrorCode.NO_HOST_ACCESS,
                        ErrorCode.UNSAFE_NAME,
                        ErrorCode.DATA_DIR_UNUSABLE,
                        ErrorCode.FILE_UNUSABLE,
                        ErrorCode.COMMAND_UNREVIEWED,
                        ErrorCode.UNIT_UNUSABLE,
                        ErrorCode.CANNOT_RELOAD)
                .filter(code -> code == failure.code())
                .findFirst()
                .map(code -> new Blocker(code, failure.getMessage(), failure.hint(), node))
                .orElseGet(() -> new Blocker(
                        ErrorCode.HOST_UNREACHABLE,
                        "the host of " + node + " cannot be used: " + failure.getMessage(),
                        failure.hint(),
                        node));
    }
    /** Returns a blocker that adding these holders would lift. */
    public static Blocker liftedBy(Collection<?> holders, ErrorCode code, String message, String remedy) {
        return new Blocker(
                code,
                message,
                remedy,
                null,
                holders.stream().map(Object::toString).toList());
    }

    /** Returns the node that cannot be reached, if that is the reason. */
    public @Nullable String deadNode() {
        return code == ErrorCode.AGENT_UNREACHABLE || code == ErrorCode.HOST_UNREACHABLE ? node : null;
    }
    /** Returns it as a failure, for where there is no plan to block. */
    public KeyturnException asFailure() {
        return new KeyturnException(code, message, remedy);
    }

    public Json json() {
        return new Json()
                .put("code", code.word())
                .put("message", message)
                .put("remedy", remedy)
                .put("holders", holders)
                .put("acceptable", code.canBeAccepted());
    }

    /** Returns those that still stand in the way. */
    public static List<Blocker> open(List<Blocker> blockers, Set<ErrorCode> accepted) {
        return blockers.stream()
                .filter(blocker -> !blocker.code.canBeAccepted() || !accepted.contains(blocker.code))
                .toList();
    }

    /** For work that is under way, which fails with the first one that has not been accepted. */
    public static void requireAccepted(List<Blocker> blockers, Set<ErrorCode> accepted) {
        open(blockers, accepted).stream().findFirst().ifPresent(blocker -> {
            throw new KeyturnException(
                    blocker.code(),
                    blocker.message(),
                    "resume with --accept " + blocker.code().word() + " to go on all the same");
        });
    }
}
