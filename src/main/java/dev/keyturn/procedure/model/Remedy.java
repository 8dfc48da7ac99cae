package dev.keyturn.procedure.model;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import java.util.List;
import java.util.stream.Stream;

/** What Keyturn itself can do about a blocker, or about the cause of a pause. Whatever has none takes a person. */
public enum Remedy {
    /** Add the holders that the blocker names. */
    ADD_HOLDERS,
    /** Ask for something else, such as other holders, nodes or grants. */
    CHANGE_REQUEST,
    ADD_HOST_ACCESS,
    HOST_ACCESS,
    CONNECTION,
    NODES,
    STORES,
    APPROVE_COMMANDS,
    OWN_TOKENS,
    IMPORT_CA,
    RENEW_CA,
    GOSSIP_KEY,
    CONNECT_ROOT,
    TOKENS,
    ROTATIONS;

    /** Returns them in the order in which to try them. */
    public static List<Remedy> of(Blocker blocker) {
        return Stream.concat(
                        blocker.holders().isEmpty() ? Stream.empty() : Stream.of(ADD_HOLDERS),
                        of(blocker.code()).stream())
                .toList();
    }

    public static List<Remedy> of(ErrorCode code) {
        return switch (code) {
            case NO_HOST_ACCESS -> List.of(ADD_HOST_ACCESS, CHANGE_REQUEST);
            case TRUST_UNPROVABLE -> List.of(ADD_HOST_ACCESS);
            case HOST_UNREACHABLE,
                    DATA_DIR_UNUSABLE,
                    UNSAFE_NAME,
                    CANNOT_RELOAD,
                    HOST_KEY_CHANGED,
                    HOST_KEY_UNKNOWN,
                    HOST_LOGIN_REFUSED,
                    SUDO_REFUSED -> List.of(HOST_ACCESS);
            case SLOT_HOLDS_OTHER_TOKEN, AGENT_TOKEN_UNKNOWN, NO_HOLDER -> List.of(CHANGE_REQUEST, ADD_HOST_ACCESS);
            case FILE_UNUSABLE, KEY_NOT_FOUND, NO_FILE_CERTIFICATE -> List.of(CHANGE_REQUEST, HOST_ACCESS);
            case ANONYMOUS_IN_USE -> List.of(NODES);
            case AGENT_UNREACHABLE, NODE_DOWN, TOO_MANY_DEAD -> List.of(NODES, CHANGE_REQUEST);
            case NODE_UNUSABLE -> List.of(HOST_ACCESS, NODES, CHANGE_REQUEST);
            case NOTHING_WATCHED, CLUSTER_UNHEALTHY, DATACENTER_UNCHECKED, CONTACT_LOST, FILE_DIFFERS -> List.of(NODES);
            case KEYTURN_LACKS_RIGHTS,
                    SERVER_NAME,
                    STOLEN_ADDRESS,
                    TOKEN_NOT_RESTORED,
                    TOKEN_NOT_FOUND,
                    PERMISSION_DENIED,
                    UNREACHABLE,
                    OTHER_CLUSTER -> List.of(CONNECTION);
            case STORE_UNUSABLE -> List.of(STORES, CHANGE_REQUEST);
            case COMMAND_UNREVIEWED -> List.of(APPROVE_COMMANDS);
            case OWN_TOKEN -> List.of(OWN_TOKENS);
            case NO_AUTHORITY -> List.of(IMPORT_CA);
            case CA_EXPIRED -> List.of(RENEW_CA);
            case CONFIG_KEEPS_KEY -> List.of(ADD_HOST_ACCESS, CHANGE_REQUEST);
            case GOSSIP_KEY_UNKNOWN -> List.of(ADD_HOST_ACCESS);
            case STOLEN_NODE_PRESENT -> List.of(NODES);
            case ALREADY_ROTATING, COLLEAGUE_ROTATING -> List.of(ROTATIONS);
            case AGENT_WOULD_FORGET,
                    AGENT_LACKS_RIGHTS,
                    AGENT_TOKEN_AMBIGUOUS,
                    SLOT_UNSUPPORTED,
                    UNKNOWN_NODE,
                    STOLEN_NODE_UNKNOWN,
                    FILE_MISSING,
                    FILE_LACKS_SECRET,
                    STORE_MISSING,
                    STORE_LACKS_SECRET,
                    REPLICATION_INCOMPLETE,
                    TOKEN_SHARED,
                    HOLDER_CONFLICT,
                    KV_MISSING,
                    KV_LACKS_SECRET,
                    QUERY_MISSING,
                    QUERY_LACKS_SECRET,
                    HOLDER_UNCOVERED,
                    RESTART_NEEDED,
                    SOURCE_UNKNOWN,
                    UNIT_UNUSABLE,
                    CONFIG_MISSING,
                    CONFIG_LACKS_SECRET,
                    HOLDER_LACKS_SECRET,
                    GRANT_UNSUPPORTED,
                    SECRET_EXPOSED,
                    REGISTRATION_UNCOVERED -> List.of(CHANGE_REQUEST);
            default -> List.of();
        };
    }
}
