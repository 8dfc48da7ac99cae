package dev.keyturn.base;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every code of a failure, a blocker or a pause. The words are a promise to scripts, and docs/codes.md lists them. */
public enum ErrorCode implements Worded {
    // These block a plan. One that can be accepted says what follows from that.
    AGENT_WOULD_FORGET("The agent goes back to its configured token at its next reload or restart."),
    AGENT_UNREACHABLE("The other agents get the new token, and the rotation pauses at this one."),
    AGENT_LACKS_RIGHTS(""),
    SLOT_HOLDS_OTHER_TOKEN(
            "The slot's present token is overwritten. A rollback puts it back only if Keyturn could read it."),
    SLOT_UNSUPPORTED(""),
    UNKNOWN_NODE(""),
    NO_HOLDER("Anything that has the old token stops working."),
    FILE_MISSING("The file is created with the secret alone."),
    FILE_LACKS_SECRET(""),
    FILE_UNUSABLE(""),
    STORE_MISSING("The entry is created with the secret alone."),
    STORE_LACKS_SECRET(""),
    STORE_UNUSABLE(""),
    COMMAND_UNREVIEWED(""),
    REPLICATION_INCOMPLETE(""),
    COLLEAGUE_ROTATING(""),
    AGENT_TOKEN_UNKNOWN(""),
    AGENT_TOKEN_AMBIGUOUS(""),
    TOKEN_SHARED("Those agents get the new token too."),
    HOLDER_CONFLICT(""),
    TOO_MANY_DEAD(""),
    KV_MISSING("The key is created with the secret alone."),
    KV_LACKS_SECRET(""),
    QUERY_MISSING(""),
    QUERY_LACKS_SECRET(""),
    LOGIN_TOKEN(""),
    VAULT_TOKEN("Vault will not know the new token, and will never revoke it."),
    ANONYMOUS_TOKEN(""),
    LEGACY_TOKEN(""),
    RETIRED_TOKEN(""),
    ALREADY_ROTATING(""),
    DATACENTER_UNCHECKED("Holders in the other datacenters stop working, unseen."),
    ENTERPRISE_UNSUPPORTED("Whatever depends on it in the other namespaces and partitions stops working, unseen."),
    HOLDER_UNCOVERED(
            "Whatever reads the token there stops working. For a default or dns slot, a trial pauses before deleting it."),
    RESTART_NEEDED("That process goes on with the old token, and fails once that is deleted."),
    SOURCE_UNKNOWN("Whatever registered it is refused the next time, such as at the next deployment."),
    UNIT_UNUSABLE(""),
    CONFIG_MISSING(""),
    CONFIG_LACKS_SECRET(""),
    HOLDER_LACKS_SECRET(""),
    GRANT_UNSUPPORTED(""),
    OWN_TOKEN(""),
    SECRET_EXPOSED("Anyone who can reach an agent can read the new secret."),
    ANONYMOUS_IN_USE(
            "Whatever writes without a token is refused. Such an agent stops syncing, and its services freeze in the catalog."),
    READER_LOCKED_OUT("That process may be unable to read its token at its next start."),
    REQUESTS_DENIED("Whatever needs a right that the new token lacks stays broken."),
    NOTHING_WATCHED("Only health is watched, as far as Keyturn may read it."),
    KEYTURN_LACKS_RIGHTS(""),
    NO_HOST_ACCESS(""),
    HOST_UNREACHABLE("The other nodes get the new token, and the rotation pauses at this one."),
    DATA_DIR_UNUSABLE(""),
    UNSAFE_NAME(""),
    TOKEN_LACKS_RIGHTS(""),
    AGENT_WOULD_STALL(
            "For up to a minute that agent takes no registration and no TTL report, and a short TTL runs out."),
    RELOAD_RESETS_CHECKS("Those services leave traffic until their checks next run, on one node at a time."),
    REGISTRATION_UNCOVERED(
            "Unless another holder registers it again, it freezes in the catalog. A trial pauses on that."),
    NODE_DOWN(""),
    NODE_UNUSABLE(""),
    SERVER_NAME(""),
    CLUSTER_UNHEALTHY("If a reload goes wrong, the cluster may lose its quorum until the old files are back."),
    NO_AUTHORITY(""),
    NO_FILE_CERTIFICATE(""),
    KEY_NOT_FOUND(""),
    FILE_DIFFERS(""),
    CANNOT_RELOAD(""),
    TRUST_UNPROVABLE("Those nodes count as delivered once they have been reloaded."),
    CONNECT_UNSUPPORTED(""),
    CA_EXPIRED(""),
    STOLEN_ADDRESS(""),
    STOLEN_NODE_UNKNOWN(
            "Every node that can be seen gets the new CA. If the stolen one is among them, it is not locked out."),
    STOLEN_NODE_PRESENT(""),
    NEW_HOLDER(""),
    WAS_UNDONE(""),
    GOSSIP_UNENCRYPTED(""),
    GOSSIP_KEY_UNKNOWN(""),
    CONFIG_KEEPS_KEY(
            "Such a node works on. If it loses its data folder, it cannot rejoin until you give it the new key."),

    // These end a command, or pause a procedure.
    ACLS_DISABLED,
    ADDRESS_IS_CLIENT,
    ALREADY_DRIVEN,
    ALREADY_DUE,
    ALREADY_FINISHED,
    ALREADY_SERVED,
    AWAITING_NODES,
    BAD_CERTIFICATE,
    BAD_INPUT,
    CANNOT_LISTEN,
    CERTIFICATE_EXPIRED,
    CERTIFICATE_NOT_YET_VALID,
    CHAIN_UNTRUSTED,
    CLIENTS_GO_BACK,
    CLIENTS_NEED_BUNDLE,
    CLIENT_CERTIFICATE_REFUSED,
    CLIENT_CERTIFICATE_WANTED,
    COCKROACH_ERROR,
    COMMAND_FAILED,
    COMMAND_RUNNING,
    CONSUL_ERROR,
    CONTACT_LOST,
    DAMAGED,
    DECLINED,
    DEMO_FAILED,
    FILE_BUSY,
    FILE_CHANGED,
    FILE_EXISTS,
    FILE_UNWRITABLE,
    FOLDER_BUSY,
    FOLDER_OCCUPIED,
    GRANTS_CHANGED,
    HANDSHAKE_FAILED,
    HOLDER_FAILED,
    HOST_KEY_CHANGED,
    HOST_KEY_UNKNOWN,
    HOST_LOGIN_REFUSED,
    HTTPS_PORT,
    INIT_TOKEN_REFUSED,
    INTERNAL_ERROR,
    JOIN_TOKEN_EXPIRED,
    JOIN_TOKEN_REVOKED,
    JOIN_TOKEN_UNKNOWN,
    JOIN_TOKEN_USED,
    KEY_BARRED,
    KEY_PRESENT,
    KEY_UNKNOWN,
    LAST_MANAGEMENT_TOKEN,
    LISTENER_BUSY,
    LISTENER_REFUSED,
    LOGIN_REFUSED,
    MANUAL_HOLDER,
    NAME_TAKEN,
    NEWER_FORMAT,
    NEW_NODES,
    NODE_EXISTS,
    NODE_GONE,
    NODE_NOT_IN_CATALOG,
    NOTHING_TO_QUARANTINE,
    NOTHING_TO_ROTATE,
    NOTIFICATION_REFUSED,
    NOT_A_PEER,
    NOT_COCKROACH,
    NOT_CONSUL,
    NOT_CREATED,
    NOT_DAMAGED,
    NOT_INITIALISED,
    NOT_ISSUED,
    NOT_JOINED,
    NOT_KEYTURN,
    NOT_QUARANTINED,
    NOT_RECOVERED,
    NOT_REMOVED,
    NOT_REPLICATED,
    NOT_SERVED,
    NOT_WAITING,
    NO_CREDENTIAL,
    NO_DEFINITION,
    NO_KEY,
    NO_LEADER,
    NO_SCAN,
    NO_SSH,
    NO_WINDOW,
    OPERATOR_PROVIDED,
    OTHER_CLUSTER,
    OUTSIDE_CLIENTS,
    OUTSIDE_HOURS,
    OUT_OF_MEMORY,
    OVERWRITTEN,
    PASSPHRASE_CHANGED,
    PERMISSION_DENIED,
    PLAIN_HTTP_PORT,
    PREFERENCES_BUSY,
    PREVIEW_OUTDATED,
    PROVIDED_UNUSABLE,
    REDIRECTED,
    RELOAD_FAILED,
    RENEWED_TOO_OFTEN,
    REPAIR_UNPROVEN,
    REPLICATION_STOPPED,
    REPLY_TOO_LARGE,
    REQUEST_TOO_LARGE,
    ROLLBACK_IMPOSSIBLE,
    ROOT_DIFFERS,
    ROTATION_RUNNING,
    ROTATION_UNFINISHED,
    SECRET_ERASED,
    SIGNED_WRONGLY,
    SIGN_COMMAND_FAILED,
    STATE_FOLDER,
    STOPPED,
    SUCCESSOR_UNDELIVERED,
    SUDO_REFUSED,
    TIMED_OUT,
    TOKEN_COMMAND_OUTDATED,
    TOKEN_DIFFERS,
    TOKEN_GONE,
    TOKEN_LACKS_ACL_WRITE,
    TOKEN_NOT_ACCEPTED,
    TOKEN_NOT_FOUND,
    TOKEN_NOT_RESTORED,
    TOO_EARLY,
    TRIAL_DAMAGE,
    UNADDRESSABLE_ID,
    UNKNOWN_CA,
    UNKNOWN_CERTIFICATE,
    UNKNOWN_ROTATION,
    UNKNOWN_ROUTE,
    UNKNOWN_SERVICE,
    UNKNOWN_TOKEN,
    UNPROVEN,
    UNREACHABLE,
    WAVE_PAUSED,
    WEBHOOK_FAILED,
    WOULD_LOCK_OUT,
    WRONG_NAME,
    WRONG_NODE,
    WRONG_PASSPHRASE,
    WRONG_PIN;

    private final @Nullable String consequence;

    ErrorCode() {
        this.consequence = null;
    }

    ErrorCode(String consequence) {
        this.consequence = consequence;
    }

    /** Finds the code with that word. */
    public static Optional<ErrorCode> named(String word) {
        return Worded.find(values(), word);
    }

    /** Reads a blocker's code as the administrator has typed it. */
    public static ErrorCode ofBlocker(String word) {
        return named(word)
                .filter(code -> code.consequence != null)
                .orElseThrow(() -> new BadInputException(
                        "there is no blocker '" + word + "'",
                        "these can be accepted: "
                                + Stream.of(values())
                                        .filter(ErrorCode::canBeAccepted)
                                        .map(ErrorCode::word)
                                        .collect(joining(", "))));
    }

    /** Format 1 has the names of accepted blockers, the words of all other codes, and an empty text for none. */
    @JsonCreator
    static @Nullable ErrorCode stored(String text) {
        return text.isEmpty() ? null : valueOf(text.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    public boolean canBeAccepted() {
        return !consequence().isEmpty();
    }

    /** Returns what follows from accepting this blocker. */
    public String consequence() {
        return requireNonNullElse(consequence, "");
    }

    @JsonValue
    @Override
    public String toString() {
        return word();
    }
}
