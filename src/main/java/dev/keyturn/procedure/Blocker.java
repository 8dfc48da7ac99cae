package dev.keyturn.procedure;
import dev.keyturn.base.Json;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.KeyturnException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A reason not to start, with what to do about it.
 *
 * @param deadNode the one that cannot be reached, if that is the reason
 */
public record Blocker(
        Code code, String message, String remedy, @Nullable String deadNode) {
    public Blocker(Code code, String message, String remedy) {
        this(code, message, remedy, null);
    }
    /** For a failure on the way to a node's files or shell. */
    public static Blocker ofHost(String node, KeyturnException failure) {
        return Stream.of(
                        Code.NO_HOST_ACCESS,
                        Code.UNSAFE_NAME,
                        Code.DATA_DIR_UNUSABLE,
                        Code.FILE_UNUSABLE,
                        Code.COMMAND_UNREVIEWED,
                        Code.CANNOT_RELOAD)
                .filter(code -> code.word().equals(failure.code()))
                .findFirst()
                .map(code -> new Blocker(code, failure.getMessage(), failure.hint()))
                .orElseGet(() -> new Blocker(
                        Code.HOST_UNREACHABLE,
                        "the host of " + node + " cannot be used: " + failure.getMessage(),
                        failure.hint(),
                        node));
    }

    public Json json() {
return new Json().put("code", code.word()).put("message", message).put("remedy", remedy).put("acceptable", code.canBeAccepted());
}

/** Returns those that still stand in the way. */
    public static List<Blocker> open(List<Blocker> blockers, Set<Code> accepted) {
        return blockers.stream()
                .filter(blocker -> !blocker.code.canBeAccepted() || !accepted.contains(blocker.code))
                .toList();
    }

    /** For work that is under way, which fails with the first one that has not been accepted. */
    public static void requireAccepted(List<Blocker> blockers, Set<Code> accepted) {
        open(blockers, accepted).stream().findFirst().ifPresent(blocker -> {
            throw new KeyturnException(
                    blocker.code().word(),
                    blocker.message(),
                    "resume with --accept " + blocker.code().word() + " to go on all the same");
        });
    }

    /** The words are a promise to scripts. A blocker that cannot be accepted has no consequence to state. */
    public enum Code {
        AGENT_WOULD_FORGET("The agent goes back to its configured token at its next reload or restart."),
        AGENT_UNREACHABLE("The other agents get the new token, and the rotation pauses at this one."),
        AGENT_LACKS_RIGHTS(null),
        SLOT_HOLDS_OTHER_TOKEN(
                "The slot's present token is overwritten. A rollback puts it back only if Keyturn could read it."),
        SLOT_UNSUPPORTED(null),
        UNKNOWN_NODE(null),
        NO_HOLDER("Anything that has the old token stops working."),
        FILE_MISSING("The file is created with the secret alone."),
        FILE_LACKS_SECRET(null),
        FILE_UNUSABLE(null),
        STORE_MISSING("The entry is created with the secret alone."),
        STORE_LACKS_SECRET(null),
        STORE_UNUSABLE(null),
        COMMAND_UNREVIEWED(null),
        REPLICATION_INCOMPLETE(null),
        COLLEAGUE_ROTATING(null),
        AGENT_TOKEN_UNKNOWN(null),
        AGENT_TOKEN_AMBIGUOUS(null),
        TOKEN_SHARED("Those agents get the successor too."),
        HOLDER_CONFLICT(null),
        TOO_MANY_DEAD(null),
        KV_MISSING("The key is created with the secret alone."),
        KV_LACKS_SECRET(null),
        QUERY_MISSING(null),
        QUERY_LACKS_SECRET(null),
        LOGIN_TOKEN(null),
        VAULT_TOKEN("Vault will not know the successor, and will never revoke it."),
        ANONYMOUS_TOKEN(null),
        LEGACY_TOKEN(null),
        RETIRED_TOKEN(null),
        ALREADY_ROTATING(null),
        DATACENTER_UNCHECKED("Holders in the other datacenters stop working, unseen."),
        ENTERPRISE_UNSUPPORTED("Whatever depends on it in the other namespaces and partitions stops working, unseen."),
        HOLDER_UNCOVERED(
                "Whatever reads the token there stops working. For a default or dns slot, a trial pauses before deleting it."),
        RESTART_NEEDED("That process goes on with the old token, and fails once that is deleted."),
        SOURCE_UNKNOWN("Whatever registered it is refused the next time, such as at the next deployment."),
        NOTHING_WATCHED("Only health is watched, as far as Keyturn may read it."),
        KEYTURN_LACKS_RIGHTS(null),
        NO_HOST_ACCESS(null),
        HOST_UNREACHABLE("The other nodes get the new token, and the rotation pauses at this one."),
        DATA_DIR_UNUSABLE(null),
        UNSAFE_NAME(null),
        TOKEN_LACKS_RIGHTS(null),
        AGENT_WOULD_STALL(
                "For up to a minute that agent takes no registration and no TTL report, and a short TTL runs out."),
        RELOAD_RESETS_CHECKS("Those services leave traffic until their checks next run, on one node at a time."),
        REGISTRATION_UNCOVERED(
                "Unless another holder registers it again, it freezes in the catalog. A trial pauses on that."),
        NODE_DOWN(null),
        NODE_UNUSABLE(null),
        SERVER_NAME(null),
        CLUSTER_UNHEALTHY("If a reload goes wrong, the cluster may lose its quorum until the old files are back."),
        NO_AUTHORITY(null),
        NO_FILE_CERTIFICATE(null),
        KEY_NOT_FOUND(null),
        FILE_DIFFERS(null),
        CANNOT_RELOAD(null),
        TRUST_UNPROVABLE("Those nodes count as delivered once they have been reloaded."),
        CONNECT_UNSUPPORTED(null);

        private final @Nullable String consequence;

        Code(@Nullable String consequence) {
            this.consequence = consequence;
        }

        public static Code named(String word) {
            return Stream.of(values())
                    .filter(code -> code.word().equals(word))
                    .findFirst()
                    .orElseThrow(() -> new BadInputException(
                            "there is no blocker '" + word + "'",
                            "these can be accepted: "
                                    + Stream.of(values())
                                            .filter(Code::canBeAccepted)
                                            .map(Code::word)
                                            .collect(joining(", "))));
        }

        public String word() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }

        public boolean canBeAccepted() {
            return consequence != null;
        }

        /** What follows from accepting it. */
        public String consequence() {
            return requireNonNullElse(consequence, "");
        }
    }
}
