package dev.keyturn.procedure.model;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.token.holder.Holder;
import java.util.List;
import java.util.Set;

/**
 * Why a procedure stopped short of its end.
 *
 * @param missed the holders that would mend it, where Keyturn can tell
 */
public record Pause(ErrorCode code, String message, String hint, List<Holder> missed) {

    /** These are the pauses that a plan knows as blockers, and that can therefore be accepted at any time. */
    public static final Set<ErrorCode> ALSO_BLOCKERS = Set.of(
            ErrorCode.DATACENTER_UNCHECKED,
            ErrorCode.REGISTRATION_UNCOVERED,
            ErrorCode.HOLDER_UNCOVERED,
            ErrorCode.REQUESTS_DENIED);

    /** These are the pauses that can be accepted only once they have happened. */
    static final Set<ErrorCode> OVERRULABLE = Set.of(ErrorCode.TRIAL_DAMAGE, ErrorCode.GRANTS_CHANGED);

    /** A stored pause may have no list. */
    public Pause {
        missed = List.copyOf(requireNonNullElse(missed, List.of()));
    }

    public Pause(ErrorCode code, String message, String hint) {
        this(code, message, hint, List.of());
    }

    /** Returns whether the servers were away, or had no leader, so that a later try may get past it. */
    public boolean mayPass() {
        return code == ErrorCode.UNREACHABLE || code == ErrorCode.NO_LEADER || code == ErrorCode.CONSUL_ERROR;
    }

    /** Returns whether it waits for a holder, so that going on as it is would only meet the same again. */
    public boolean needsHolder() {
        return code == ErrorCode.TRIAL_DAMAGE || !missed.isEmpty();
    }

    /** Returns whether the token that the holders are given is gone or lacks rights, so that going back helps them soonest. */
    public boolean needsRollback() {
        return code == ErrorCode.TOKEN_GONE
                || code == ErrorCode.TOKEN_LACKS_RIGHTS
                || code == ErrorCode.REQUESTS_DENIED;
    }

    /** Returns whether its missed holders were found by a search, and may be dismissed. */
    public boolean takesDismissal() {
        return !missed.isEmpty() && (code == ErrorCode.HOLDER_UNCOVERED || code == ErrorCode.SUCCESSOR_UNDELIVERED);
    }

    public Json json() {
        return new Json()
                .put("code", code)
                .put("message", message)
                .put("hint", hint)
                .put("missed", missed.stream().map(Holder::toString).toList());
    }

    public Pause adding(String words) {
        return new Pause(code, message + "; " + words, hint, missed);
    }
}
